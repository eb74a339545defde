#include "prune/names.h"

#include "term/term.h"

namespace hone::prune {

using namespace llvm;

namespace {

constexpr int kMaxPartsLearnt = 16;
constexpr int kMaxOperandDepth = 3;

bool is_computed(const Node& node) { return node.kind >= Kind::Select; }

ArrayRef<Id> inputs_of(const Node& node) {
  return ArrayRef(node.operands).drop_back(node.kind == Kind::Overflows ? 1 : 0);
}

}  // namespace

void Names::enter(Id block) {
  form_.blocks[block].first_node = form_.blocks[block].end_node = form_.nodes.size();
  block_ = block;
  for (; !scopes_.empty() && !form_.dominates(scopes_.back().first, block); scopes_.pop_back())
    forget_since(scopes_.back().second);
  scopes_.emplace_back(block, earlier_names_.size());
}

void Names::rename(Id root, Id name) {
  current_[root] = name;
  auto& history = form_.history_[root];
  if (!history.empty() && history.back().first == block_) history.pop_back();
  history.emplace_back(block_, name);
}

void Names::forget_since(size_t mark) {
  for (; earlier_names_.size() > mark; earlier_names_.pop_back())
    rename(earlier_names_.back().first, earlier_names_.back().second);
}

Id Names::add(Node node) {
  const Id id = form_.nodes.size();
  node.root = id;
  node.block = block_;
  form_.nodes.push_back(std::move(node));
  form_.blocks[block_].end_node = id + 1;
  current_.push_back(id);
  uses_.push_back(0);
  return id;
}

Id Names::add_name(Node node, Id of) {
  const Id root = form_[of].root;
  node.origin = nullptr;
  const Id name = add(std::move(node));
  form_.nodes[name].root = root;
  if (form_[root].kind != Kind::Constant) {
    earlier_names_.emplace_back(root, current_[root]);
    rename(root, name);
  }
  return name;
}

Id Names::constant(unsigned width, uint64_t value) {
  value &= term::ones(width);
  const auto [place, is_new] = constants_.try_emplace({width, value}, form_.nodes.size());
  if (is_new) {
    add({.kind = Kind::Constant, .width = static_cast<uint8_t>(width), .value = value});
    form_.nodes.back().block = 0;
  }
  return place->second;
}

Id Names::given(const Values& values) {
  form_.givens.push_back(values.empty() ? Values::all(values.width()) : values);
  return add({.kind = Kind::Given,
              .width = static_cast<uint8_t>(values.width()),
              .value = form_.givens.size() - 1});
}

Id Names::binary(Operation operation, Id left, Id right) {
  return add({Kind::Binary,
              form_[left].width,
              static_cast<uint8_t>(operation.opcode),
              static_cast<uint8_t>(operation.flags),
              {left, right}});
}

Id Names::compare(Predicate predicate, Id left, Id right) {
  return add({Kind::Compare, 1, static_cast<uint8_t>(predicate), 0, {left, right}});
}

Id Names::select(Id condition, Id if_true, Id if_false) {
  return add(selection(condition, if_true, if_false, kRefreshDepth));
}

Node Names::selection(Id condition, Id if_true, Id if_false, int depth) {
  Node node = {Kind::Select, form_[if_true].width, 0, 0, {condition, if_true, if_false}};
  for (const bool holds : {true, false}) {
    Id& arm = node.operands[holds ? 1 : 2];
    if (form_[arm].kind == Kind::Constant) continue;
    const size_t mark = earlier_names_.size();
    int budget = kMaxPartsLearnt;
    learn_of_parts(condition, holds, budget);
    arm = refresh(arm, depth - 1);
    forget_since(mark);
  }
  return node;
}

bool Names::is_stale(Id node, int depth) const {
  const Node& root = form_.root(node);
  return depth > 0 && is_computed(root) && any_of(inputs_of(root), [&](Id operand) {
           return current(operand) > current(node) || is_stale(operand, depth - 1);
         });
}

Id Names::refresh(Id node, int depth) {
  const Id known = current(node);
  if (!is_stale(node, depth)) return known;
  Node copy = form_.root(node);
  if (copy.kind == Kind::Select) {
    copy =
        selection(refresh(copy.operands[0], depth - 1), copy.operands[1], copy.operands[2], depth);
  } else {
    for (size_t at = 0; at < inputs_of(copy).size(); ++at)
      copy.operands[at] = refresh(copy.operands[at], depth - 1);
  }
  const Id fresh = add_name(std::move(copy), node);
  return is_computed(form_[known]) ? fresh : pi(fresh, CmpInst::ICMP_EQ, known);
}

Id Names::pi(Id source, Predicate predicate, Id bound) {
  return add_name(
      {Kind::Pi, form_[source].width, static_cast<uint8_t>(predicate), 0, {source, bound}}, source);
}

// Either it is used again, or something can be learnt of its operands.
bool Names::is_worth_naming(Id node) const {
  const Node& root = form_.root(node);
  if (root.kind == Kind::Constant) return false;
  return uses_[root.root] > 1 || root.kind == Kind::Binary || root.kind == Kind::Cast;
}

Id Names::learn(Id condition, bool holds) {
  const Id fact = pi(condition, CmpInst::ICMP_EQ, constant(1, holds ? 1 : 0));
  int budget = kMaxPartsLearnt;
  learn_of_parts(condition, holds, budget);
  return fact;
}

void Names::learn_of_parts(Id condition, bool holds, int& budget) {
  if (--budget < 0) return;
  const Node node = form_.root(condition);
  const auto is_constant = [&](size_t at, bool value) {
    const Node& operand = form_[node.operands[at]];
    return operand.kind == Kind::Constant && (operand.value != 0) == value;
  };
  const auto descend = [&](size_t at, bool value) {
    const Id part = node.operands[at];
    if (uses_[form_[part].root] > 1)
      pi(current(part), CmpInst::ICMP_EQ, constant(1, value ? 1 : 0));
    learn_of_parts(part, value, budget);
  };
  if (node.is(holds ? Instruction::And : Instruction::Or)) {
    descend(0, holds);
    descend(1, holds);
  } else if (node.kind == Kind::Select && is_constant(holds ? 2 : 1, !holds)) {
    descend(0, holds);
    descend(holds ? 1 : 2, holds);
  } else if (node.is(Instruction::Xor) && is_constant(1, true)) {
    descend(0, !holds);
  } else {
    learn_of_test(node, holds);
  }
}

void Names::learn_of_test(const Node& node, bool holds) {
  if (node.kind == Kind::Compare) {
    const Predicate predicate =
        holds ? node.predicate() : CmpInst::getInversePredicate(node.predicate());
    learn_comparison(predicate, node.operands[0], node.operands[1]);
    if (node.flags == kSameSign && ICmpInst::isRelational(predicate))
      learn_comparison(ICmpInst::getFlippedSignednessPredicate(predicate), node.operands[0],
                       node.operands[1]);
  } else if (node.kind == Kind::Overflows && !holds) {
    const Id exact = binary(node.operation(), current(node.operands[0]), current(node.operands[1]));
    pi(current(node.operands[2]), CmpInst::ICMP_EQ, exact);
    learn_of_operands(exact, exact, 1);
  } else if (node.kind == Kind::Cast) {
    learn_of_operands(constant(1, holds ? 1 : 0), node.root, kMaxOperandDepth);
  }
}

void Names::learn_comparison(Predicate predicate, Id left, Id right) {
  left = current(left);
  right = current(right);
  if (is_worth_naming(left))
    learn_of_operands(pi(left, predicate, right), form_[left].root, kMaxOperandDepth);
  if (is_worth_naming(right)) {
    learn_of_operands(pi(current(right), CmpInst::getSwappedPredicate(predicate), left),
                      form_[right].root, kMaxOperandDepth);
  }
}

void Names::learn_of_operands(Id result, Id operation, int depth) {
  const Node node = form_[operation];
  if (depth == 0 || (node.kind != Kind::Binary && node.kind != Kind::Cast)) return;
  for (size_t at = 0; at < node.operands.size(); ++at) {
    const Id operand = current(node.operands[at]);
    if (!is_worth_naming(operand)) continue;
    const Id other = current(node.operands[node.operands.size() - 1 - at]);
    const Id part = add_name(
        {Kind::Part, form_[operand].width, node.code, node.flags, {operand, result, other}, at},
        operand);
    learn_of_operands(part, form_[operand].root, depth - 1);
  }
}

}  // namespace hone::prune
