// Dead: the matched length grows by at most one for each character, or is reset.
_Noreturn void dead(void);

unsigned prefix_matcher(const char* text, unsigned n) {
  unsigned matched = 0, longest = 0;
  for (unsigned i = 1; i < n; i++) {
    if (matched >= n) dead();
    matched = text[i] == text[matched] ? matched + 1 : 0;
    if (matched > longest) longest = matched;
  }
  return longest;
}
