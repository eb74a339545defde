// Rustc builds the program with LTO, keeps its files and says how it linked. That link is then run
// again, with Hone's object for the same module.
#include <llvm/Config/llvm-config.h>
#include <llvm/TargetParser/Triple.h>

#include "compile/arguments.h"
#include "compile/rustc.h"
#include "compile/session.h"
#include "link/commands.h"
#include "link/program.h"
#include "recipe/lookup.h"
#include "support/text.h"

namespace hone::link {
namespace {

using Arguments = std::vector<std::string>;

Result<> check_compiler(const Crate& crate, const Arguments& command, const fs::path& folder) {
  HONE_CHECK(run_quietly({.arguments = {command[0], "-vV"}}, folder));
  const std::string text = HONE_TRY(read_file(folder / "log"));
  std::map<std::string_view, std::string> facts;
  for (const std::string_view line : words(text, '\n'))
    facts[line.substr(0, line.find(':'))] = line.substr(line.rfind(' ') + 1);
  const std::string& version = facts["LLVM version"];
  if (std::strtol(version.c_str(), nullptr, 10) > LLVM_VERSION_MAJOR) {
    return failure(
        "rustc {} has LLVM {}, whose bitcode Hone's LLVM {} cannot read; use an older rustc, as "
        "with: rustup override set 1.95",
        facts["release"], version, LLVM_VERSION_MAJOR);
  }
  // For other targets rustc sets up the code generator in ways that the module does not show.
  const llvm::Triple triple(crate.target.empty() ? facts["host"] : crate.target);
  if (!triple.isOSLinux() || !triple.isArch64Bit())
    return failure("Rust is tuned only for 64-bit Linux");
  return {};
}

// Variables come first, and then the quoted arguments.
Command parse_link(std::string_view text) {
  Command command;
  for (std::string& word : split_arguments(text)) {
    const size_t sign = word.find('=');
    if (command.arguments.empty() && sign != std::string::npos &&
        text.contains(word.substr(0, sign + 1) + '"')) {
      command.environment[word.substr(0, sign)] = word.substr(sign + 1);
    } else {
      command.arguments.push_back(std::move(word));
    }
  }
  return command;
}

// Cargo builds again when the lock file changes, and in each of a tuner's builds.
Result<> add_dependencies(const Crate& crate) {
  const fs::path path = crate.folder / (crate.stem + ".d");
  auto text = read_file(path);
  if (!text) return {};
  for (const fs::path& lock : locks_for(crate.source))
    text->insert(std::min(text->find('\n'), text->size()),
                 " " + replaced(lock.string(), " ", "\\ "));
  return write_atomically(path, formatted("{}\n# env-dep:{}\n", *text, kSessionVariable));
}

Result<> build_whole(const Crate& crate, const Arguments& command, const fs::path& folder,
                     Program program) {
  // What rustc keeps goes with this folder. Only what it would have made anyway is moved out.
  const fs::path kept = crate.folder / ("." + crate.stem + ".hone");
  fs::remove_all(kept);
  fs::create_directories(kept);
  const std::unique_ptr<const fs::path, void (*)(const fs::path*)> remover(
      &kept, [](const fs::path* path) {
        std::error_code ignored;
        fs::remove_all(*path, ignored);
      });
  Arguments whole = without_options(command, {"lto", "embed-bitcode"});
  std::ranges::replace(whole, crate.folder.string(), kept.string());
  whole.append_range(std::array<std::string, 3>{"-Clto=fat", "-Csave-temps",
                                                "--print=link-args=" + (kept / "link").string()});
  if (!run_quietly({.arguments = whole}, folder))
    return build_untuned(program, "rustc cannot build it with LTO");
  const auto moved = [&](const fs::path& path) {
    return replaced(read_file(path).value_or(""), kept.string(), crate.folder.string());
  };
  print_text(stderr, moved(folder / "log"));
  if (is_file(kept / (crate.stem + ".d")))
    HONE_CHECK(
        write_atomically(crate.folder / (crate.stem + ".d"), moved(kept / (crate.stem + ".d"))));

  Command link = parse_link(HONE_TRY(read_file(kept / "link")));
  const fs::path made = kept / program.output.filename();
  program.link_as_usual = [&]() -> Result<> {
    fs::rename(made, program.output);
    return {};
  };
  const auto is_module = [](const std::string& argument) {
    return argument.ends_with(".rcgu.o") && is_file(fs::path(argument).replace_extension(".bc"));
  };
  if (std::ranges::count_if(link.arguments, is_module) != 1)
    return build_untuned(program, "rustc did not make one module of it");
  std::string& object = *std::ranges::find_if(link.arguments, is_module);
  program.bitcode = fs::path(object).replace_extension(".bc");
  program.link_with = [&](const fs::path& own) {
    // The first link's output stays until this one has succeeded.
    object = own;
    std::ranges::replace(link.arguments, made.string(), made.string() + ".new");
    return run_quietly(link, folder).transform([&] {
      fs::rename(made.string() + ".new", program.output);
    });
  };
  return build(program, folder);
}

}  // namespace

Result<> with_rustc(const Arguments& command) {
  const Crate crate = crate_of(command);
  Program program = {.name = crate.source, .output = crate.output};
  // As rustc has it. Running on past an unreachable point is a fault that it hardens against.
  program.flags = {"-O3", "-mllvm", "-trap-unreachable", "-mllvm", "-no-trap-after-noreturn"};
  program.link_as_usual = [&] { return run({.arguments = command}); };
  bool is_wanted = !environment(kSessionVariable).empty();
  for (const fs::path& lock : locks_for(crate.source))
    is_wanted = is_wanted || !HONE_TRY(entries_for(lock, crate.source)).empty();
  const TemporaryFolder folder = HONE_TRY(TemporaryFolder::create());
  if (!is_wanted) {
    HONE_CHECK(program.link_as_usual());
  } else if (const auto usable = check_compiler(crate, command, folder.path()); !usable) {
    HONE_CHECK(build_untuned(program, usable.error().message));
  } else {
    HONE_CHECK(build_whole(crate, command, folder.path(), program));
  }
  return add_dependencies(crate);
}

}  // namespace hone::link
