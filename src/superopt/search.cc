#include "superopt/search.h"

#include <cmath>
#include <ctime>
#include <ranges>

#include "support/interrupt.h"
#include "support/parallel.h"

namespace hone::superopt {
namespace {

constexpr size_t kMaxElite = 24;
constexpr size_t kJobsInRound = 8;
constexpr size_t kProofsPerJob = 3;
constexpr unsigned kTriesOfUnprovable = 2;
constexpr size_t kJobsPerPolish = 8;
constexpr size_t kCarefulJobs = 4;
constexpr size_t kLeastWindow = 2;

double cpu_seconds() {
  timespec now = {};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return static_cast<double>(now.tv_sec) + (static_cast<double>(now.tv_nsec) / 1e9);
}

// Equal for programs that differ only in operands and in order.
Hash likeness(const Program& program) {
  Hash hash = 0;
  for (const Code& code : program) hash += combine(0, code.opcode->index);
  return hash;
}

// What the jobs have found. Each job works on a copy.
struct Knowledge {
  Tests tests;
  std::vector<Candidate> elite = {};  // They pass the tests. The best is first.
  std::vector<Proved> proved = {};
  float bar;
  std::map<Hash, unsigned> unprovable = {};
};

struct Report {
  std::optional<Candidate> best;
  std::optional<Proved> proved;
  std::vector<Test> counterexamples;
  std::vector<Hash> unprovable;
  Tally tally;
};

class Search {
 public:
  Search(const Suite& suite, const Frame& frame, const std::vector<Program>& starts,
         const Price& bar, const Limits& limits)
      : suite_(suite),
        frame_(frame),
        starts_(starts),
        limits_(limits),
        space_(suite, starts, limits.goal),
        known_{.tests = suite.tests, .bar = bar.rank(limits.goal)} {}

  std::vector<Proved> run(std::span<Workspace> workspaces, Tally& tally) {
    if (limits_.trials) {
      run_in_rounds(workspaces, *limits_.trials);
    } else {
      on_each(workspaces, [&](Workspace& workspace) { run_freely(workspace); });
    }
    tally.add(tally_);
    return std::move(known_.proved);
  }

 private:
  static void on_each(std::span<Workspace> workspaces,
                      const std::function<void(Workspace&)>& work) {
    if (workspaces.size() == 1) {
      work(workspaces[0]);
    } else {
      in_parallel(workspaces.size(), workspaces.size(),
                  [&](size_t index) { work(workspaces[index]); });
    }
  }

  bool must_stop() const { return interrupted() || Clock::now() >= limits_.deadline; }
  bool is_done() const {
    return must_stop() || (!known_.proved.empty() &&
                           known_.proved.back().price.instructions == frame_.opening.size());
  }

  void run_freely(Workspace& workspace) {
    for (std::unique_lock lock(mutex_); !is_done();) {
      const Knowledge known = known_;
      const uint64_t number = jobs_++;
      lock.unlock();
      const Report report = work(known, number, UINT64_MAX, workspace);
      lock.lock();
      merge(report, workspace);
    }
  }

  // A job that evaluates nothing still counts, or the search might never end.
  void run_in_rounds(std::span<Workspace> workspaces, uint64_t trials) {
    for (uint64_t spent = 0; spent < trials && !is_done();) {
      const size_t count = std::clamp<uint64_t>(trials >> 16, 1, kJobsInRound);
      const uint64_t share =
          std::min(std::max(trials / 32, uint64_t{1} << 12), (trials - spent + count - 1) / count);
      std::vector<Report> reports(std::min<uint64_t>(count, (trials - spent) / share));
      std::atomic<size_t> next = 0;
      on_each(workspaces, [&](Workspace& workspace) {
        for (size_t at = next++; at < reports.size(); at = next++)
          reports[at] = work(known_, jobs_ + at, share, workspace);
      });
      jobs_ += reports.size();
      for (const Report& report : reports) {
        merge(report, workspaces[0]);
        spent += std::max(report.tally.counts.evaluated, (share + 3) / 4);
      }
    }
  }

