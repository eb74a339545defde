// `hone run` and `hone rules`.
#include "backend/backend.h"
#include "backend/rules/prove.h"
#include "cli/machine/backend.h"
#include "simulate/simulate.h"
#include "support/interrupt.h"
#include "support/progress.h"

namespace hone {
namespace {

struct RunArguments {
  std::string file;
  std::string target;
  std::string description;
  std::string only;
  std::string budget = "20s";
  bool is_exhaustive = false;
  bool json = false;
};

void add_shared(CLI::App& command, RunArguments& arguments) {
  command
      .add_option("--description", arguments.description,
                  "Use this description, and not the built-in one")
      ->type_name("FILE");
  command.add_flag("--json", arguments.json, "Print the result as one JSON object");
}

Result<Exit> run(const RunArguments& arguments) {
  catch_interrupts();
  const backend::Target target =
      HONE_TRY(backend::Target::load(targets::kSimulated.name, arguments.description));
  const machine::Description& description = target.rules->description();
  const auto text = read_file(arguments.file);
  if (!text) return bad_input("{}", text.error().message);
  const simulate::Program program =
      HONE_TRY(simulate::parse_program(description, *text, arguments.file));
  std::string output;
  bool is_mid_line = false;
  const simulate::Outcome outcome =
      HONE_TRY(simulate::run(description, program, [&](std::string_view piece) {
        arguments.json ? void(output += piece) : print_text(stdout, piece);
        is_mid_line = piece.empty() ? is_mid_line : !piece.ends_with('\n');
      }));
  if (arguments.json) {
    print_json({{"result", outcome.result},
                {"cycles", outcome.cycles},
                {"operations", outcome.operations},
                {"output", output}});
  } else {
    print_line("{}result {}\ncycles {}", is_mid_line ? "\n" : "", outcome.result, outcome.cycles);
  }
  return Exit::Done;
}

Result<Exit> prove_rules(const RunArguments& arguments) {
  const backend::Target target =
      HONE_TRY(backend::Target::load(arguments.target, arguments.description));
  const backend::Proofs proofs = prove_rules(
      *target.rules,
      {arguments.is_exhaustive, arguments.only, HONE_TRY(parse_duration(arguments.budget))},
      usable_cores());
  if (proofs.rules == 0)
    return bad_input("no rule has '{}' in its name", printable(arguments.only));
  const size_t proved = proofs.rules - proofs.faults.size();
  if (arguments.json) {
    print_json({{"rules", proofs.rules},
                {"variants", proofs.variants},
                {"proved", proved},
                {"failed", proofs.faults}});
  } else {
    for (const std::string& fault : proofs.faults) print_line("{}", fault);
    print_line("{} of {} proved, in {}", grouped(proved), counted(proofs.rules, "rule"),
               counted(proofs.variants, "variant"));
  }
  return proofs.faults.empty() ? Exit::Done : Exit::Failed;
}

Result<Exit> list(const RunArguments& arguments) {
  const backend::Target target =
      HONE_TRY(backend::Target::load(arguments.target, arguments.description));
  print_text(stdout, order_text(*target.rules, target.name, written_order(*target.rules)));
  return Exit::Done;
}

}  // namespace

void add_run(CLI::App& app, Action& action) {
  const auto arguments = std::make_shared<RunArguments>();
  CLI::App& command = *app.add_subcommand("run", kRunSummary);
  command.add_option("FILE", arguments->file, "ILOC, as from hone cc --target=iloc")->required();
  command.footer("Example: hone cc --target=iloc -O2 sum.c && hone run sum.iloc");
  add_shared(command, *arguments);
  command.callback([&action, arguments] { action = [arguments] { return run(*arguments); }; });
}

void add_rules(CLI::App& app, Action& action) {
  const auto arguments = std::make_shared<RunArguments>();
  CLI::App& command = *app.add_subcommand("rules", kRulesSummary)->require_subcommand(1);
  command.footer("Example: hone rules prove --target iloc --description mine.hone");
  CLI::App& proving =
      *command.add_subcommand("prove", "Prove each rule against the meanings of its instructions");
  CLI::App& listing = *command.add_subcommand("list", "Print the rules' names, as a rule order");
  for (CLI::App* each : {&proving, &listing})
    each->add_option("--target", arguments->target, "One of " + targets::names())->required();
  add_shared(proving, *arguments);
  listing
      .add_option("--description", arguments->description,
                  "Use this description, and not the built-in one")
      ->type_name("FILE");
  proving.add_flag("--all", arguments->is_exhaustive,
                   "Prove every combination of operand forms, and not just each form");
  proving.add_option("--only", arguments->only, "Prove the rules that have this in their names");
  proving.add_option("--budget", arguments->budget, "For each variant. Default: 20s");
  proving.callback(
      [&action, arguments] { action = [arguments] { return prove_rules(*arguments); }; });
  listing.callback([&action, arguments] { action = [arguments] { return list(*arguments); }; });
}

}  // namespace hone
