// Each lane holds an assignment. A move takes a claim that is not as wanted, and works back through
// one operand after another to a value for a variable that may set it right.
#include <algorithm>
#include <optional>

#include "term/problem.h"

namespace hone::term {
namespace {

constexpr size_t kWalks = 8;
// Rounds in a row that may pass without a find.
constexpr int kPatience = 400;
constexpr int kPatienceAfterFind = 6;
constexpr size_t kNodesInUnit = 100;

class Walk {
 public:
  explicit Walk(const Problem& problem)
      : problem_(problem), nodes_(problem.nodes), values_(nodes_.size()), open_(problem.doubted) {
    for (Term term = 0; term < nodes_.size(); ++term) {
      const Node& node = nodes_[term];
      if (node.op == Op::Constant) values_[term].fill(node.value);
      if (node.op != Op::Variable) continue;
      for (lane_ = 0; lane_ < kWalks; ++lane_) {
        const uint64_t usual = node.width == 1 ? 1 : below(2 + (4 * lane_));
        assign(term, below(kWalks + 4) < lane_ ? corner(node.width) : usual);
      }
    }
  }

  Answer run() {
    Answer answer;
    for (int rounds = kPatience; rounds-- > 0;) {
      evaluate_all();
      answer.work += 1 + (nodes_.size() / kNodesInUnit);
      for (lane_ = 0; lane_ < kWalks; ++lane_) {
        if (!step()) continue;
        answer.verdict = Verdict::Possible;
        rounds = open_.empty() ? 0 : kPatienceAfterFind;
      }
    }
    std::ranges::sort(open_);
    for (const Term claim : problem_.doubted)
      answer.refuted.push_back(!std::ranges::binary_search(open_, claim));
    return answer;
  }

 private:
  uint64_t next() {
    state_ = (state_ * 6364136223846793005U) + 1442695040888963407U;
    return state_ ^ (state_ >> 32);
  }
  uint64_t below(uint64_t bound) { return ((next() >> 32) * bound) >> 32; }
  uint64_t at(Term term) const { return values_[term][lane_]; }

  uint64_t corner(unsigned width) {
    const uint64_t bases[] = {0, 0, sign_bit(width), next() >> below(kMaxWidth)};
    return (bases[below(4)] + below(5) - 2) & ones(width);
  }

  void evaluate_all() {
    for (Term term = 0; term < nodes_.size(); ++term) {
      const Node& node = nodes_[term];
      if (node.count == 0) continue;
      const auto& [first, second, third] = node.slots;
      evaluate(node, nodes_[first].width,
               {values_[first].data(), values_[second].data(), values_[third].data()},
               values_[term]);
    }
  }

  // True if the lane held a solution that is news.
  bool step() {
    std::optional<Term> broken;
    uint64_t count = 0;
    for (const Term claim : problem_.required) {
      if (at(claim) == 0 && below(++count) == 0) broken = claim;
    }
    if (broken) {
      want(*broken, 1);
      return false;
    }
    const size_t refuted = std::erase_if(open_, [&](Term claim) { return at(claim) == 0; });
    if (!open_.empty()) want(open_[below(open_.size())], 0);
    return refuted != 0 || problem_.doubted.empty();
  }

  // A value that the variable cannot have becomes the nearest that it can.
  void assign(Term variable, uint64_t value) {
    const Node& node = nodes_[variable];
    const uint64_t mask = ones(node.width);
    uint64_t offset = (value - node.value) & mask;
    if (offset > node.span) offset = offset - node.span < mask - offset ? node.span : 0;
    values_[variable][lane_] = (node.value + offset) & mask;
  }

  void want(Term term, uint64_t value) {
    while (nodes_[term].count != 0) {
      const Node& node = nodes_[term];
      const auto [operand, wanted] =
          node.op == Op::Choose ? through_choice(node, value) : through_operation(node, value);
      term = operand;
      value = wanted;
    }
    if (nodes_[term].op == Op::Variable) assign(term, value);
  }

  std::pair<Term, uint64_t> through_choice(const Node& node, uint64_t value) {
    const uint64_t holds = at(node.slots[0]);
    const Term arm = node.slots[2 - holds];
    if (nodes_[arm].op == Op::Constant || below(4) == 0) return {node.slots[0], holds ^ 1};
    return {arm, value};
  }