  Job choose_job(const Knowledge& known, uint64_t number) const {
    Dice dice(combine(limits_.seed, number));
    const auto between = [&](double low, double high) {
      return static_cast<float>(low *
                                std::pow(high / low, static_cast<double>(dice.below(1024)) / 1024));
    };
    Job job = {.seed = dice.next()};
    // The first jobs stay close to what is given, where most of the easy gains are.
    const bool is_careful = number < kCarefulJobs * starts_.size();
    const size_t kind = is_careful ? 0 : dice.below(100);
    if (number < starts_.size() ||
        (!starts_.empty() && (known.elite.empty() || dice.percent(10)))) {
      job.start = starts_[number % starts_.size()];
    } else if (!known.elite.empty()) {
      job.start =
          known.elite[dice.below(1 + dice.below(1 + dice.below(known.elite.size())))].program;
    }
    job.end = job.start.size();
    job.from_nothing = kind >= 55 || job.start.empty();
    if (kind >= 45 && kind < 75 && job.start.size() > kLeastWindow) {
      const size_t count = kLeastWindow + dice.below(job.start.size() - kLeastWindow);
      job.first = dice.below(job.start.size() - count + 1);
      job.end = job.first + count;
    }
    job.per_instruction = job.from_nothing ? between(3, 20) : between(1.5, 6);
    // Dropping all of a long program must not pay.
    const auto length = static_cast<float>(job.end - job.first);
    job.all_wrong = job.from_nothing ? job.per_instruction * between(25, 250)
                                     : job.per_instruction * (2 + length) * between(1.5, 10);
    job.any_wrong = job.from_nothing ? 2 : between(is_careful ? 10 : 1, 100);
    job.starts_simple = job.from_nothing && dice.percent(50);
    job.stages = job.from_nothing ? 1 + (job.starts_simple ? 1 : 0) + dice.below(3) : 1;
    job.whole_tests = dice.pick(std::array{0.0F, 0.1F, 0.3F, 0.6F});
    // Later jobs may be longer, so that short searches get many and long ones get deep ones.
    job.patience = static_cast<uint64_t>(
        between(6000, 12'000 + (250 * std::min(static_cast<double>(number), 500.0))));
    if (number % kJobsPerPolish == kJobsPerPolish - 1 && !known.elite.empty()) {
      const Program& best = known.elite[0].program;
      job = {.start = best,
             .end = best.size(),
             .all_wrong = 1,
             .any_wrong = 1e9,
             .per_instruction = 3000,
             .breaks_ties = true,
             .patience = 5000,
             .seed = job.seed};
    }
    return job;
  }

  std::optional<Proved> finished(const Program& program) const {
    Instructions code = frame_.opening;
    const assembly::Assembler& assembler = suite_.subject.repertoire->assembler;
    for (const machine::Instruction& instruction : suite_.layout.instructions(program)) {
      auto read = assembler.reread(instruction);
      if (!read) return {};
      code.push_back(std::move(*read));
    }
    code.append_range(frame_.closing);
    const auto price = price_of(assembler, code);
    return price ? std::optional(Proved(std::move(code), *price)) : std::nullopt;
  }

  // What replaces a proved replacement replaces the subject, and the two are often more alike.
  Result<std::optional<prove::Counterexample>> compare(const Knowledge& known,
                                                       const Instructions& code,
                                                       Workspace& workspace) const {
    const Subject& subject = suite_.subject;
    const machine::Listing listing = listing_of(subject, code);
    prove::Task task = {&subject.repertoire->description,
                        {{{subject.listing, subject.entry}, {&listing, 0}}},
                        subject.interface,
                        subject.repertoire->features,
                        subject.is_region};
    const auto attempt = [&] {
      return prove::compare(
          task, workspace.circuits,
          {std::min(limits_.deadline, later(Clock::now(), limits_.proof_seconds))});
    };
    if (!known.proved.empty()) {
      const machine::Listing earlier = listing_of(subject, known.proved.back().code);
      const prove::Version original = std::exchange(task.versions[0], {&earlier, 0});
      if (auto finding = attempt()) return finding;
      task.versions[0] = original;
    }
    return attempt();
  }

  // False if the candidate is not known to be right.
  bool try_proof(const Knowledge& known, const Candidate& candidate, Proved proved,
                 Workspace& workspace, Report& report) const {
    const double began = cpu_seconds();
    const auto finding = compare(known, proved.code, workspace);
    report.tally.proof_seconds += cpu_seconds() - began;
    ++report.tally.proofs;
    if (limits_.trace) {
      const char* verdict = finding && *finding ? "refuted" : "proved";
      limits_.trace(formatted(
          "{:.2f} s: {} after {:.2f} s: {}", seconds_since(began_), finding ? verdict : "undecided",
          cpu_seconds() - began,
          join(proved.code | std::views::transform([](const auto& each) { return print(each); }),
               "; ")));
    }
    if (finding && !*finding) {
      report.proved = std::move(proved);
      return true;
    }
    ++(finding ? report.tally.refuted : report.tally.undecided);
    const auto test = finding && *finding ? suite_.test_from(**finding) : std::nullopt;
    Tests alone = {.blocks = {known.tests.blocks[0]}};
    if (test) suite_.add(alone, *test);
    if (test && !Runner(suite_, alone, limits_.goal, workspace).passes(candidate.program)) {
      report.counterexamples.push_back(*test);
    } else {
      report.unprovable.push_back(likeness(candidate.program));
    }
    return false;
  }

  Report work(const Knowledge& known, uint64_t number, uint64_t most, Workspace& workspace) const {
    Report report;
    Job job = choose_job(known, number);
    job.most = most;
    Tests tests = known.tests;
    const Runner runner(suite_, tests, limits_.goal, workspace);
    const double began = cpu_seconds();
    std::vector<Candidate> found = run_chain(
        job, runner, job.from_nothing && number % 2 == 0 && wide_space_ ? *wide_space_ : space_,
        [&] { return must_stop(); }, report.tally.counts);
    report.tally.search_seconds = cpu_seconds() - began;
    for (; !found.empty() && report.tally.proofs < kProofsPerJob && !must_stop();
         found.pop_back()) {
      const Candidate& candidate = found.back();
      const auto tries = known.unprovable.find(likeness(candidate.program));
      if ((tries != known.unprovable.end() && tries->second >= kTriesOfUnprovable) ||
          !runner.passes(candidate.program))
        continue;
      auto proved = finished(candidate.program);
      if (!proved) continue;
      const size_t counterexamples = report.counterexamples.size();
      if (proved->price.rank(limits_.goal) > known.bar - kLeastGain ||
          try_proof(known, candidate, std::move(*proved), workspace, report)) {
        report.best = candidate;
        break;
      }
      if (report.counterexamples.size() > counterexamples)
        suite_.add(tests, report.counterexamples.back());
    }
    return report;
  }

  void merge(const Report& report, Workspace& workspace) {
    tally_.add(report.tally);
    for (const Hash hash : report.unprovable) ++known_.unprovable[hash];
    if (report.proved && report.proved->price.rank(limits_.goal) < known_.bar - kLeastGain) {
      known_.bar = report.proved->price.rank(limits_.goal);
      known_.proved.push_back(*report.proved);
    }
    std::vector<Candidate>& elite = known_.elite;
    if (report.best) {
      const auto like =
          std::ranges::find(elite, likeness(report.best->program),
                            [](const Candidate& each) { return likeness(each.program); });
      if (like == elite.end()) {
        elite.push_back(*report.best);
      } else if (report.best->rank <= like->rank) {
        *like = *report.best;
      }
      std::ranges::stable_sort(elite, {}, &Candidate::rank);
      if (elite.size() > kMaxElite) elite.pop_back();
    }
    if (report.counterexamples.empty()) return;
    for (const Test& test : report.counterexamples) suite_.add(known_.tests, test);
    const Runner runner(suite_, known_.tests, limits_.goal, workspace);
    std::erase_if(elite, [&](const Candidate& each) { return !runner.passes(each.program); });
  }

  const Suite& suite_;
  const Frame& frame_;
  const std::vector<Program>& starts_;
  const Limits& limits_;
  const Space space_;
  const std::optional<Space> wide_space_ = space_.with_vector_stores();
  const Clock::time_point began_ = Clock::now();
  std::mutex mutex_;
  Knowledge known_;
  Tally tally_;
  uint64_t jobs_ = 0;
};

}  // namespace

void Tally::add(const Tally& other) {
  counts.proposals += other.counts.proposals;
  counts.evaluated += other.counts.evaluated;
  search_seconds += other.search_seconds;
  proof_seconds += other.proof_seconds;
  proofs += other.proofs;
  refuted += other.refuted;
  undecided += other.undecided;
}

std::vector<Proved> search(const Suite& suite, const Frame& frame,
                           const std::vector<Program>& starts, const Price& bar,
                           const Limits& limits, std::span<Workspace> workspaces, Tally& tally) {
  return Search(suite, frame, starts, bar, limits).run(workspaces, tally);
}

}  // namespace hone::superopt
