#include "compile/driver.h"

#include <unistd.h>

#include <algorithm>
#include <set>
#include <span>

#include "compile/arguments.h"
#include "compile/ccache.h"
#include "compile/flags.h"
#include "compile/session.h"
#include "recipe/lookup.h"
#include "recipe/profile.h"
#include "support/format.h"
#include "support/process.h"
#include "support/text.h"

namespace hone {
namespace {

// As much of a command line as Hone needs. Clang alone decides what it means.
struct Invocation {
  std::vector<fs::path> sources;
  std::vector<fs::path> archives;
  std::string output;
  bool links = true;
  bool generates_code = true;
  bool only_asks = false;  // Or it reads standard input, as probes do.
  bool link_time = false;
  bool lists_dependencies = false;
};

Invocation understand(const std::vector<std::string>& arguments) {
  static const std::set<std::string_view> no_code = {"-E", "-M", "-MM", "-fsyntax-only",
                                                     "-emit-llvm"};
  static const std::set<fs::path> not_source = {".o",  ".a", ".so", ".obj",
                                                ".lo", ".s", ".S",  ".ld"};
  Invocation invocation;
  for (size_t at = 0; at < arguments.size(); ++at) {
    const std::string& argument = arguments[at];
    if (argument == "-o" && at + 1 < arguments.size()) {
      invocation.output = arguments[++at];
    } else if (takes_value(argument)) {
      ++at;
    } else if (argument == "-c" || argument == "-S") {
      invocation.links = false;
    } else if (no_code.contains(argument)) {
      invocation.generates_code = false;
    } else if (argument == "-###" || argument == "-" || argument.starts_with("-print-") ||
               argument.starts_with("-dump") || argument.ends_with("-version")) {
      invocation.only_asks = true;
    } else if (argument == "-flto" || argument.starts_with("-flto=") || argument == "-fno-lto") {
      invocation.link_time = argument != "-fno-lto";
    } else if (argument == "-MD" || argument == "-MMD" || argument.starts_with("-Wp,-MD,") ||
               argument.starts_with("-Wp,-MMD,")) {
      invocation.lists_dependencies = true;
    } else if (argument.ends_with(".a")) {
      invocation.archives.emplace_back(argument);
    } else if (!argument.starts_with('-') && !not_source.contains(fs::path(argument).extension()) &&
               is_file(argument)) {
      invocation.sources.emplace_back(argument);
    }
  }
  if (invocation.output.empty() && invocation.links) invocation.output = "a.out";
  return invocation;
}

// Build tools learn from the dependency file that a changed lock file means a new compile.
// -MP keeps make working after the lock file has been deleted.
void depend_on(const std::set<fs::path>& locks, std::span<const fs::path> sources,
               std::vector<std::string>& flags) {
  // Clang lists added files first, where some tools look for the source. Spelt as on the command
  // line, the source would be dropped from its usual place, and -MP would skip a header instead.
  if (!locks.empty() && sources.size() == 1) {
    const fs::path respelt = sources[0].parent_path() / "." / sources[0].filename();
    flags.insert(flags.end(), {"-Xclang", "-fdepfile-entry=" + respelt.string()});
  }
  for (const fs::path& lock : locks) {
    flags.insert(flags.end(), {"-Xclang", "-fdepfile-entry=" + lock.string(), "-MP"});
  }
}

Result<> note_link(const Invocation& invocation, const fs::path& session) {
  if (session.empty() || !invocation.links) return {};
  std::string paths = resolved(invocation.output).string() + '\0';
  for (const fs::path& archive : invocation.archives) paths += resolved(archive).string() + '\0';
  const fs::path note = session / formatted("{:016x}{}", hash_text(paths), kLinked);
  return is_file(note) ? Result<>() : write_atomically(note, paths);
}

Result<std::vector<std::string>> added_flags(const Invocation& invocation, const OwnFlags& own) {
  std::vector<std::string> flags;
  const fs::path session = environment(kSessionVariable);
  if (!invocation.generates_code) {
    flags.append_range(HONE_TRY(flags_for_ccache(invocation.sources, own.files)));
    return flags;
  }
  if (own.uses_backend && invocation.link_time)
    return failure("-fhone-backend cannot be used with -flto, where the linker generates the code");
  HONE_CHECK(note_link(invocation, session));
  bool replays = false;
  std::set<fs::path> locks;
  for (const fs::path& source : invocation.sources) {
    for (const fs::path& lock : locks_for(source)) {
      locks.insert(lock);
      if (!session.empty()) continue;
      const Lock entries = HONE_TRY(entries_for(lock, source));
      replays = replays || !entries.empty();
      if (!profiles_in(entries).empty()) locks.insert(profile_beside(lock));
    }
  }
  locks.insert_range(own.files);
  if (invocation.lists_dependencies) depend_on(locks, invocation.sources, flags);
  const bool records = !session.empty() && !invocation.sources.empty();
  if (!invocation.link_time && (replays || records || !own.for_plugin.empty())) {
    flags.push_back(HONE_TRY(plugin_flag()));
    flags.append_range(own.for_plugin);
  }
  if (records) {
    // Only a clang -cc1 process of its own shows the plugin its arguments.
    flags.emplace_back("-fno-integrated-cc1");
    setenv(kOutputVariable, invocation.output.c_str(), 1);
    if (invocation.link_time) HONE_CHECK(write_atomically(session / kLinkTime, ""));
  }
  return flags;
}

// The first arguments for hone-machine, if it is to do this link.
Result<std::vector<std::string>> for_tuned_link(const Invocation& invocation) {
  if (!invocation.links || !invocation.generates_code || invocation.only_asks) return {};
  const std::string output = resolved(invocation.output);
  if (const fs::path session = environment(kSessionVariable); !session.empty()) {
    if (!invocation.link_time && !is_file(session / kLinkTime)) return {};
    return std::vector<std::string>{"link-clang", output};
  }
  const std::vector<fs::path> locks = locks_for(output);
  if (locks.empty() && invocation.link_time)
    return std::vector<std::string>{"link-outside", output};
  const auto name = HONE_TRY(choose_program(locks, output));
  if (!name) return {};
  return std::vector<std::string>{"link-clang", resolved(*name)};
}

// Does for a trial what compiling each source would, and leaves the arguments for the link.
// False if the command must run as it is.
Result<bool> take_shortcuts(const Invocation& invocation, std::vector<std::string>& arguments) {
  const fs::path session = environment(kSessionVariable);
  if (session.empty()) return false;
  const std::string command = formatted(
      "{:x}", hash_text(formatted("{}\n{}", resolved(".").string(), join(arguments, "\n"))));
  setenv(kCommandVariable, command.c_str(), 1);
  std::vector<std::string> shortcuts;
  for (const fs::path& source : invocation.sources) {
    const auto shortcut = read_file(shortcut_for(session, command, resolved(source)));
    if (!shortcut) return false;
    shortcuts.push_back(*shortcut);
  }
  const auto names_language = [](const std::string& argument) {
    return argument.starts_with("-x");
  };
  if (shortcuts.empty() || (invocation.links && std::ranges::any_of(arguments, names_language)))
    return false;
  for (size_t index = 0; index < shortcuts.size(); ++index) {
    const auto files = words(shortcuts[index], '\0');
    if (invocation.links)
      std::ranges::replace(arguments, invocation.sources[index].string(), files[0]);
    for (size_t at = invocation.links ? 2 : 0; at + 1 < files.size(); at += 2) {
      std::error_code error;
      fs::remove(files[at + 1], error);
      fs::copy_file(files[at], files[at + 1], error);
      if (error) return failure("{}: cannot write: {}", files[at + 1], error.message());
    }
  }
  arguments.emplace_back("-Qunused-arguments");
  return true;
}

}  // namespace

Error run_compiler(Language language, const std::vector<std::string>& arguments) {
  std::vector<std::string> command = {clang_path(language)};
  const auto run = [&](const std::vector<std::string>& rest) {
    command.insert(command.end(), rest.begin(), rest.end());
    return replace_process(command);
  };
  if (!arguments.empty() && arguments[0].starts_with("-cc1")) return run(arguments);
  std::vector<std::string> expanded = expand_response_files(arguments);
  const std::vector<std::string> given = expanded;
  const auto own = take_own_flags(expanded);
  if (!own) return own.error();
  Invocation invocation = understand(expanded);
  if (own->writes_text && invocation.generates_code) {
    if (invocation.sources.size() > 1) return {"a program for ILOC is made from one source file"};
    expanded.emplace_back("-S");
    if (!std::ranges::contains(expanded, "-o") && !invocation.sources.empty())
      expanded.append_range(
          std::array<std::string, 2>{"-o", invocation.sources[0].stem().concat(".iloc")});
    invocation = understand(expanded);
  }
  const bool has_own_flags = expanded != given;
  const auto shortened = take_shortcuts(invocation, expanded);
  if (!shortened) return shortened.error();
  if (*shortened && !invocation.links) _exit(0);
  if (*shortened) return run(expanded);
  auto flags = added_flags(invocation, *own);
  if (!flags) return flags.error();
  const auto program = for_tuned_link(invocation);
  if (!program) return program.error();
  if (!program->empty()) {
    command.append_range(unchecked(*flags));
    command.append_range(has_own_flags ? given : arguments);
    return hand_over(*program, command);
  }
  flags->insert_range(flags->begin(), own->for_clang);
  command.append_range(unchecked(*flags));
  return run(has_own_flags ? expanded : arguments);
}

}  // namespace hone