  std::pair<Term, uint64_t> through_operation(const Node& node, uint64_t value) {
    const unsigned width = nodes_[node.slots[0]].width;
    size_t side = below(node.count);
    for (size_t tries = 0; tries < node.count; ++tries, side = node.count - 1 - side) {
      const Term operand = node.slots[side];
      if (nodes_[operand].op == Op::Constant) continue;
      const uint64_t wanted = invert(node, side, value) & ones(width);
      if (wanted != at(operand)) return {operand, wanted};
    }
    if (nodes_[node.slots[side]].op == Op::Constant) side = node.count - 1 - side;
    return {node.slots[side], corner(width)};
  }

  // A value that lies above or below `other`, mostly just so.
  uint64_t beside(uint64_t other, bool above, bool strictly, uint64_t largest) {
    const uint64_t room = above ? largest - other : other;
    uint64_t distance = strictly ? 1 : 0;
    if (below(2) == 0) distance += below(4) == 0 ? room : next() >> (56 + below(8));
    distance = std::min(distance, room);
    return above ? other + distance : other - distance;
  }

  // A result just within the type's range, or just beyond it.
  uint64_t invert_overflow(const Node& node, size_t side, bool holds) {
    const unsigned width = nodes_[node.slots[0]].width;
    if (below(3) == 0) return holds ? corner(width) : below(4);
    const uint64_t other = at(node.slots[1 - side]);
    const bool is_signed = node.op >= Op::AddOverflows;
    const uint64_t largest = ones(width) >> (is_signed ? 1 : 0);
    const uint64_t beyond = holds ? 1 : 0;
    if (node.op == Op::MulWraps || node.op == Op::MulOverflows)
      return other == 0 || other > largest ? 2 * beyond : (largest / other) + beyond;
    const bool falls = is_signed && (other > largest) != (node.op == Op::SubOverflows && side == 0);
    const uint64_t result = falls ? largest + 1 - beyond : largest + beyond;
    if (node.op != Op::SubOverflows) return result - other;
    return side == 0 ? result + other : other - result;
  }

  uint64_t invert_comparison(const Node& node, size_t side, bool holds) {
    const unsigned width = nodes_[node.slots[0]].width;
    const uint64_t other = at(node.slots[1 - side]);
    if (node.op == Op::Equal) return holds ? other : other + (below(2) == 0 ? 1 : corner(width));
    if (node.op > Op::Less) return invert_overflow(node, side, holds);
    const uint64_t bias = node.op == Op::Less ? sign_bit(width) : 0;
    return beside(other ^ bias, holds == (side == 1), holds, ones(width)) ^ bias;
  }

  uint64_t invert(const Node& node, size_t side, uint64_t value) {
    if (node.op >= Op::Equal) return invert_comparison(node, side, value != 0);
    const uint64_t own = at(node.slots[side]);
    const uint64_t other = at(node.slots[node.count - 1 - side]);
    if (side == 1 && node.op >= Op::UDiv && node.op <= Op::AShr)
      return node.op == Op::URem ? value + 1 : below(node.width);
    // clang-format off
    switch (node.op) {
      case Op::ZExt: return std::min(value, ones(nodes_[node.slots[0]].width));
      case Op::Trunc: return (own & ~ones(node.width)) | value;
      case Op::Add: return value - other;
      case Op::Sub: return side == 0 ? value + other : other - value;
      case Op::Mul: return other == 0 ? own : (value / other) + (value % other == 0 ? 0 : below(2));
      case Op::UDiv: return value * other;
      case Op::URem: return other == 0 ? value : own - (own % other) + value;
      case Op::Shl: return (value >> (other % kMaxWidth)) + (value % 2);
      case Op::LShr:
      case Op::AShr: return value << (other % kMaxWidth);
      case Op::And: return value | (own & ~other);
      case Op::Or: return value & (own | ~other);
      case Op::Xor: return value ^ other;
      default: return value;
    }
    // clang-format on
  }

  const Problem& problem_;
  const std::vector<Node>& nodes_;
  std::vector<std::array<uint64_t, kWalks>> values_;
  std::vector<Term> open_;  // Doubted, and not yet refuted.
  size_t lane_ = 0;
  uint64_t state_ = 1;
};

}  // namespace

Answer find_witness(const Problem& problem) { return Walk(problem).run(); }

}  // namespace hone::term
