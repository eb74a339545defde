#include "cli/machine/verify.h"

#include <future>
#include <set>

#include "assembly/source.h"
#include "cli/machine/ports.h"
#include "compile/tools.h"
#include "prove/prove.h"
#include "support/format.h"
#include "support/progress.h"

namespace hone {
namespace {

using assembly::Function;
using Json = nlohmann::ordered_json;
using Pair = std::array<Function, 2>;

constexpr size_t kRowsShown = 24;
constexpr double kGraceSeconds = 2;

struct VerifyArguments {
  std::array<std::string, 2> files;
  std::string function;
  Registers registers;
  std::string budget = "20s";
  std::string description;
  std::vector<std::string> flags;
  bool json = false;
  bool trace = false;
};

struct Measure {
  size_t instructions = 0;
  size_t bytes = 0;
  std::map<std::string, std::string> features =
      {};  // That the CPU lacks, with a line that needs each.
};

struct Report {
  std::optional<prove::Counterexample> counterexample = {};
  std::vector<Measure> measures = {};
  std::vector<std::string> notes = {};
};

Result<machine::Interface> choose_interface(const VerifyArguments& arguments,
                                            const machine::Description& description,
                                            const Pair& pair, Report& report) {
  const auto& [first, second] = pair;
  const auto [inputs, outputs] = HONE_TRY(ports_given(description, arguments.registers));
  const auto are_alike = [](const auto& one, const auto& other) {
    return std::ranges::equal(one, other, &machine::Port::is_at);
  };
  if (first.interface && second.interface && !outputs &&
      !(are_alike(first.interface->inputs, second.interface->inputs) &&
        are_alike(first.interface->outputs, second.interface->outputs)))
    return bad_input("'{}' has different signatures in {}", arguments.function,
                     join(arguments.files, " and "));
  const auto& typed = first.interface ? first.interface : second.interface;
  machine::Interface interface = typed.value_or(machine::Interface());
  interface.allows_any_nan = first.interface.has_value();
  if (inputs) interface.inputs = *inputs;
  if (outputs) interface.outputs = *outputs;
  if (!typed && !outputs) {
    interface.outputs = any_interface(description.convention).outputs;
    report.notes.emplace_back("Without --out, every register that can hold a result is compared.");
  }
  return interface;
}

Result<Measure> measure(const assembly::Assembler& assembler, const Function& function,
                        bool traces) {
  Measure result;
  for (const machine::Stop& stop : HONE_TRY(flow_from(function.listing, function.entry))) {
    const machine::Line& line = function.listing.lines[stop.line];
    if (!line.instruction) continue;
    const auto cost = assembler.cost(*line.instruction);
    if (!cost) return bad_input("{}: this cannot be encoded: {}", line.where, line.text);
    ++result.instructions;
    result.bytes += cost->bytes;
    for (const std::string& feature : line.instruction->shape->features()) {
      if (!assembler.has(feature)) result.features.emplace(feature, line.where + ": " + line.text);
    }
    if (traces) {
      print_line(stderr, "{}: {:<40} {:>2} bytes, latency {:>2}, one in {:.2f} cycles",
                 printable(line.where), printable(line.text), cost->bytes, cost->latency,
                 cost->cycles_apart);
    }
  }
  return result;
}

Result<Report> examine(const VerifyArguments& arguments, Clock::time_point deadline) {
  decide::Effort effort = {deadline, usable_cores()};
  if (arguments.trace) effort.trace = [](std::string_view step) { print_line(stderr, "{}", step); };
  const auto toolchain = HONE_TRY(
      assembly::choose_toolchain(clang_path(Language::C), arguments.flags, arguments.description));
  const auto load = [&](size_t index) -> Result<Function> {
    Function function = HONE_TRY(load_function(toolchain, arguments.files[index],
                                               arguments.function, {assembly::kSourceLines}));
    if (function.obstacle.empty()) return function;
    return std::unexpected(Error{function.obstacle, Exit::Undecided});
  };
  auto later_one = std::async(std::launch::async, load, 1);
  auto first = load(0);
  auto second = later_one.get();
  if (!first &&
      (second || second.error().exit == Exit::Undecided || first.error().exit != Exit::Undecided))
    return std::unexpected(first.error());
  if (!second) return std::unexpected(second.error());
  const Pair pair = {std::move(*first), std::move(*second)};

  Report report;
  prove::Task task = {toolchain.description.get(),
                      {{{&pair[0].listing, pair[0].entry}, {&pair[1].listing, pair[1].entry}}},
                      HONE_TRY(choose_interface(arguments, *toolchain.description, pair, report))};
  for (const Function& function : pair)
    report.measures.push_back(HONE_TRY(measure(toolchain.assembler, function, arguments.trace)));
  for (const auto& [feature, cell] : toolchain.description->features) {
    if (toolchain.assembler.has(feature)) task.features.push_back(feature);
  }
  const bool is_cpu_chosen = std::ranges::any_of(arguments.flags, [](const std::string& flag) {
    return flag.starts_with("-march=") || flag.starts_with("-mcpu=");
  });
  for (const auto& [feature, line] : report.measures[1].features) {
    if (is_cpu_chosen && !report.measures[0].features.contains(feature))
      return bad_input("{}: this needs {}, which the chosen CPU lacks", line, feature);
  }
  smt::Circuits circuits;
  report.counterexample = HONE_TRY(prove::compare(task, circuits, effort));
  return report;
}

std::string name_of(const prove::Input& input) {
  if (!input.address) return input.name;
  return formatted("{} at {:#x}{}", counted(input.width / 8, "byte"), *input.address,
                   input.name.empty() ? "" : " (" + input.name + ")");
}

Json as_json(const Report& report) {
  Json object = {{"verdict", report.counterexample ? "different" : "equal"}};
  for (size_t at = 0; at < 2; ++at) {
    const Measure& measure = report.measures[at];
    Json& version = object[at == 0 ? "a" : "b"] = {
        {"instructions", measure.instructions}, {"bytes", measure.bytes}, {"needs", Json::array()}};
    for (const auto& [feature, line] : measure.features) version["needs"].push_back(feature);
  }
  if (!report.counterexample) return object;
  object["inputs"] = Json::array();
  for (const prove::Input& input : report.counterexample->inputs) {
    Json row = {{"name", input.address ? "memory" : input.name},
                {"value", formatted("{:#x}", input.value)}};
    if (input.address)
      row.update({{"address", formatted("{:#x}", *input.address)}, {"bytes", input.width / 8}});
    if (input.address && !input.name.empty()) row["global"] = input.name;
    object["inputs"].push_back(row);
  }
  for (const auto& [what, in] : report.counterexample->differences) {
    const auto plain = [](const std::string& text) {
      return text.starts_with("0x") ? text.substr(0, text.find(' ')) : text;
    };
    object["differences"].push_back({{"what", what}, {"a", plain(in[0])}, {"b", plain(in[1])}});
  }
  return object;
}

void print_difference(const VerifyArguments& arguments, const prove::Counterexample& found) {
  const auto print_rest = [](size_t count) {
    if (count > kRowsShown) print_line("  and {} more, which --json lists", count - kRowsShown);
  };
  print_line("{} differs{}", printable(arguments.function),
             found.inputs.empty() ? " on every input" : " on this input:");
  for (const prove::Input& input :
       std::span(found.inputs).first(std::min(kRowsShown, found.inputs.size())))
    print_line("  {} = {}", printable(name_of(input)), value_text(input));
  print_rest(found.inputs.size());
  const size_t width = std::max(arguments.files[0].size(), arguments.files[1].size());
  for (const auto& [what, in] :
       std::span(found.differences).first(std::min(kRowsShown, found.differences.size()))) {
    print_line("{}:", printable(what));
    for (size_t at = 0; at < 2; ++at)
      print_line("  {:<{}}  {}", printable(arguments.files[at]), width, printable(in[at]));
  }
  print_rest(found.differences.size());
}

void print(const VerifyArguments& arguments, const Report& report) {
  if (report.counterexample) {
    print_difference(arguments, *report.counterexample);
    for (const std::string& note : report.notes) print_line("{}", note);
    return;
  }
  print_line("{} is proved equal", printable(arguments.function));
  for (size_t at = 0; at < 2; ++at) {
    const Measure& measure = report.measures[at];
    std::string needs;
    for (const auto& [feature, line] : measure.features)
      needs += (needs.empty() ? ", needs " : ", ") + feature;
    print_line("  {}: {}, {}{}", printable(arguments.files[at]),
               counted(measure.instructions, "instruction"), counted(measure.bytes, "byte"), needs);
  }
}

Result<Exit> conclude(const VerifyArguments& arguments, const Result<Report>& report,
                      Clock::time_point start) {
  if (!report && report.error().exit != Exit::Undecided) return std::unexpected(report.error());
  if (arguments.json) {
    Json object = report ? as_json(*report)
                         : Json{{"verdict", "undecided"}, {"reason", report.error().message}};
    object["seconds"] = seconds_since(start);
    print_json(object);
  } else if (report) {
    print(arguments, *report);
  } else {
    print_line("{}: could not decide\n  {}", printable(arguments.function),
               printable(report.error().message));
  }
  if (!report) return Exit::Undecided;
  return report->counterexample ? Exit::Failed : Exit::Done;
}

Result<Exit> run(const VerifyArguments& arguments) {
  const auto start = Clock::now();
  const auto deadline = later(start, HONE_TRY(parse_duration(arguments.budget)));
  auto report = std::async(std::launch::async, examine, arguments, deadline);
  if (report.wait_until(later(deadline, kGraceSeconds)) == std::future_status::ready)
    return conclude(arguments, report.get(), start);
  // Neither clang nor LLVM's assembler can be asked to stop.
  std::ignore = conclude(
      arguments, std::unexpected(Error{"the time allowed has passed", Exit::Undecided}), start);
  std::fflush(stdout);
  std::_Exit(static_cast<int>(Exit::Undecided));
}

}  // namespace

void add_verify(CLI::App& app, Action& action, const std::vector<std::string>& clang_flags) {
  const auto arguments = std::make_shared<VerifyArguments>();
  arguments->flags = clang_flags;
  CLI::App& command = *app.add_subcommand("verify", kVerifySummary);
  command.add_option("A", arguments->files[0], "The original: C, C++, LLVM IR or assembly")
      ->required();
  command.add_option("B", arguments->files[1], "The version that is to replace it")->required();
  command.add_option("--function", arguments->function, "Its name in both")->required();
  add_registers(command, arguments->registers);
  command.add_option("--budget", arguments->budget,
                     "Wall time before giving up: 90s, 5m or 2h (default: 20s)");
  command.add_option("--description", arguments->description,
                     "A machine description to use instead of Hone's");
  command.add_flag("--json", arguments->json, "Print the result as one JSON object");
  command.add_flag("--trace", arguments->trace,
                   "Print the instructions, and each step of the proof");
  command.footer(
      "Flags for clang follow --. Exit status: 0 equal, 1 different, 2 bad input, 3 could not "
      "decide.\nExample: hone verify old.c new.s --function mix -- -march=x86-64-v3");
  command.callback([&action, arguments] { action = [arguments] { return run(*arguments); }; });
}

}  // namespace hone
