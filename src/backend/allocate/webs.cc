#include <numeric>

#include "backend/allocate/liveness.h"

namespace hone::backend {
namespace {

// The ends of spans that do not overlap, by their starts.
using Spans = std::map<uint32_t, uint32_t>;

bool overlap(const Spans& few, const Spans& many) {
  return std::ranges::any_of(few, [&](const auto& span) {
    const auto after = many.lower_bound(span.second);
    return after != many.begin() && std::prev(after)->second > span.first;
  });
}

Value root_of(std::vector<Value>& webs, Value value) {
  while (webs[value] != value) value = webs[value] = webs[webs[value]];
  return value;
}

// Each value's pieces come from the last to the first.
std::unordered_map<Value, Spans> gather(std::vector<std::pair<Value, Span>> sorted) {
  std::unordered_map<Value, Spans> all;
  std::ranges::stable_sort(sorted, {}, &std::pair<Value, Span>::first);
  for (size_t at = 0; at < sorted.size();) {
    auto [value, span] = sorted[at];
    for (++at; at < sorted.size() && sorted[at].first == value && sorted[at].second.to >= span.from;
         ++at)
      span.from = sorted[at].second.from;
    all[value].emplace(span.from, span.to);
  }
  return all;
}

}  // namespace

void join_webs(const Function& function, const Selection& code,
               std::vector<std::pair<Value, Span>> pieces, Liveness& liveness) {
  std::vector<Value>& webs = liveness.webs;
  webs.resize(code.values.size());
  std::ranges::iota(webs, 0);
  // After a second return from setjmp, slots must hold what they did at the first.
  if (function.returns_twice) return;
  std::unordered_map<Value, Spans> spans = gather(std::move(pieces));
  std::vector<const Edge*> edges;
  for (const Edge& edge : function.edges) {
    if (!edge.arguments.empty()) edges.push_back(&edge);
  }
  std::ranges::stable_sort(edges, std::greater(), &Edge::frequency);
  for (const Edge* edge : edges) {
    for (size_t at = 0; at < edge->arguments.size(); ++at) {
      const Value argument = edge->arguments[at];
      if (argument == 0 || code.is_constant(argument)) continue;
      const Value parameter = function.blocks[edge->to].parameters[at];
      Value small = root_of(webs, argument);
      Value large = root_of(webs, parameter);
      if (spans[small].size() > spans[large].size()) std::swap(small, large);
      if (small == large) continue;
      if (overlap(spans[small], spans[large])) {
        if (liveness.wishes[argument].heir == 0) liveness.wishes[argument].heir = parameter;
        continue;
      }
      spans[large].merge(spans[small]);
      webs[small] = large;
      Wishes& wishes = liveness.wishes[large];
      const Wishes& more = liveness.wishes[small];
      wishes = {wishes.uses + more.uses, wishes.calls + more.calls, wishes.avoided | more.avoided,
                wishes.heir, std::min(wishes.reg, more.reg)};
      Span& span = liveness.spans[large];
      span = {std::min(span.from, liveness.spans[small].from),
              std::max(span.to, liveness.spans[small].to)};
    }
  }
  for (Value value = 0; value < webs.size(); ++value) webs[value] = root_of(webs, value);
}

}  // namespace hone::backend
