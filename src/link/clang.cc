// The linker runs twice: to merge the bitcode, with all that it knows of which symbols are needed,
// and then with Hone's object in place of that bitcode.
#include <sys/stat.h>
#include <unistd.h>

#include "compile/arguments.h"
#include "compile/flags.h"
#include "link/commands.h"
#include "link/inputs.h"
#include "link/program.h"
#include "recipe/lookup.h"
#include "support/text.h"

namespace hone::link {
namespace {

using Arguments = std::vector<std::string>;

constexpr int kInputsTried = 8;

// Such a flag changes what the linker makes of bitcode, in a way that the merged module hides.
bool is_obstacle(std::string_view flag) {
  const auto starts_with_any = [&](std::initializer_list<std::string_view> starts) {
    return std::ranges::any_of(starts, [&](auto start) { return flag.starts_with(start); });
  };
  if (flag.starts_with("--")) flag.remove_prefix(1);
  if (flag.starts_with("-plugin-opt=")) {
    flag.remove_prefix(flag.find('=') + 1);
    return !starts_with_any({"mcpu=", "O", "thinlto", "jobs=", "cache-", "-function-sections=1",
                             "-data-sections=1", "-debugger-tune=", "-generate-arange-section"});
  }
  return flag == "-r" ||
         (starts_with_any({"-plugin-opt", "-lto-", "-mllvm", "-load-pass-plugin", "-relocatable",
                           "-exclude-libs", "-start-lib", "-fat-lto-objects"}) &&
          !starts_with_any({"-lto-O"}));
}

Result<Arguments> without_own_flags(Arguments command) {
  const OwnFlags own = HONE_TRY(take_own_flags(command));
  command.insert_range(command.begin() + 1, unchecked(own.for_clang));
  return command;
}

// What clang would run. The link is last.
Result<std::vector<Arguments>> jobs_of(Arguments command, const fs::path& folder) {
  command.emplace_back("-###");
  HONE_CHECK(run_quietly({.arguments = command, .environment = {{"TMPDIR", folder}}}, folder));
  const std::string log = HONE_TRY(read_file(folder / "log"));
  std::vector<Arguments> jobs;
  for (const std::string_view line : words(log, '\n')) {
    if (line.starts_with(" \"")) jobs.push_back(expand_response_files(split_arguments(line)));
    if (line.contains(": warning: ")) print_line(stderr, "{}", line);
  }
  if (jobs.empty()) return failure("clang runs no linker");
  return jobs;
}

Result<Arguments> flags_for_code(Arguments given, const Arguments& linker) {
  const OwnFlags own = HONE_TRY(take_own_flags(given));
  Arguments flags = own.for_clang;
  for (size_t at = 1; at < given.size(); ++at) {
    const std::string& flag = given[at];
    if (flag == "-mllvm") return failure("it is linked with -mllvm");
    if (!takes_value(given[at - 1]) && (flag.starts_with("-m") || flag == "-O3"))
      flags.push_back(flag);
  }
  const bool moves =
      std::ranges::contains(linker, "-shared") || std::ranges::contains(linker, "-pie");
  flags.emplace_back(moves ? "-fPIC" : "-fno-pic");
  return flags;
}

std::string escaped_for_make(const std::string& path) {
  return replaced(replaced(replaced(path, "$", "$$"), "#", "\\#"), " ", "\\ ");
}

// The build tool must learn of the real inputs.
Result<> mend_dependencies(const Inputs& inputs) {
  for (size_t at = 1; at < inputs.native.size(); ++at) {
    const std::string& argument = inputs.native[at];
    const bool is_joined = argument.starts_with("--dependency-file=");
    if (!is_joined && inputs.native[at - 1] != "--dependency-file") continue;
    const fs::path path = is_joined ? argument.substr(argument.find('=') + 1) : argument;
    std::string text = HONE_TRY(read_file(path));
    for (const auto& [stand_in, original] : inputs.originals) {
      text = replaced(text, escaped_for_make(stand_in), escaped_for_make(original));
      text = replaced(text, stand_in, original);
    }
    HONE_CHECK(write_atomically(path, text));
  }
  return {};
}

Result<> link_native(Inputs inputs, const fs::path& object, const fs::path& folder) {
  Arguments& command = inputs.native;
  const auto place = command.begin() + static_cast<ptrdiff_t>(inputs.first_bitcode);
  inputs.originals[object] = inputs.originals.at(*place);
  command.insert(place, object);
  // Bitcode that a linker script names is in the object too, so any that is left must be an error.
  if (const auto plugin = std::ranges::find(command, "-plugin"); command.end() - plugin > 1) {
    command.erase(plugin, plugin + 2);
    std::erase_if(command, [](const auto& flag) { return flag.starts_with("-plugin-opt"); });
  } else {
    command.emplace_back("--lto-newpm-passes=bitcode-is-left");
  }
  const fs::path printed = folder / "log";
  HONE_CHECK(run_quietly({.arguments = command, .output = STDOUT_FILENO}, folder));
  print_text(stderr, read_file(printed).value_or(""));
  return mend_dependencies(inputs);
}

// False if there is no bitcode.
Result<bool> merge(const Arguments& given, const Arguments& linker, const fs::path& folder,
                   Program& program) {
  Inputs inputs = HONE_TRY(sort_inputs(linker, folder));
  if (inputs.first_bitcode == 0) return false;
  if (const auto flag = std::ranges::find_if(linker, is_obstacle); flag != linker.end())
    return failure("it is linked with {}", *flag);
  program.flags = HONE_TRY(flags_for_code(given, linker));
  program.bitcode = folder / "merged.bc";
  program.archived = inputs.archived;
  program.finds_all_at_start = std::ranges::contains(linker, "-dynamic-linker") &&
                               std::ranges::none_of(linker, [](std::string_view flag) {
                                 return flag.contains("unresolved-symbols") ||
                                        flag.ends_with("noinhibit-exec") ||
                                        flag.ends_with("undefs") || flag.ends_with("lazy");
                               });
  inputs.merging.append_range(
      std::array<std::string, 4>{"-plugin-opt=emit-llvm", "-plugin-opt=O0", "-o", program.bitcode});
  if (const auto merged = run_quietly({.arguments = inputs.merging}, folder); !merged)
    return failure("the linker cannot merge its bitcode: {}", merged.error().message);
  program.link_with = [inputs, folder](const fs::path& object) {
    return link_native(inputs, object, folder);
  };
  return true;
}

}  // namespace

Result<> from_outside(const fs::path& output, const Arguments& command) {
  const Arguments expanded = expand_response_files(command);
  auto inputs = std::span(expanded).subspan(1) | std::views::filter(is_file);
  for (const std::string& input : inputs | std::views::take(kInputsTried)) {
    if (const auto name = HONE_TRY(choose_program(locks_for(source_of_input(input)), output)))
      return with_clang(resolved(*name), command);
  }
  return std::unexpected(replace_process(HONE_TRY(without_own_flags(command))));
}

Result<> with_clang(const fs::path& name, const Arguments& command) {
  const TemporaryFolder folder = HONE_TRY(TemporaryFolder::create());
  const Arguments for_clang = HONE_TRY(without_own_flags(command));
  const auto jobs = jobs_of(for_clang, folder.path());
  if (!jobs) return run({.arguments = for_clang});
  for (const Arguments& job : std::span(*jobs).first(jobs->size() - 1))
    HONE_CHECK(run({.arguments = job}));
  const Arguments& linker = jobs->back();
  const auto output = std::ranges::find(linker, "-o");
  Program program = {.name = name, .output = linker.end() - output > 1 ? output[1] : "a.out"};
  // A linker that is killed leaves its temporary files.
  program.link_as_usual = [&] {
    return run({.arguments = linker, .environment = {{"TMPDIR", folder.path()}}});
  };
  // Clang would see to it that no half of a program is left, for make to take as up to date.
  const auto discard = [&] {
    if (struct stat file = {}; stat(program.output.c_str(), &file) == 0 && S_ISREG(file.st_mode))
      unlink(program.output.c_str());
  };
  const Watchdog watchdog(discard);
  const auto linked = [&] {
    const auto merged = merge(expand_response_files(command), linker, folder.path(), program);
    if (!merged) return build_untuned(program, merged.error().message);
    return *merged ? build(program, folder.path()) : program.link_as_usual();
  }();
  if (!linked) discard();
  return linked;
}

}  // namespace hone::link
