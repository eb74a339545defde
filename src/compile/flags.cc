#include "compile/flags.h"

#include <set>

#include "backend/settings.h"
#include "compile/tools.h"
#include "recipe/stages.h"
#include "support/targets.h"
#include "support/text.h"

namespace hone {
namespace {

// The last of each kind counts.
struct Given {
  std::optional<std::string> stages;
  std::optional<std::string> switches;
  std::map<std::string, std::string> values;
};

void add_option(std::string_view name, std::string_view value, std::vector<std::string>& flags) {
  flags.insert(flags.end(), {"-Xclang", "-mllvm", "-Xclang", formatted("-{}={}", name, value)});
}

Result<> take(const std::string& argument, Given& given) {
  const size_t sign = std::min(argument.find('='), argument.size());
  const std::string name = argument.substr(0, sign);
  const std::string value = argument.substr(std::min(sign + 1, argument.size()));
  const auto is_switch = [](std::string_view word) {
    return std::ranges::any_of(backend::kSwitches,
                               [&](const auto& each) { return each.first == word; });
  };
  if (argument == "-fno-hone-prune") {
    given.stages.reset();
  } else if (argument == "-fno-hone-backend") {
    given.switches.reset();
  } else if (name == "-fhone-prune") {
    if (argument.ends_with('=') || !parse_stages(value, ','))
      return failure("{}: {}", argument, kStagesHelp);
    given.stages = value;
  } else if (name == "-fhone-backend") {
    if (argument.ends_with('=') || !std::ranges::all_of(words(value, ','), is_switch))
      return failure("{}: after '=' come any of strict, quiet, trace and check, with commas",
                     argument);
    given.switches = value;
  } else if (name == "-fhone-order" || name == "-fhone-description") {
    if (value.empty()) return failure("{} needs a file, as in {}=FILE", name, name);
    given.values[name.substr(sizeof "-fhone")] = value;
  } else {
    return failure("unknown argument: '{}'", argument);
  }
  return {};
}

}  // namespace

bool takes_value(std::string_view flag) {
  static const std::set<std::string_view> flags = {
      "-MF", "-MT", "-MQ", "-MJ", "-T", "-include", "-include-pch", "-Xlinker", "-Xclang"};
  return flags.contains(flag);
}

Result<OwnFlags> take_own_flags(std::vector<std::string>& arguments) {
  const std::string_view simulated = targets::kSimulated.name;
  Given given;
  OwnFlags own;
  std::vector<std::string> others;
  for (const std::string& argument : arguments) {
    const std::string_view before = others.empty() ? "" : std::string_view(others.back());
    const bool is_value = before == "-o" || takes_value(before);
    if (!is_value && (argument.starts_with("-fhone-") || argument.starts_with("-fno-hone-"))) {
      HONE_CHECK(take(argument, given));
    } else if (before == "-target" ? argument == simulated
                                   : argument == formatted("--target={}", simulated)) {
      own.writes_text = true;
      others.push_back(
          formatted("{}{}", before == "-target" ? "" : "--target=", targets::kSimulated.triple));
    } else {
      others.push_back(argument);
    }
  }
  arguments = std::move(others);
  if (given.stages) {
    own.for_clang.push_back(HONE_TRY(plugin_flag("hone-prune.so")));
    add_option(kStagesOption, *given.stages, own.for_clang);
  }
  if (own.writes_text) {
    own.for_clang.insert(
        own.for_clang.end(),
        {"-fno-vectorize", "-fno-slp-vectorize", "-fno-discard-value-names", "-fno-pic",
         "-U__SSE__", "-U__SSE2__", formatted("-D__{}__", simulated), "-Qunused-arguments"});
    given.values["target"] = simulated;
  }
  own.uses_backend = given.switches || own.writes_text;
  const std::string switches = own.uses_backend ? "on," + given.switches.value_or("") : "";
  for (const std::string_view word : words(switches, ','))
    add_option(backend::kOption, word, own.for_plugin);
  for (const auto& [name, value] : given.values) {
    add_option(backend::kOption, formatted("{}={}", name, value), own.for_plugin);
    if (name != "target" && is_file(value)) own.files.push_back(resolved(value));
  }
  return own;
}

}  // namespace hone
