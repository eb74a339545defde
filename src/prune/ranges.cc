#include "prune/ranges.h"

#include <numeric>
#include <set>

#include "term/term.h"

namespace hone::prune {

using namespace llvm;

namespace {

// A loop's phi grows plainly at first, then to thresholds, and at last to all values.
constexpr int kPlainJoins = 1;
constexpr int kWidenings = 8;
constexpr int kNarrowings = 2;
constexpr size_t kThresholdNodes = 32;
// Past this many evaluations for each node and operand, the analysis gives up.
constexpr size_t kMaxWorkPerNode = 64;

}  // namespace

Values evaluate(const Form& form, const Node& node, function_ref<const Values&(Id)> values) {
  if (node.kind == Kind::Constant) return Values::only(node.width, node.value);
  if (node.kind == Kind::Given) return form.givens[node.value];
  const Values& first = values(node.operands[0]);
  if (node.kind == Kind::Cast) return cast(node.operation(), first, node.width);
  const Values& second = values(node.operands[1]);
  switch (node.kind) {
    case Kind::Pi:
      return satisfying(node.predicate(), first, second);
    case Kind::Part:
      return giving(node.operation(), node.value == 0, first, values(node.operands[2]), second);
    case Kind::Binary:
      return binary(node.operation(), first, second);
    case Kind::Compare:
      return compare(node.predicate(), first, second);
    case Kind::Overflows:
      return overflows(node.operation(), first, second);
    default:
      const Values chosen = first.contains(1) ? second : Values::none(node.width);
      return first.contains(0) ? chosen.join(values(node.operands[2])) : chosen;
  }
}

// Visits blocks in order, and goes round a loop until it is stable before it goes on.
class Propagation {
 public:
  Propagation(const Form& form, Ranges& ranges)
      : form_(form),
        values_(ranges.values_),
        reached_(ranges.reached_),
        stale_nodes_(form.nodes.size(), true),
        stale_blocks_(form.blocks.size()),
        first_user_(form.nodes.size() + 2) {
    for (const Node& node : form.nodes) {
      for (const Id operand : node.operands) ++first_user_[operand + 2];
    }
    std::partial_sum(first_user_.begin(), first_user_.end(), first_user_.begin());
    users_.resize(first_user_.back());
    for (Id id = 0; id < form.nodes.size(); ++id) {
      for (const Id operand : form[id].operands) users_[first_user_[operand + 1]++] = id;
    }
    work_left_ = static_cast<int64_t>(kMaxWorkPerNode * (users_.size() + form.blocks.size()));
  }

  // False if it gave up, and the values mean nothing.
  bool run() {
    stale_blocks_.set(0);
    settle();
    if (work_left_ < 0) return false;
    is_narrowing_ = true;
    for (auto& [phi, changes] : changes_) {
      if (std::exchange(changes, 0) <= kPlainJoins) continue;
      stale_nodes_.set(phi);
      stale_blocks_.set(form_[phi].block);
    }
    settle();
    return true;
  }

 private:
  void settle() {
    for (int next = stale_blocks_.find_first(); work_left_ >= 0;) {
      if (!loops_.empty() && (next < 0 || std::cmp_less(loops_.begin()->first, next))) {
        next = -loops_.begin()->second;
        loops_.erase(loops_.begin());
      }
      if (next < 0) return;
      visit(next);
      next = stale_blocks_.find_next(next);
    }
  }

  void touch(Id block, Id from) {
    if (block > from) {
      stale_blocks_.set(block);
    } else {
      loops_.emplace(std::max(from, form_.blocks[block].predecessors.back()),
                     -static_cast<int>(block));
    }
  }

  void visit(Id id) {
    stale_blocks_.reset(id);
    const Block& block = form_.blocks[id];
    bool reached = id == 0 || any_of(block.predecessors, [&](Id from) { return reached_[from]; });
    for (const Id node : form_.nodes_in(id)) {
      if (!reached) break;
      if (stale_nodes_[node]) update(node, id);
      reached = block.target == nullptr || !values_[node].empty();
    }
    --work_left_;
    if (reached == reached_[id] || reached == is_narrowing_) return;
    reached_[id] = reached;
    for (const Id next : block.successors) {
      for (const Id phi : form_.phis_in(next)) stale_nodes_.set(phi);
      touch(next, id);
    }
  }

