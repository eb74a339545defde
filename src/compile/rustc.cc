#include "compile/rustc.h"

#include <unistd.h>

#include <map>

#include "compile/tools.h"
#include "support/process.h"

namespace hone {
namespace {

struct Option {
  std::string name;  // For -C, the name that follows it.
  std::string value;
  size_t length = 1;  // In arguments.
};

Option option_at(const std::vector<std::string>& command, size_t at) {
  const std::string& argument = command[at];
  const std::string next = at + 1 < command.size() ? command[at + 1] : "";
  if (std::ranges::contains(
          std::array{"--crate-name", "--crate-type", "--out-dir", "--target", "--emit"}, argument))
    return {argument, next, 2};
  const bool is_apart = argument == "-C";
  const std::string text = is_apart ? next : argument.substr(argument.starts_with("-C") ? 2 : 0);
  const size_t sign = std::min(text.find('='), text.size());
  return {text.substr(0, sign), text.substr(std::min(sign + 1, text.size())), is_apart ? 2U : 1U};
}

}  // namespace

Crate crate_of(const std::vector<std::string>& command) {
  Crate crate;
  std::map<std::string, std::string> options;
  for (size_t at = 1; at < command.size(); at += option_at(command, at).length) {
    const Option option = option_at(command, at);
    if (crate.source.empty() && command[at].ends_with(".rs")) crate.source = command[at];
    if (option.name != "--crate-type") options[option.name].clear();
    options[option.name] += option.value;
  }
  const auto is_off = [&](const char* name) {
    return !options.contains(name) || options[name] == "no" || options[name] == "off";
  };
  crate.target = options["--target"];
  crate.folder = options["--out-dir"];
  crate.stem = options["--crate-name"] + options["extra-filename"];
  crate.is_optimized = options.contains("-O") || (options["opt-level"] > "0");
  const bool is_plain = is_off("prefer-dynamic") && is_off("linker-plugin-lto") &&
                        is_off("split-debuginfo") && is_off("save-temps") &&
                        (options["--emit"] == "dep-info,link" || options["--emit"] == "link");
  if (!is_plain || !crate.is_optimized || crate.source.empty() || crate.folder.empty() ||
      crate.stem.starts_with("build_script_"))
    return crate;
  if (options["--crate-type"] == "bin") crate.output = crate.folder / crate.stem;
  if (options["--crate-type"] == "cdylib")
    crate.output = crate.folder / ("lib" + crate.stem + ".so");
  return crate;
}

std::vector<std::string> without_options(const std::vector<std::string>& command,
                                         std::initializer_list<std::string_view> names) {
  std::vector<std::string> kept;
  for (size_t at = 0; at < command.size();) {
    const Option option = option_at(command, at);
    const size_t length = std::min(option.length, command.size() - at);
    if (!command[at].starts_with("-C") || !std::ranges::contains(names, option.name))
      kept.append_range(std::span(command).subspan(at, length));
    at += length;
  }
  return kept;
}

Error run_rustc(const std::vector<std::string>& command) {
  if (command.empty()) {
    return {
        "cargo runs this program, once .cargo/config.toml has these lines:\n"
        "[build]\nrustc-wrapper = \"hone-rustc\""};
  }
  // Cargo then takes this for another compiler, and mixes in no library that lacks its bitcode.
  if (command.back() == "-vV") {
    auto rustc = Process::start({.arguments = command, .output = STDOUT_FILENO});
    const auto status = rustc ? rustc->wait() : std::unexpected(rustc.error());
    if (!status) return status.error();
    print_line("wrapper: hone");
    std::exit(*status);
  }
  const Crate crate = crate_of(command);
  if (!crate.output.empty()) return hand_over({"link-rustc"}, command);
  return replace_process(crate.is_optimized ? without_options(command, {"embed-bitcode"})
                                            : command);
}

}  // namespace hone
