#include "cli/machine/rewrites.h"

#include <thread>

#include "compile/protocol.h"
#include "recipe/lookup.h"
#include "recipe/notes.h"
#include "superopt/rules/discover.h"
#include "superopt/rules/generalize.h"
#include "superopt/rules/library.h"
#include "support/progress.h"
#include "support/text.h"

namespace hone {
namespace {

using superopt::Rules;

struct Finding {
  std::string session;
  std::string goal;
  std::optional<double> seconds;
  std::optional<uint64_t> trials;
  uint64_t seed = 1;
  size_t jobs = 1;
  std::string cache;
  bool trace = false;
};

// A description, and the CPU that it is to run on.
struct Machine {
  std::unique_ptr<machine::Description> description;
  assembly::Assembler assembler;
};

Result<Machine> machine_for(const assembly::Cpu& cpu) {
  return Machine{HONE_TRY(machine::load_target(cpu.triple.substr(0, cpu.triple.find('-')))),
                 HONE_TRY(assembly::Assembler::create(cpu))};
}

Result<superopt::Unit> parse_unit(const machine::Description& description, std::string_view text) {
  std::map<std::string_view, double> weights;
  for (const std::string_view line : words(text.substr(text.find('\n')), '\n'))
    weights[line.substr(line.find(' ') + 1)] +=
        std::stod(std::string(line.substr(0, line.find(' '))));
  superopt::Unit unit;
  for (const auto& [stretch, weight] : weights)
    unit.stretches.emplace_back(HONE_TRY(superopt::parse_stretch(description, stretch)), weight);
  return unit;
}

// The files are harvests for one CPU, which their first line names.
Result<> find_for(const Finding& arguments, const std::string& cpu,
                  const std::map<fs::path, std::string>& files, const superopt::Limits& limits) {
  std::vector<std::string_view> parts = words(cpu);
  parts.resize(3);
  const Machine machine =
      HONE_TRY(machine_for({std::string(parts[0]), std::string(parts[1]), std::string(parts[2])}));
  const superopt::Repertoire repertoire(*machine.description, machine.assembler);
  const std::jthread ahead([&] { repertoire.opcodes(false); });
  // With --trials the result must not depend on what earlier runs left.
  const fs::path usual = arguments.trials ? fs::path() : cache_folder();
  const superopt::Library library(*machine.description, arguments.goal,
                                  arguments.cache.empty() ? usual : fs::path(arguments.cache));
  Rules known = arguments.cache == "off" ? Rules() : library.read();
  std::vector<superopt::Unit> units;
  for (const auto& [path, text] : files) {
    units.push_back(HONE_TRY(parse_unit(*machine.description, text)));
    known.merge(
        superopt::rules_in(read_file(fs::path(path).replace_extension(kRules)).value_or("")));
  }
  const superopt::Discovery found = discover(repertoire, units, known, limits, arguments.jobs);
  Rules all;
  for (size_t index = 0; const auto& [path, text] : files) {
    all.insert_range(found.used[index]);
    HONE_CHECK(write_atomically(fs::path(path).replace_extension(kRules),
                                join(found.used[index++], "\n")));
  }
  if (arguments.cache != "off") library.add(all);
  if (limits.trace) {
    limits.trace(
        formatted("rewrites: {} windows searched, {} evaluations in {:.1f} s, {} proofs in {:.1f} "
                  "s, {} rules used, gain {:.0f}",
                  found.searched, found.tally.counts.evaluated, found.tally.search_seconds,
                  found.tally.proofs, found.tally.proof_seconds, all.size(),
                  std::ranges::fold_left(found.gains, 0.0, std::plus())));
  }
  return {};
}

Result<Exit> find(const Finding& arguments) {
  const auto end =
      arguments.seconds ? later(Clock::now(), *arguments.seconds) : Clock::time_point::max();
  std::map<std::string, std::map<fs::path, std::string>> by_cpu;
  for (const auto& file : fs::directory_iterator(arguments.session)) {
    if (file.path().extension() != kStretches) continue;
    const std::string text = HONE_TRY(read_file(file));
    by_cpu[text.substr(0, text.find('\n'))][file] = text;
  }
  for (size_t left = by_cpu.size(); const auto& [cpu, files] : by_cpu) {
    superopt::Limits limits = {
        arguments.goal == "size" ? superopt::Goal::Size : superopt::Goal::Speed, end,
        arguments.trials, arguments.seed};
    if (arguments.seconds)
      limits.deadline =
          later(Clock::now(), seconds_between(Clock::now(), end) / static_cast<double>(left--));
    if (arguments.trace)
      limits.trace = [](std::string_view step) { print_line(stderr, "{}", step); };
    HONE_CHECK(find_for(arguments, cpu, files, limits));
  }
  return Exit::Done;
}

Result<Exit> prove_lock(const std::string& given, bool json) {
  const fs::path path = given.empty() ? lock_here().value_or("") : fs::path(given);
  if (!is_file(path))
    return bad_input("there is no {} here; name one, or make one with hone tune",
                     given.empty() ? kLockName : given);
  std::map<std::string, std::map<std::string, std::string>>
      by_target;  // Each rule, with a file that uses it.
  for (const Entry& entry : HONE_TRY(read_lock(path))) {
    for (const std::string& rule : entry.recipe.rewrites)
      by_target[entry.target].emplace(rule, entry.file);
  }
  size_t count = 0;
  auto failed = nlohmann::ordered_json::array();
  for (const auto& [target, rules] : by_target) {
    const Machine machine = HONE_TRY(machine_for({target}));
    const superopt::Repertoire repertoire(*machine.description, machine.assembler);
    superopt::Workspace workspace;
    for (const auto& [text, file] : rules) {
      ++count;
      const auto rule = superopt::parse_rule(*machine.description, text);
      if (rule && is_proved(repertoire, *rule, workspace)) continue;
      failed.push_back({{"file", file}, {"rewrite", text}});
      if (!json) print_line("{}: not proved: {}", printable(file), printable(text));
    }
  }
  if (json)
    print_json({{"rewrites", count}, {"proved", count - failed.size()}, {"failed", failed}});
  if (!json)
    print_line("{} of {} proved", grouped(count - failed.size()), counted(count, "rewrite"));
  return failed.empty() ? Exit::Done : Exit::Failed;
}

}  // namespace

void add_rewrites(CLI::App& app, Action& action) {
  CLI::App& command = *app.add_subcommand("rewrites", kRewritesSummary)->require_subcommand(1);
  command.footer("Example: hone rewrites prove vendor/hone.lock");
  const auto lock = std::make_shared<std::pair<std::string, bool>>();
  CLI::App& proving = *command.add_subcommand("prove", "Prove every rewrite in a lock file again");
  proving.add_option("LOCK", lock->first, "Default: the nearest hone.lock");
  proving.add_flag("--json", lock->second, "Print the result as one JSON object");
  proving.callback(
      [&action, lock] { action = [lock] { return prove_lock(lock->first, lock->second); }; });

  // This one is for `hone tune` alone.
  const auto arguments = std::make_shared<Finding>();
  CLI::App& finding = *command.add_subcommand("find")->group("");
  finding.add_option("SESSION", arguments->session)->required();
  finding.add_option("--goal", arguments->goal)->required();
  finding.add_option("--seconds", arguments->seconds);
  finding.add_option("--trials", arguments->trials);
  finding.add_option("--seed", arguments->seed);
  finding.add_option("--jobs", arguments->jobs);
  finding.add_option("--rule-cache", arguments->cache);
  finding.add_flag("--trace", arguments->trace);
  finding.callback([&action, arguments] { action = [arguments] { return find(*arguments); }; });
}

}  // namespace hone
