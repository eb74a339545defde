#include "term/problem.h"

#include <algorithm>
#include <bit>
#include <utility>

namespace hone::term {

Problem pose(const Pool& pool, std::span<const Term> required, std::span<const Term> doubted,
             size_t most) {
  constexpr Term kAbsent = ~Term{0};
  // Open addressing: a problem is posed too often for a table as large as the pool.
  const size_t mask = std::bit_ceil(8 * (most + required.size() + doubted.size())) - 1;
  std::vector<std::pair<Term, Term>> table(mask + 1, {kAbsent, 0});
  const auto slot = [&](Term term) -> auto& {
    size_t at = (term * 7) & mask;
    while (table[at].first != term && table[at].first != kAbsent) at = (at + 1) & mask;
    return table[at];
  };
  std::vector<Term> terms;
  const auto reach = [&](Term term) {
    if (std::exchange(slot(term).first, term) == kAbsent) terms.push_back(term);
  };
  std::ranges::for_each(required, reach);
  std::ranges::for_each(doubted, reach);
  size_t opened = 0;
  for (; opened < terms.size() && opened < most; ++opened) {
    std::ranges::for_each(pool[terms[opened]].operands(), reach);
    slot(terms[opened]).second = 1;
  }
  std::ranges::sort(terms);
  Problem problem;
  problem.nodes.reserve(terms.size());
  for (const Term term : terms) {
    Node node = pool[term];
    const bool is_open = std::exchange(slot(term).second, problem.nodes.size()) != 0;
    if (!is_open && node.count != 0)
      node = {.op = Op::Variable, .width = node.width, .span = ones(node.width)};
    for (size_t at = 0; at < node.count; ++at) node.slots[at] = slot(node.slots[at]).second;
    problem.nodes.push_back(node);
  }
  for (const Term term : required) problem.required.push_back(slot(term).second);
  for (const Term term : doubted) problem.doubted.push_back(slot(term).second);
  problem.origins = std::move(terms);
  return problem;
}

}  // namespace hone::term
