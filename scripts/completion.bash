# shellcheck shell=bash
# Completion for bash, and for zsh after `autoload -U bashcompinit && bashcompinit`. The words come
# from hone's own help.
_hone() {
  local current=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]}
  local word commands=() words
  for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
    [[ $word == -- ]] && return
    [[ $word =~ ^(cc|c\+\+|tune|report|superopt|verify|train|run|rules|rewrites|prove|list)$ ]] &&
      commands+=("$word")
  done
  if [[ ${commands[0]} == c[c+]* ]]; then
    [[ $current == -* ]] && words="-fhone-prune -fhone-backend -fhone-order= -fhone-description="
  else
    local help
    help=$("${COMP_WORDS[0]}" "${commands[@]}" --help 2>/dev/null)
    if [[ $current == -* ]]; then
      words=$(grep '^  -' <<<"$help" | grep -oE '^ +[^ ]+' | grep -oE -- '--?[a-z][a-z-]*')
    elif [[ $previous == -* ]]; then
      words=$(sed -n "s/^  $previous [^{]*{\([^}]*\)}.*/\1/p" <<<"$help" | tr , ' ')
    else
      words=$(sed -n '/^Subcommands:/,/^$/s/^  \([a-z+]\+\).*/\1/p' <<<"$help")
    fi
  fi
  # shellcheck disable=SC2207
  COMPREPLY=($(compgen -W "$words" -- "$current"))
}
complete -o default -F _hone hone
