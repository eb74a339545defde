#include "tune/speed/profiling.h"

#include <cstring>
#include <numeric>

#include "support/text.h"

namespace hone {
namespace {

constexpr double kHotShare = 0.99;
constexpr double kLeastUnitShare = 0.0005;
// Each keeps a clang in memory.
constexpr size_t kSearchedUnits = 12;
// Counting slows a program, most of all where threads share the counters.
constexpr double kSlowdown = 100;

struct Unit {
  Hash input;
  fs::path counts;
  CounterLayout layout;
  Profile profile = {};
  double work = 0;
};

// What ran during the build is not counted, since the files were not there.
Result<std::vector<Unit>> make_counters(const fs::path& session, std::span<const Record> records) {
  std::vector<Unit> units;
  for (const Record& record : records) {
    const auto layout = read_message(session_file(session, record.id, kCounterLayout));
    if (!layout) continue;
    const Unit& unit = units.emplace_back(record.input, session_file(session, record.id, kCounts),
                                          layout->get<CounterLayout>());
    size_t counters = 1;
    for (const CountedFunction& function : unit.layout) counters += function.counters;
    HONE_CHECK(write_atomically(unit.counts, std::string(counters * sizeof(uint64_t), '\0')));
  }
  HONE_CHECK(write_atomically(session / kMappings, ""));
  return units;
}

Result<> read_counts(Unit& unit, std::vector<uint64_t>& all) {
  const std::string bytes = HONE_TRY(read_file(unit.counts));
  size_t at = 0;
  for (const CountedFunction& function : unit.layout) {
    std::vector<uint64_t> counts(function.counters);
    std::memcpy(counts.data(), bytes.data() + at, counts.size() * sizeof(uint64_t));
    at += counts.size() * sizeof(uint64_t);
    if (counts[0] == 0) continue;
    for (size_t index = 0; index < counts.size(); ++index) {
      if (counts[index] == 0 || function.tags.contains(index)) continue;
      all.push_back(counts[index]);
      unit.work += static_cast<double>(counts[index]);
    }
    unit.profile.functions[function.name] = {.shape = function.shape, .counts = std::move(counts)};
  }
  return {};
}

// The linker kept one copy of each such function, and may keep another in the tuned program.
void share_mergeable(std::vector<Unit>& units) {
  std::map<std::string, FunctionProfile> busiest;
  for (const Unit& unit : units) {
    for (const CountedFunction& function : unit.layout) {
      const auto own = unit.profile.functions.find(function.name);
      if (!function.mergeable || own == unit.profile.functions.end()) continue;
      FunctionProfile& best = busiest[function.name];
      if (best.counts < own->second.counts) best = own->second;
    }
  }
  for (Unit& unit : units) {
    for (const CountedFunction& function : unit.layout) {
      const auto best = busiest.find(function.name);
      if (function.mergeable && best != busiest.end()) {
        unit.profile.functions[function.name] = best->second;
      }
    }
  }
}

uint64_t least_hot(std::vector<uint64_t> counts, double total) {
  std::ranges::sort(counts, std::greater());
  double sum = 0;
  for (const uint64_t count : counts) {
    sum += static_cast<double>(count);
    if (sum >= kHotShare * total) return count;
  }
  return 0;
}

// A program that counts holds the path of the list.
Paths programs_in(const fs::path& mappings) {
  const std::string text = read_file(mappings).value_or("");
  Paths paths;
  for (const std::string_view line : words(text, '\n')) {
    const auto fields = words(line);
    if (fields.size() > 5 && fields[1].contains('x')) {
      paths.emplace(line.substr(fields[5].data() - line.data()));
    }
  }
  std::erase_if(paths, [&](const fs::path& path) {
    return !read_file(path).value_or("").contains(mappings.string());
  });
  return paths;
}

}  // namespace

Result<Profiling> profile_workload(Build& build, const Workload& workload,
                                   std::span<const Record> records) {
  const Build::Outcome built = HONE_TRY(build.replay({.counting = true, .checked = false}));
  if (!built.fault.empty()) {
    return failure("with counters, which need Linux and its C library, {}", built.fault);
  }
  std::vector<Unit> units = HONE_TRY(make_counters(build.session(), built.records));
  const Run run = HONE_TRY(workload.run(nullptr, 10 + (kSlowdown * workload.seconds())));
  Profiling result{
      .hot_units = {},
      .hottest = {},
      .programs = programs_in(build.session() / kMappings),
      .output_differed = run.fault == kOtherOutput &&
                         std::ranges::count(records, Floats::Loose, &Record::floats) > 0};
  if (result.programs.empty()) {
    return bad_input(
        "the --run command does not use the built program: no code that Hone compiled ran\n"
        "Check that it names the build's own output, and not an installed or older copy.");
  }
  if (!run.fault.empty() && !result.output_differed) {
    return bad_input(
        "the --run command's output varies: with a build that counts branches, it {}\n"
        "It may depend on the time, or the program may have undefined behaviour, which "
        "-fsanitize=address,undefined can find.",
        run.fault);
  }
  std::vector<uint64_t> counts;
  double total = 0;
  for (Unit& unit : units) {
    HONE_CHECK(read_counts(unit, counts));
    total += unit.work;
  }
  share_mergeable(units);
  const uint64_t hot = least_hot(std::move(counts), total);
  std::ranges::stable_sort(units, std::greater(), &Unit::work);
  for (Unit& unit : units) {
    if (unit.work <= kLeastUnitShare * total) break;
    unit.profile.hot = hot;
    result.hot_units.try_emplace(unit.input, std::move(unit.profile));
    if (result.hottest.size() < kSearchedUnits) result.hottest.insert(unit.input);
  }
  return result;
}

}  // namespace hone
