#include "compile/machine/repeats.h"

#include <algorithm>
#include <numeric>
#include <queue>

namespace hone {
namespace {

// Bounds the work on long stretches of one instruction. A longer repeat is taken in pieces.
constexpr uint32_t kMaxLength = 64;

bool ends_run(const Token& token) { return token.role == Role::Call || token.role == Role::Exit; }

int saving(std::span<const Token> tokens, const Repeat& repeat, const OutliningCosts& costs) {
  if (repeat.starts.size() < 2) return 0;
  const auto run = tokens.subspan(repeat.starts[0], repeat.length);
  const bool called = run.back().role != Role::Exit;
  int bytes = 0;
  int overhead = costs.function + (ends_run(run.back()) ? 0 : costs.ret);
  for (const Token& token : run) {
    if (called && token.role == Role::Unwinds) return 0;
    bytes += token.bytes;
    if (called) overhead += token.growth + (&token == &run.back() ? 0 : token.nesting.value_or(0));
  }
  return (static_cast<int>(repeat.starts.size()) * (bytes - costs.call)) - bytes - overhead;
}

// Every run that occurs twice and would save something, found by extending shorter ones.
std::vector<Repeat> all_repeats(std::span<const Token> tokens, const OutliningCosts& costs) {
  std::vector<Repeat> found;
  std::vector<Repeat> pending = {{.length = 0, .starts = std::vector<uint32_t>(tokens.size())}};
  std::iota(pending[0].starts.begin(), pending[0].starts.end(), 0);
  while (!pending.empty()) {
    Repeat shorter = std::move(pending.back());
    pending.pop_back();
    const auto next = [&](uint32_t start) { return tokens[start + shorter.length]; };
    const auto text = [&](uint32_t start) { return next(start).text; };
    std::erase_if(shorter.starts,
                  [&](uint32_t start) { return next(start).role == Role::Barrier; });
    std::ranges::stable_sort(shorter.starts, {}, text);
    for (std::span rest = shorter.starts; !rest.empty();) {
      const std::span alike = std::ranges::equal_range(rest, text(rest[0]), {}, text);
      rest = rest.subspan(alike.size());
      if (alike.size() < 2) continue;
      Repeat repeat{.length = shorter.length + 1, .starts = {alike.begin(), alike.end()}};
      if (saving(tokens, repeat, costs) > 0) found.push_back(repeat);
      std::erase_if(repeat.starts,
                    [&](uint32_t start) { return ends_run(next(start)) && !next(start).nesting; });
      if (repeat.starts.size() > 1 && repeat.length < kMaxLength)
        pending.push_back(std::move(repeat));
    }
  }
  return found;
}

void drop_overlaps(Repeat& repeat, std::span<const char> taken) {
  std::vector<uint32_t> free;
  for (const uint32_t start : repeat.starts) {
    if (!free.empty() && start < free.back() + repeat.length) continue;
    if (std::ranges::count(taken.subspan(start, repeat.length), 1) == 0) free.push_back(start);
  }
  repeat.starts = std::move(free);
}

}  // namespace

// Greedy. A saving only falls as others are taken, so it is worked out again when its turn comes.
std::vector<Repeat> choose_repeats(std::span<const Token> tokens, const OutliningCosts& costs) {
  std::vector<Repeat> repeats = all_repeats(tokens, costs);
  std::priority_queue<std::pair<int, size_t>> queue;
  for (size_t index = 0; index < repeats.size(); ++index) {
    queue.emplace(saving(tokens, repeats[index], costs), index);
  }
  std::vector<Repeat> chosen;
  std::vector<char> taken(tokens.size());
  while (!queue.empty()) {
    const auto [promised, index] = queue.top();
    queue.pop();
    Repeat& repeat = repeats[index];
    drop_overlaps(repeat, taken);
    if (const int now = saving(tokens, repeat, costs); now < promised) {
      if (now > 0) queue.emplace(now, index);
      continue;
    }
    for (const uint32_t start : repeat.starts) std::fill_n(&taken[start], repeat.length, 1);
    chosen.push_back(std::move(repeat));
  }
  return chosen;
}

}  // namespace hone
