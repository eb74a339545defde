#include "cli/machine/superopt.h"

#include <unistd.h>

#include "cli/machine/ports.h"
#include "compile/flags.h"
#include "compile/tools.h"
#include "superopt/function.h"
#include "support/interrupt.h"
#include "support/progress.h"

namespace hone {
namespace {

using Json = nlohmann::ordered_json;
using superopt::From;
using superopt::Outcome;
using superopt::Shown;
using Aim = superopt::Goal;

constexpr double kDefaultSeconds = 10;
// What follows the search: timing, and writing the file.
constexpr double kClosingSeconds = 0.2;
constexpr size_t kLinesShown = 60;
constexpr size_t kWidestColumn = 48;

struct SuperoptArguments {
  std::string file;
  std::string function;
  std::string output;
  Registers registers;
  std::string goal = "size";
  std::string from = "best";
  std::string budget;
  std::optional<uint64_t> trials;
  uint64_t seed = 1;
  size_t jobs = usable_cores();
  std::string description;
  std::vector<std::string> flags;
  bool json = false;
  bool trace = false;
};

const std::map<std::string, Aim>& goals() {
  static const std::map<std::string, Aim> table = {
      {"size", Aim::Size}, {"speed", Aim::Speed}, {"length", Aim::Length}};
  return table;
}

const std::map<std::string, From>& starts() {
  static const std::map<std::string, From> table = {
      {"best", From::Best}, {"given", From::Given}, {"empty", From::Empty}};
  return table;
}

Json as_json(const Shown& shown) {
  return {{"instructions", shown.price.instructions},
          {"bytes", shown.price.bytes},
          {"modelled_cycles", shown.price.cycles},
          {"measured_cycles", shown.measured_cycles ? Json(*shown.measured_cycles) : Json()},
          {"code", shown.lines}};
}

Json as_json(const Outcome& outcome, Aim goal, double seconds) {
  const auto figure = [&](const superopt::Price& price) {
    return goal == Aim::Speed ? Json(price.cycles)
                              : Json(goal == Aim::Size ? price.bytes : price.instructions);
  };
  const superopt::Tally& tally = outcome.tally;
  return {{"before", figure(outcome.before.price)},
          {"after", figure(outcome.after.price)},
          {"improved", outcome.is_better},
          {"proved", true},
          {"proposals", tally.counts.proposals},
          {"evaluated", tally.counts.evaluated},
          {"search_cpu_seconds", tally.search_seconds},
          {"proof_cpu_seconds", tally.proof_seconds},
          {"proofs", tally.proofs},
          {"refuted", tally.refuted},
          {"undecided", tally.undecided},
          {"regions", outcome.regions},
          {"seconds", seconds},
          {"original", as_json(outcome.before)},
          {"result", as_json(outcome.after)},
          {"notes", outcome.notes}};
}

std::vector<std::string> column_of(const std::string& title, const Shown& shown, size_t lines) {
  std::vector<std::string> column = {title};
  for (const std::string& line :
       std::span(shown.lines).first(std::min(shown.lines.size(), kLinesShown)))
    column.push_back((line.ends_with(':') ? "" : "  ") + printable(line));
  if (shown.lines.size() > kLinesShown)
    column.push_back(formatted("  and {} more", shown.lines.size() - kLinesShown));
  column.resize(std::min(lines, kLinesShown + 1) + 1);
  column.push_back(counted(shown.price.instructions, "instruction") + ", " +
                   counted(shown.price.bytes, "byte"));
  column.push_back(formatted("cycles: {:.1f} modelled", shown.price.cycles));
  if (shown.measured_cycles)
    column.back() += formatted(", {:.1f} measured", *shown.measured_cycles);
  return column;
}

void print(const SuperoptArguments& arguments, const Outcome& outcome) {
  const size_t lines = std::max(outcome.before.lines.size(), outcome.after.lines.size());
  const auto left = column_of(outcome.origin.empty() ? "as given" : "clang " + outcome.origin,
                              outcome.before, lines);
  const auto right = column_of("found", outcome.after, lines);
  const size_t width =
      std::min(kWidestColumn, std::ranges::max(left, {}, &std::string::size).size());
  for (size_t at = 0; at < left.size(); ++at) {
    const bool has_two = outcome.is_better && !right[at].empty();
    print_line("{}", has_two ? formatted("{:<{}}    {}", left[at], width, right[at]) : left[at]);
  }
  std::string verdict = outcome.is_better ? "Proved equal" : "Found nothing better";
  if (outcome.regions > 0) verdict += " in " + counted(outcome.regions, "region");
  print_line("\n{}, after {}. Wrote {}{}.", verdict,
             counted(outcome.tally.counts.evaluated, "trial"),
             outcome.is_better ? "" : "this version to ", printable(arguments.output));
  for (const std::string& note : outcome.notes) print_line("{}", printable(note));
}

// It is better known before the search than after.
Result<> check_output(const SuperoptArguments& arguments) {
  const fs::path output = resolved(arguments.output);
  std::error_code ignored;
  if (fs::equivalent(output, arguments.file, ignored))
    return bad_input("-o {} would overwrite the input", arguments.output);
  if (fs::exists(output, ignored) && !is_file(output))
    return bad_input("-o {}: a file cannot be written there", arguments.output);
  if (access(output.parent_path().c_str(), W_OK) != 0)
    return bad_input("-o {}: a file cannot be written there: {}", arguments.output,
                     std::strerror(errno));
  return {};
}

Result<Exit> run(const SuperoptArguments& arguments) {
  const auto began = Clock::now();
  superopt::Limits limits = {
      .goal = goals().at(arguments.goal), .trials = arguments.trials, .seed = arguments.seed};
  if (!arguments.budget.empty() || !arguments.trials) {
    const double seconds =
        arguments.budget.empty() ? kDefaultSeconds : HONE_TRY(parse_duration(arguments.budget));
    limits.deadline = later(began, seconds - std::min(kClosingSeconds, seconds / 4));
    limits.proof_seconds = std::clamp(seconds / 10, 1.0, 60.0);
  }
  if (arguments.trace) limits.trace = [](std::string_view step) { print_line(stderr, "{}", step); };
  HONE_CHECK(check_output(arguments));
  catch_interrupts();
  const auto toolchain = HONE_TRY(
      assembly::choose_toolchain(clang_path(Language::C), arguments.flags, arguments.description));
  const auto [inputs, outputs] = HONE_TRY(ports_given(*toolchain.description, arguments.registers));
  std::optional<ProgressLine> progress;
  if (!arguments.trace)
    progress.emplace(
        [began] { return formatted("hone: searching, {:.0f} s", seconds_since(began)); });
  std::vector<std::string> own = {"-fhone-backend=strict"};
  std::vector<std::string> backend = HONE_TRY(take_own_flags(own)).for_plugin;
  backend.push_back(HONE_TRY(plugin_flag()));
  const Outcome outcome = HONE_TRY(superopt::improve_function(
      toolchain, {arguments.file, arguments.function, inputs, outputs, starts().at(arguments.from),
                  arguments.jobs, limits, backend}));
  progress.reset();
  HONE_CHECK(write_atomically(resolved(arguments.output), outcome.assembly));
  if (arguments.json) {
    print_json(as_json(outcome, limits.goal, seconds_since(began)));
  } else {
    print(arguments, outcome);
  }
  return interrupted() ? Exit::Interrupted : Exit::Done;
}

}  // namespace

void add_superopt(CLI::App& app, Action& action, const std::vector<std::string>& clang_flags) {
  const auto arguments = std::make_shared<SuperoptArguments>();
  arguments->flags = clang_flags;
  CLI::App& command = *app.add_subcommand("superopt", kSuperoptSummary);
  command.add_option("FILE", arguments->file, "C, C++, LLVM IR or assembly")->required();
  command.add_option("--function", arguments->function, "The one to improve")->required();
  command.add_option("-o", arguments->output, "Takes the file's assembly, with the new function")
      ->required();
  command.add_option("--goal", arguments->goal, "Bytes, cycles or instructions (default: size)")
      ->check(CLI::IsMember(goals()));
  command
      .add_option(
          "--from", arguments->from,
          "Start from clang's best levels (default), from the code as given, or from nothing")
      ->check(CLI::IsMember(starts()));
  command.add_option("--budget", arguments->budget, "Wall time: 90s, 5m or 2h (default: 10s)");
  command
      .add_option("--trials", arguments->trials,
                  "A bound in evaluations, which makes the result repeatable")
      ->check(CLI::Range(uint64_t{1}, uint64_t{1} << 50));
  command.add_option("--seed", arguments->seed, "For the random choices (default: 1)");
  command.add_option("--jobs", arguments->jobs, "Threads (default: all cores)")
      ->check(CLI::Range(1, 1024));
  add_registers(command, arguments->registers);
  command.add_option("--description", arguments->description,
                     "A machine description to use instead of Hone's");
  command.add_flag("--json", arguments->json, "Print the result as one JSON object");
  command.add_flag("--trace", arguments->trace, "Print each candidate that goes to the prover");
  command.footer(
      "Flags for clang follow --, as in: hone superopt hash.c --function mix -o hash.s -- "
      "-march=x86-64-v3");
  command.callback([&action, arguments] { action = [arguments] { return run(*arguments); }; });
}

}  // namespace hone
