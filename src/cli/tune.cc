#include "tune/tune.h"

#include <cmath>

#include "cli/commands.h"
#include "cli/table.h"
#include "recipe/profile.h"
#include "support/format.h"
#include "support/interrupt.h"
#include "support/progress.h"
#include "tune/database.h"
#include "tune/jobs.h"

namespace hone {
namespace {

constexpr double kDefaultSeconds = 120;
constexpr size_t kRowsShown = 20;

struct Arguments {
  TuneOptions options;
  std::optional<std::string> budget;
  std::string goal = "size";
  std::string strategy = "local";
  std::string database;
  bool json = false;
};

void print_as_json(const TuneResult& result) {
  auto files = nlohmann::ordered_json::array();
  for (const Entry& entry : result.entries) {
    const auto [before, after] = entry.final_size();
    files.push_back({{"file", entry.file}, {"before", before}, {"after", after}});
  }
  const Sizes total = total_size(result.entries);
  print_json({{"goal", "size"},
              {"before", total.before},
              {"after", total.after},
              {"trials", std::llround(result.trials)},
              {"seconds", result.seconds},
              {"search_seconds", result.search_seconds},
              {"peak_worker_bytes", result.peak_worker_bytes},
              {"interrupted", result.interrupted},
              {"files", files},
              {"notes", result.notes}});
}

void print_as_table(TuneResult result) {
  // A file that is compiled in several ways gets one row.
  Lock entries;
  for (Entry& entry : result.entries) {
    entry.size = entry.final_size();
    entry.program.reset();
    if (entries.empty() || entries.back().file != entry.file) {
      entries.push_back(std::move(entry));
    } else {
      entries.back().size += entry.size;
    }
  }
  std::ranges::stable_sort(entries, std::greater(),
                           [](const Entry& entry) { return entry.size.before - entry.size.after; });
  print_heading("file");
  const auto rest = entries.begin() + static_cast<ptrdiff_t>(std::min(entries.size(), kRowsShown));
  for (const Entry& entry : std::span(entries.begin(), rest)) print_row(entry.size, entry.file);
  if (const Lock others(rest, entries.end()); !others.empty()) {
    print_row(total_size(others), formatted("and {} more", others.size()));
  }
  if (entries.size() > 1) print_row(total_size(entries), "total");
  print_line("{}{} in {:.0f} s; recipes are in {}", result.interrupted ? "Interrupted after " : "",
             counted(std::llround(result.trials), "trial"), result.seconds,
             fs::proximate(result.lock).string());
}

void print_speed_as_json(const TuneResult& result) {
  const bool kept = !result.entries.empty();
  const search::Interval measured = result.speed.measured.value_or(search::Interval{1, 1, 1});
  auto files = nlohmann::ordered_json::array();
  for (const Entry& entry : result.entries) files.push_back({{"file", entry.file}});
  print_json({{"goal", "speed"},
              {"before", result.speed.before},
              {"after", result.speed.after},
              {"speedup", kept ? measured.estimate : 1},
              {"interval", {measured.low, measured.high}},
              {"confirmed", kept},
              {"trials", std::llround(result.trials)},
              {"seconds", result.seconds},
              {"search_seconds", result.search_seconds},
              {"interrupted", result.interrupted},
              {"files", files},
              {"notes", result.notes}});
}

void print_speed(const TuneResult& result) {
  const auto& [before, after, measured] = result.speed;
  if (!measured) {
    print_line("{}; the workload takes {:.3f} s.",
               result.trials > 0 ? "Nothing faster was found" : "No candidate was timed", before);
  } else if (result.entries.empty()) {
    print_line("No gain beyond noise, so nothing was kept. The best candidate was {}.",
               describe_speedup(measured->estimate, measured->low, measured->high));
  } else {
    print_line("{:.3f} s -> {:.3f} s: {}", before, after,
               describe_speedup(measured->estimate, measured->low, measured->high));
  }
  const std::string lock = fs::proximate(result.lock).string();
  print_line("{}{} in {:.0f} s; {}", result.interrupted ? "Interrupted after " : "",
             counted(std::llround(result.trials), "trial"), result.seconds,
             result.entries.empty()
                 ? "no recipe was added to " + lock
                 : formatted("recipes are in {} and {}", lock,
                             fs::proximate(profile_beside(result.lock)).string()));
}

Result<> check_usage(const Arguments& arguments) {
  const TuneOptions& options = arguments.options;
  if (options.build.empty() == arguments.database.empty()) {
    return bad_input(
        "name either the build, as in: hone tune -- make -j8\n"
        "or its list of compiles, as in: hone tune -p compile_commands.json");
  }
  if (!arguments.database.empty() && (options.goal == Goal::Speed || !options.check.empty()))
    return bad_input("-p links no program, so --goal speed and --check need the build itself");
  if (options.goal == Goal::Speed && options.on_slurm)
    return bad_input(
        "--slurm is for --goal size, since times from several machines do not compare");
  if (options.goal == Goal::Speed && options.run.empty()) {
    return bad_input("--goal speed needs a workload to time, as in: --run './program input'");
  }
  if (options.goal == Goal::Size && !options.run.empty()) {
    return bad_input(
        "--run is the workload for --goal speed\nTo test a smaller build, use --check.");
  }
  return {};
}

Result<Exit> run(Arguments arguments) {
  TuneOptions& options = arguments.options;
  options.goal = arguments.goal == "size" ? Goal::Size : Goal::Speed;
  HONE_CHECK(check_usage(arguments));
  options.jobs = options.tasks.value_or(usable_cores());
  if (!arguments.database.empty()) {
    options.build = HONE_TRY(
        build_for_database(arguments.database, options.on_slurm ? usable_cores() : options.jobs));
  }
  if (arguments.budget) options.budget_seconds = HONE_TRY(parse_duration(*arguments.budget));
  if (!options.budget_seconds && !options.trials) options.budget_seconds = kDefaultSeconds;
  options.strategy =
      std::ranges::find(search::kStrategies, arguments.strategy, &search::NamedStrategy::name)
          ->make;
  catch_interrupts();
  TuneResult result = HONE_TRY(tune(options));
  if (!arguments.database.empty()) {
    result.notes.emplace_back(
        "these are clang's sizes, and your objects are as they were; to get the gain, build with "
        "CC=hone-cc and CXX=hone-c++");
  }
  for (const std::string& note : result.notes) print_line(stderr, "hone: {}", printable(note));
  if (options.goal == Goal::Speed) {
    (arguments.json ? print_speed_as_json : print_speed)(result);
  } else if (arguments.json) {
    print_as_json(result);
  } else {
    print_as_table(result);
  }
  return result.interrupted ? Exit::Interrupted : Exit::Done;
}

}  // namespace

void add_tune(CLI::App& app, Action& action) {
  const auto arguments = std::make_shared<Arguments>();
  TuneOptions& options = arguments->options;
  std::vector<std::string> strategies;
  strategies.reserve(search::kStrategies.size());
  for (const auto& strategy : search::kStrategies) strategies.emplace_back(strategy.name);

  CLI::App& command = *app.add_subcommand("tune", "Run a build, search, and write hone.lock");
  command.add_option("--goal", arguments->goal, "What to improve (default: size)")
      ->check(CLI::IsMember({"size", "speed"}));
  command.add_option("--run", options.run, "For speed: the workload to time, as a shell command");
  command.add_option_function<std::string>(
      "--budget", [arguments](const std::string& text) { arguments->budget = text; },
      "Wall time for the whole command: 90s, 5m or 2h (default: 2m)");
  command.add_option("--trials", options.trials, "Stop after this many trials instead")
      ->check(CLI::Range(int64_t{1}, int64_t{1'000'000'000}).description(""));
  command.add_option("--seed", options.seed, "With --trials, the same seed gives the same result");
  command
      .add_option("--jobs", options.tasks,
                  "Workers (default: all cores), or tasks at once on Slurm")
      ->check(CLI::Range(1, 1024).description(""));
  command.add_option("--check", options.check, "Your tests; a recipe that fails them is dropped");
  command.add_option("--strategy", arguments->strategy, "How to search (default: local)")
      ->check(CLI::IsMember(strategies));
  command.add_flag("!--no-rewrites", options.rewrites, "Leave out the superoptimizer");
  command.add_option(
      "--rule-cache", options.rule_cache,
      "A folder for proved rewrites; 'off' to use neither a cache nor the starter set");
  command.add_flag("--json", arguments->json, "Print the result as one JSON object");
  command.add_flag("--trace", options.trace, "Print each step of the search");
  command.add_option("-p", arguments->database, "Tune the compiles in this compile_commands.json")
      ->type_name("FILE");
  CLI::Option* slurm = command.add_flag("--slurm", options.on_slurm, "Search on a Slurm cluster");
  command.add_option("--slurm-options", options.slurm_options, "For sbatch, as in '-p long -c 8'")
      ->needs(slurm);
  command.add_option("build", options.build, "The build command, after --");
  command.footer(
      "Examples, with CC=hone-cc and CXX=hone-c++:\n"
      "  hone tune --budget 5m --check 'make test' -- make -j8\n"
      "  hone tune --goal speed --run './program input' -- cmake --build build\n"
      "  hone tune -- cargo build --release\n"
      "  hone tune -p build/compile_commands.json");
  command.callback([&action, arguments] { action = [arguments] { return run(*arguments); }; });
}

void add_hidden_commands(CLI::App& app, Action& action) {
  const auto arguments = std::make_shared<std::pair<std::string, size_t>>();
  const auto add = [&](const char* name, const auto& act) -> CLI::App& {
    CLI::App& command = *app.add_subcommand(name)->group("");
    command.add_option("PATH", arguments->first)->required();
    command.callback(
        [&action, act] { action = [act] { return act().transform([] { return Exit::Done; }); }; });
    return command;
  };
  add(kJobCommand, [arguments] { return run_job(arguments->first, usable_cores()); });
  add(kDatabaseCommand,
      [arguments] { return compile_database(arguments->first, arguments->second); })
      .add_option("JOBS", arguments->second)
      ->required();
}

}  // namespace hone
