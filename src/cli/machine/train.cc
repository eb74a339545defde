#include "train/train.h"

#include "cli/machine/backend.h"
#include "compile/flags.h"
#include "compile/tools.h"
#include "support/interrupt.h"
#include "support/progress.h"
#include "support/text.h"

namespace hone {
namespace {

constexpr const char* kUsualBudget = "2m";

struct TrainArguments {
  std::string target;
  std::string description;
  std::string goal = "speed";
  std::string strategy = "local";
  std::string from = "written";
  std::string output;
  std::string budget;
  std::optional<uint64_t> trials;
  uint64_t seed = 1;
  size_t jobs = usable_cores();
  bool json = false;
};

// A word that names no file may be a file and its arguments.
Result<> sort_words(const std::vector<std::string>& given, train::Setup& setup) {
  for (size_t at = 0; at < given.size(); ++at) {
    const std::string& word = given[at];
    if (word.starts_with('-')) {
      setup.flags.push_back(word);
      if ((takes_value(word) || word == "-I" || word == "-D") && at + 1 < given.size())
        setup.flags.push_back(given[++at]);
      continue;
    }
    const std::vector<std::string_view> parts =
        is_file(word) ? std::vector<std::string_view>{word} : words(word);
    if (parts.empty() || !is_file(parts[0]))
      return bad_input("{}: there is no such file", printable(word));
    if (parts.size() > 1 && !setup.settings.target.empty())
      return bad_input("{}: a simulated program takes no arguments", printable(word));
    setup.programs.emplace_back(parts.begin(), parts.end());
    if (fs::path(parts[0]).extension() != ".c") setup.clang = clang_path(Language::Cxx);
  }
  if (setup.programs.empty())
    return bad_input("name the programs after --, as in: hone train --target x86-64 -- a.c b.c");
  return {};
}

void report(const TrainArguments& arguments, const train::Setup& setup, const train::Learnt& learnt,
            std::string_view unit, const fs::path& output) {
  using train::total;
  if (arguments.json) {
    auto programs = nlohmann::ordered_json::array();
    for (size_t at = 0; at < setup.programs.size(); ++at)
      programs.push_back({{"file", setup.programs[at][0]},
                          {"before", learnt.before[at]},
                          {"after", learnt.after[at]}});
    auto generations = nlohmann::ordered_json::array();
    for (const auto& [trials, best, mean] : learnt.generations)
      generations.push_back({{"trials", trials}, {"best", best}, {"mean", mean}});
    print_json({{"before", total(learnt.before)},
                {"after", total(learnt.after)},
                {"unit", unit},
                {"trials", learnt.trials},
                {"failures", learnt.failures},
                {"order", output.string()},
                {"programs", programs},
                {"generations", generations}});
    return;
  }
  const auto row = [&](double before, double after, std::string_view name) {
    const auto shown = [&](double cost) {
      return unit == "seconds" ? formatted("{:.4f}", cost) : grouped(static_cast<uint64_t>(cost));
    };
    print_line("{:>14} {:>14} {:>+7.1f}%  {}", shown(before), shown(after),
               100 * ((after / before) - 1), printable(name));
  };
  print_line("{:>14} {:>14} {:>8}  {}", "before", "after", "change", unit);
  for (size_t at = 0; at < setup.programs.size(); ++at)
    row(learnt.before[at], learnt.after[at], setup.programs[at][0]);
  if (setup.programs.size() > 1) row(total(learnt.before), total(learnt.after), "total");
  if (unit.starts_with("modelled")) print_line("Note: {}.", kModelledNote);
  print_line(
      "{}{}{}. To use the order: -fhone-backend -fhone-order={}", counted(learnt.trials, "trial"),
      learnt.failures == 0 ? "" : formatted(", of which {} failed", learnt.failures),
      learnt.after == learnt.before ? ", and none was better" : "", printable(output.string()));
}

Result<Exit> run(const TrainArguments& arguments, const std::vector<std::string>& given) {
  train::Limits limits = {Clock::time_point::max(), arguments.trials.value_or(UINT64_MAX),
                          arguments.seed};
  if (!arguments.budget.empty() || !arguments.trials)
    limits.deadline =
        later(Clock::now(),
              HONE_TRY(parse_duration(arguments.budget.empty() ? kUsualBudget : arguments.budget)));
  const backend::Target target =
      HONE_TRY(backend::Target::load(arguments.target, arguments.description));
  train::Setup setup = {{.is_on = true,
                         .is_quiet = true,
                         .description = arguments.description,
                         .target = std::string(target.is_simulated() ? target.name : "")},
                        arguments.goal == "size" ? Goal::Size : Goal::Speed,
                        clang_path(Language::C),
                        {},
                        {},
                        arguments.jobs};
  HONE_CHECK(sort_words(given, setup));
  const backend::Order start = HONE_TRY(target.order(arguments.from));
  const fs::path output =
      arguments.output.empty() ? formatted("{}.order", target.name) : arguments.output;
  if (!fs::is_directory(resolved(output).parent_path()) || fs::is_directory(output))
    return bad_input("{}: cannot write a file there", output.string());
  if (std::ranges::any_of(setup.programs, [&](const auto& program) {
        return resolved(program[0]) == resolved(output);
      }))
    return bad_input("{} is one of the programs", output.string());
  const TemporaryFolder folder = HONE_TRY(TemporaryFolder::create());
  catch_interrupts();
  train::Trials trials(target, setup, folder.path());
  std::atomic<uint64_t> count = 0;
  std::atomic<double> best = 1;
  std::optional<ProgressLine> line(std::in_place, [&] {
    return formatted("{}, best {:+.1f}%", counted(count, "trial"), 100 * ((1 / best) - 1));
  });
  const auto* strategy = std::ranges::find(train::kStrategies, arguments.strategy,
                                           [](const auto& each) { return each.first; });
  const train::Learnt learnt =
      HONE_TRY(learn(trials, start, *strategy->second, limits, [&](uint64_t done, double fitness) {
        std::tie(count, best) = std::pair(done, fitness);
      }));
  line.reset();
  HONE_CHECK(write_atomically(output, order_text(*target.rules, target.name, learnt.order)));
  report(arguments, setup, learnt, trials.unit(), output);
  return interrupted() ? Exit::Interrupted : Exit::Done;
}

}  // namespace

void add_train(CLI::App& app, Action& action, const std::vector<std::string>& programs) {
  const auto arguments = std::make_shared<TrainArguments>();
  CLI::App& command = *app.add_subcommand("train", kTrainSummary);
  command.footer(
      "After -- come the programs, each one source file with main, and any flags for clang.\n"
      "Example: hone train --target x86-64 --budget 5m -- a.c 'b.c 1000' -march=x86-64-v3");
  command.add_option("--target", arguments->target, "One of " + targets::names())->required();
  command.add_option("--goal", arguments->goal, "Default: speed")
      ->check(CLI::IsMember({"size", "speed"}));
  command.add_option("--budget", arguments->budget,
                     formatted("Wall time, such as 90s, 5m or 2h. Default: {}", kUsualBudget));
  command.add_option("--trials", arguments->trials, "A bound in orders tried")
      ->check(CLI::Range(1, INT32_MAX));
  command.add_option("--seed", arguments->seed, "Default: 1");
  command.add_option("--jobs", arguments->jobs, "Default: all cores")->check(CLI::Range(1, 1024));
  command.add_option("--strategy", arguments->strategy, "Default: local")
      ->check(CLI::IsMember({"local", "genetic", "layered"}));
  command.add_option(
      "--from", arguments->from,
      "The order to start from: written (the default), small, reversed, alphabetical, or a file");
  command.add_option("-o", arguments->output, "Default: TARGET.order")->type_name("FILE");
  command
      .add_option("--description", arguments->description,
                  "Use this description, and not the built-in one")
      ->type_name("FILE");
  command.add_flag("--json", arguments->json, "Print the result as one JSON object");
  command.callback([&action, &programs, arguments] {
    action = [&programs, arguments] { return run(*arguments, programs); };
  });
}

}  // namespace hone