  void update(Id id, Id block) {
    stale_nodes_.reset(id);
    const Node& node = form_[id];
    work_left_ -= static_cast<int64_t>(node.operands.size());
    Values values =
        node.kind == Kind::Phi
            ? merge(id)
            : evaluate(form_, node, [&](Id operand) -> auto& { return values_[operand]; });
    if (is_narrowing_) values = values.meet(values_[id]);
    if (values == values_[id]) return;
    values_[id] = values;
    for (const Id user :
         ArrayRef(users_).slice(first_user_[id], first_user_[id + 1] - first_user_[id])) {
      stale_nodes_.set(user);
      if (form_[user].block != block || user <= id) touch(form_[user].block, block);
    }
  }

  Values merge(Id id) {
    const Node& phi = form_[id];
    const Block& block = form_.blocks[phi.block];
    Values entering = block.is_header && !is_narrowing_ ? values_[id] : Values::none(phi.width);
    Values returning = Values::none(phi.width);
    for (const auto [from, operand] : zip(block.predecessors, phi.operands)) {
      Values& side = from < phi.block ? entering : returning;
      if (reached_[from]) side = side.join(values_[operand]);
    }
    const Values grown = entering.join(returning);
    if (!block.is_header) return grown;
    if (is_narrowing_) return ++changes_[id] > kNarrowings ? values_[id] : grown;
    if (grown == entering) return grown;
    const int changes = ++changes_[id];
    if (changes <= kPlainJoins) return grown;
    return changes > kWidenings ? Values::all(phi.width) : entering.widen(grown, thresholds(id));
  }

  // The values at which the conditions on the way round the loop change.
  SmallVector<uint64_t, 32> thresholds(Id phi) const {
    SmallVector<uint64_t, 32> found;
    SmallSetVector<Id, kThresholdNodes> seen;
    seen.insert(phi);
    for (size_t at = 0; at < std::min(seen.size(), kThresholdNodes); ++at) {
      const Node& node = form_[seen[at]];
      const bool limits =
          node.kind == Kind::Pi || node.is(Instruction::And) || node.is(Instruction::URem);
      for (const Span span : limits ? values_[node.operands[1]].spans() : ArrayRef<Span>()) {
        for (const uint64_t end : {span.first, span.first + 1, span.last - 1, span.last})
          found.push_back(end & term::ones(form_[phi].width));
      }
      for (const Id operand : ArrayRef(node.operands).take_front(kThresholdNodes)) {
        if (operand > phi) seen.insert(operand);
      }
    }
    return found;
  }

  const Form& form_;
  std::vector<Values>& values_;
  BitVector& reached_;
  BitVector stale_nodes_;
  BitVector stale_blocks_;
  std::vector<Id> first_user_;
  std::vector<Id> users_;
  std::set<std::pair<Id, int>> loops_;  // To go round again: the last block, and minus the first.
  MapVector<Id, int> changes_;
  int64_t work_left_ = 0;
  bool is_narrowing_ = false;
};

Ranges::Ranges(const Form& form) : reached_(form.blocks.size()) {
  const auto fill = [&](auto others) {
    values_.clear();
    values_.reserve(form.nodes.size());
    for (const Node& node : form.nodes)
      values_.push_back(node.kind == Kind::Constant ? Values::only(node.width, node.value)
                                                    : others(node.width));
  };
  fill(Values::none);
  if (Propagation(form, *this).run()) return;
  fill(Values::all);
  reached_.set();
}

std::optional<bool> Ranges::decide(const Test& test) const {
  if (!reaches(test.block)) return {};
  const auto is_possible = [&](unsigned outcome) {
    return test.edges[outcome] != 0 ? reaches(test.edges[outcome])
                                    : values_[test.condition].contains(outcome);
  };
  if (test.role == Test::Role::Case) return is_possible(1) ? std::nullopt : std::optional(false);
  if (is_possible(0) == is_possible(1)) return {};
  return is_possible(1);
}

}  // namespace hone::prune
