#include "decide/trials.h"

#include <mutex>
#include <utility>

#include "support/parallel.h"
#include "term/batch.h"

namespace hone::decide {
namespace {

using term::Batch;
using term::kLanes;
using term::Op;
using term::Problem;
using term::Verdict;

constexpr int kFingerprintRounds = 128;
constexpr uint64_t kWorkInChunk = 1 << 24;

std::vector<Term> nodes_of(const Problem& problem, Op op) {
  std::vector<Term> found;
  for (Term node = 0; node < problem.nodes.size(); ++node) {
    if (problem.nodes[node].op == op) found.push_back(node);
  }
  return found;
}

class Sampler {
 public:
  explicit Sampler(const Problem& problem) : problem_(problem) {}

  void fill(Batch& batch, const std::map<Term, uint64_t>& usual) {
    for (size_t lane = 0; lane < kLanes; ++lane) {
      const uint64_t pointer = random_.next();
      const uint64_t spread = 4 << random_.below(7);
      for (size_t at = 0; at < variables_.size(); ++at) {
        const Term variable = variables_[at];
        const unsigned width = problem_.nodes[variable].width;
        uint64_t value = lane % 4 == 0 ? random_.next() : term::corner_value(random_, width);
        if (lane % 4 == 1 && !constants_.empty() && random_.chance(0.5))
          value = problem_.nodes[random_.pick(constants_)].value + random_.below(3) - 1;
        if (lane % 4 == 2 && at != 0 && random_.chance(0.5))
          value = batch[variables_[random_.below(at)]][lane] + random_.below(3) - 1;
        if (lane % 4 == 3 && width == term::kMaxWidth && random_.chance(0.9))
          value = pointer + random_.below(spread);
        if (lane % 16 > 10 && width == term::kMaxWidth) value &= ~uint64_t{0} << (4 + (lane % 2));
        batch[variable][lane] = value & term::ones(width);
      }
    }
    for (const Term variable : variables_) {
      if (const auto fixed = usual.find(problem_.origins[variable]); fixed != usual.end())
        batch[variable].fill(fixed->second);
    }
  }

 private:
  const Problem& problem_;
  std::vector<Term> variables_ = nodes_of(problem_, Op::Variable);
  std::vector<Term> constants_ = nodes_of(problem_, Op::Constant);
  Random random_{1};
};

std::optional<Assignment> solution_in(const Problem& problem, Batch& batch) {
  term::Row solves = {};
  for (const Term claim : problem.doubted) {
    for (size_t lane = 0; lane < kLanes; ++lane) solves[lane] |= batch[claim][lane] ^ 1;
  }
  for (const Term claim : problem.required) {
    for (size_t lane = 0; lane < kLanes; ++lane) solves[lane] &= batch[claim][lane];
  }
  const size_t lane = std::ranges::find(solves, 1) - solves.begin();
  if (lane == kLanes) return {};
  Assignment assignment;
  for (const Op op : {Op::Variable, Op::Memory}) {
    for (const Term node : nodes_of(problem, op))
      assignment.values[problem.origins[node]] = batch[node][lane];
  }
  return assignment;
}

// Counts through the variables' bits, as though they were one number.
std::optional<Assignment> try_between(Problem problem, uint64_t first, uint64_t end) {
  using term::Node;
  const auto add = [&](const Node& node) {
    problem.nodes.push_back(node);
    return static_cast<uint32_t>(problem.nodes.size() - 1);
  };
  const std::vector<Term> variables = nodes_of(problem, Op::Variable);
  Term fails = add({Op::Constant, 1});
  for (const Term claim : problem.doubted)
    fails = add({Op::Choose, 1, 3, {claim, fails, add({Op::Constant, 1, 0, {}, 1})}});
  for (const Term claim : problem.required) fails = add({Op::And, 1, 2, {fails, claim}});
  const Term start = add({Op::Constant, term::kMaxWidth});
  Batch batch(problem.nodes);
  std::vector<term::Step> counting;
  uint64_t low = 0;
  for (const Term variable : variables) {
    counting.push_back(
        {{Op::Extract, problem.nodes[variable].width, 1, {start}, low}, variable, term::kMaxWidth});
    low += problem.nodes[variable].width;
  }
  for (uint64_t next = first; next < end; next += kLanes) {
    for (size_t lane = 0; lane < kLanes; ++lane) batch[start][lane] = next + lane;
    term::run(counting, &batch[0]);
    batch.run();
    if (std::reduce(batch[fails].begin(), batch[fails].end(), uint64_t{0}, std::bit_or()) != 0)
      return solution_in(problem, batch);
  }
  return {};
}

}  // namespace

std::optional<Assignment> try_some(const Problem& problem, const std::map<Term, uint64_t>& usual,
                                   int rounds) {
  Batch batch(problem.nodes);
  Sampler sampler(problem);
  for (int round = 0; round < rounds; ++round) {
    sampler.fill(batch, usual);
    batch.run();
    if (auto found = solution_in(problem, batch)) return found;
  }
  return {};
}

std::vector<Fingerprint> fingerprints(const Problem& problem) {
  Batch batch(problem.nodes);
  Sampler sampler(problem);
  std::vector<Fingerprint> prints(problem.nodes.size());
  for (int round = 0; round < kFingerprintRounds; ++round) {
    sampler.fill(batch, {});
    batch.run();
    for (Term node = 0; node < prints.size(); ++node) {
      auto& [hash, only_value] = prints[node];
      if (round == 0) only_value = batch[node][0];
      hash = XXH3_64bits_withSeed(batch[node].data(), sizeof(term::Row), hash);
      if (only_value && std::cmp_not_equal(std::ranges::count(batch[node], *only_value), kLanes))
        only_value.reset();
    }
  }
  return prints;
}

std::pair<Verdict, Assignment> try_all(const Problem& problem, const Effort& effort) {
  unsigned bits = 0;
  for (const Term variable : nodes_of(problem, Op::Variable)) bits += problem.nodes[variable].width;
  const uint64_t inputs = uint64_t{1} << bits;
  const uint64_t chunk = std::clamp<uint64_t>(
      std::bit_floor(kWorkInChunk / (problem.nodes.size() + 1)), kLanes, std::max(inputs, kLanes));
  const uint64_t chunks = (inputs + chunk - 1) / chunk;
  const auto start = Clock::now();
  std::mutex mutex;
  std::pair<Verdict, Assignment> result = {Verdict::Impossible, {}};
  std::atomic<bool> is_over = false;
  in_parallel(effort.threads, chunks, [&](size_t index) {
    if (is_over) return;
    auto found = try_between(problem, index * chunk, (index + 1) * chunk);
    const double needed =
        seconds_since(start) * static_cast<double>(chunks) / static_cast<double>(index + 1);
    const bool is_late = (index >= 16 && later(start, needed * 0.7) > effort.deadline) ||
                         Clock::now() > effort.deadline;
    const std::scoped_lock lock(mutex);
    if ((found || is_late) && !is_over.exchange(true))
      result = {found ? Verdict::Possible : Verdict::Unknown, found.value_or(Assignment())};
  });
  return result;
}

}  // namespace hone::decide
