#include "backend/matcher.h"

#include "support/hash.h"

namespace hone::backend {
namespace {

// Code models leave this much room beyond a symbol.
constexpr int64_t kMaxSymbolOffset = 1 << 24;
constexpr size_t kMaxOperands = 10;

size_t key_of(Op op, Type type) {
  return (std::to_underlying(op) * kTypeNames.size()) + std::to_underlying(type);
}

}  // namespace

Matcher::Matcher(const Rules& rules, const Order& order)
    : rules_(rules), by_root_(rules.op_names.size() * kTypeNames.size()) {
  for (const Index number : order) {
    const Form& rule = rules.all[number];
    const Type type = rule.result < 0 ? Type::None : rule.operands[rule.result].type;
    const std::vector<bool> roots = rules.roots(rule);
    for (size_t op = 0; op < roots.size(); ++op) {
      if (roots[op]) by_root_[key_of(static_cast<Op>(op), type)].push_back(&rule);
    }
  }
  probe_.blocks.resize(1);
}

// A load may not pass an effect, or be done twice. Other work is repeated only where an address or
// a branch gets it for nothing, and is never moved into a loop.
bool Matcher::may_substitute(const Transfer& transfer, Context& context) const {
  if (transfer.floats()) return true;
  if (transfer.is_effect) return false;
  const Function& function = *function_;
  const Transfer& root = function[root_];
  if (transfer.uses == 1 && transfer.block == root.block && !context.is_shared)
    return transfer.op != Op::Load || transfer.epoch == root.epoch;
  const bool was_shared = std::exchange(context.is_shared, true);
  if (transfer.type == Type::Truth) return true;
  if (transfer.op == Op::Load) return false;
  if (context.is_in_address && transfer.op == Op::Add && function.known(transfer.operands[1]))
    return !transfer.is_passed && function[transfer.operands[0]].op != Op::Symbol;
  if (function.blocks[transfer.block].loop != function.blocks[root.block].loop) return false;
  return (transfer.uses == 1 && was_shared) || (context.is_in_address && transfer.is_address);
}

bool Matcher::bind_constant(const machine::Type& type, Bound& bound) const {
  const Function& function = *function_;
  const Transfer& transfer = function[bound.ref];
  if (width_of(transfer.type) != type.width || !is_integer(transfer.type)) return false;
  if (transfer.op == Op::Constant) {
    bound.constant = {static_cast<uint64_t>(transfer.value)};
    return fits(type, transfer.value);
  }
  if (!type.may_be_symbol) return false;
  const bool has_offset = transfer.op == Op::Add && type.may_have_offset;
  const Transfer& symbol = has_offset ? function[transfer.operands[0]] : transfer;
  const int64_t offset =
      has_offset ? function.known(transfer.operands[1]).value_or(kMaxSymbolOffset) : 0;
  bound.constant = {static_cast<uint64_t>(offset), static_cast<uint32_t>(symbol.value)};
  return symbol.op == Op::Symbol && offset < kMaxSymbolOffset && offset > -kMaxSymbolOffset;
}

bool Matcher::bind(const Operand& operand, size_t slot, Ref ref, Context context) {
  const Transfer& transfer = (*function_)[ref];
  bound_[slot].ref = ref;
  if (operand.kind == Operand::Kind::Register) {
    return transfer.type == operand.type && ref != root_ &&
           (has_registers_ || !transfer.floats()) &&
           (!operand.is_once ||
            (transfer.uses == 1 && transfer.block == (*function_)[root_].block));
  }
  if (operand.kind == Operand::Kind::Frame) return transfer.op == Op::Frame;
  if (operand.kind == Operand::Kind::Constant) return bind_constant(*operand.integer, bound_[slot]);
  const size_t first = top_;
  const size_t substituted = match_.substituted.size();
  for (const uint16_t choice : operand.mode->by_op[std::to_underlying(transfer.op)]) {
    if (unify(operand.mode->alternatives[choice], first, ref, context)) {
      bound_[slot].choice = choice;
      bound_[slot].first = first;
      return true;
    }
    match_.substituted.resize(substituted);
  }
  top_ = first;
  return false;
}

bool Matcher::unify_operation(const Pattern& pattern, const Form& form, size_t first, Ref ref,
                              Context context) {
  const Transfer& transfer = (*function_)[ref];
  if (transfer.op != pattern.op || transfer.size != pattern.size) return false;
  if (ref != root_) {
    if (!may_substitute(transfer, context)) return false;
    match_.substituted.push_back(ref);
  }
  const auto unifies = [&](const std::array<Ref, 3>& operands) {
    for (size_t at = 0; at < pattern.parts.size(); ++at) {
      Context inner = context;
      if (pattern.op == Op::Load || pattern.op == Op::Store) inner.is_in_address = at == 0;
      if (operands[at] == 0 || !unify(pattern.parts[at], form, first, operands[at], inner))
        return false;
    }
    return true;
  };
  const size_t substituted = match_.substituted.size();
  if (unifies(transfer.operands)) return true;
  match_.substituted.resize(substituted);
  return commutes(pattern.op) && unifies({transfer.operands[1], transfer.operands[0]});
}

bool Matcher::unify(const Pattern& pattern, const Form& form, size_t first, Ref ref,
                    Context context) {
  if (pattern.kind == Pattern::Kind::Operation)
    return unify_operation(pattern, form, first, ref, context);
  if (pattern.kind == Pattern::Kind::Operand)
    return bind(form.operands[pattern.number], first + pattern.number, ref, context);
  if (pattern.kind == Pattern::Kind::Repeat) return bound_[first + pattern.number].ref == ref;
  const Transfer& transfer = (*function_)[ref];
  return transfer.op == Op::Constant &&
         ((transfer.value ^ pattern.number) &
          term::ones(std::min(width_of(transfer.type), term::kMaxWidth))) == 0;
}

bool Matcher::unify(const Form& form, size_t first, Ref ref, Context context) {
  top_ = first + form.operands.size();
  if (bound_.size() < top_) bound_.resize(2 * top_);
  if (!unify(form.pattern, form, first, ref, context)) return false;
  std::array<int64_t, kMaxOperands> values = {};
  for (size_t at = 0; at < form.operands.size(); ++at)
    values[at] = static_cast<int64_t>(bound_[first + at].constant.value);
  if (form.condition && (*form.condition)(values) == 0) return false;
  for (size_t at = 0; at < form.operands.size(); ++at) {
    if (const auto& formula = form.operands[at].formula)
      bound_[first + at].constant = {static_cast<uint64_t>((*formula)(values))};
  }
  return true;
}

void Matcher::collect(const Form& form, size_t first) {
  for (size_t at = 0; at < form.operands.size(); ++at) {
    const Operand& operand = form.operands[at];
    const Bound& bound = bound_[first + at];
    if (operand.mode != nullptr) {
      if (!operand.is_read)
        machine::reject(form.meaning.at, "the meaning leaves out '{}'", operand.name);
      choices_.push_back(bound.choice);
      collect(operand.mode->alternatives[bound.choice], bound.first);
    } else {
      match_.refs.push_back(operand.is_read ? bound.ref : 0);
      match_.constants.push_back(bound.constant);
    }
  }
}

const Variant& Matcher::variant_of(const Form& rule) {
  const Variant*& variant = variants_[XXH3_64bits_withSeed(
      choices_.data(), sizeof(uint16_t) * choices_.size(), rule.number)];
  if (variant == nullptr) variant = &rules_.variant(rule, choices_);
  return *variant;
}

const Match* Matcher::match(const Function& function, Ref root) {
  function_ = &function;
  root_ = root;
  const Transfer& transfer = function[root];
  for (const Form* rule : by_root_[key_of(transfer.op, transfer.type)]) {
    match_.substituted.clear();
    if (!unify(*rule, 0, root, {.is_in_address = transfer.is_address})) continue;
    choices_.clear();
    match_.refs.clear();
    match_.constants.clear();
    collect(*rule, 0);
    match_.variant = &variant_of(*rule);
    if ((match_.variant->features & ~function.features) == 0) return &match_;
  }
  return nullptr;
}

const Match* Matcher::match(uint64_t features, Transfer root, std::span<const Transfer> operands) {
  probe_.features = features;
  probe_.transfers.resize(1);
  for (size_t at = 0; at < operands.size(); ++at) {
    Transfer operand = operands[at];
    if (operand.type == Type::Truth) {
      const Ref compared =
          probe_.add({.op = Op::Parameter, .type = static_cast<Type>(operand.value), .block = 0});
      const Transfer other = probe_[compared];
      operand.operands = {compared, probe_.add(other)};
    }
    root.operands[at] = probe_.add(operand);
  }
  root.block = 0;
  return match(probe_, probe_.add(root));
}

const Match* Matcher::match_as_it_is(uint64_t features, const Transfer& root,
                                     std::span<const Transfer> operands) {
  has_registers_ = false;
  const Match* found = match(features, root, operands);
  has_registers_ = true;
  return found;
}

bool Matcher::has(uint64_t features, Op op, Type result, std::array<Type, 3> operands,
                  uint8_t size) {
  uint64_t key = (key_of(op, result) << 8) | size;
  for (const Type type : operands) key = (key << 8) | std::to_underlying(type);
  const auto [known, is_new] = known_.try_emplace({key, features});
  if (!is_new) return known->second;
  std::vector<Transfer> leaves;
  Transfer root = {op, result, {}, 0, size};
  if (is_comparison(op)) {
    const Transfer label = {Op::Symbol, Type::Int64};
    leaves = {{op, Type::Truth, {}, std::to_underlying(operands[0])}, label, label};
    root = {Op::Branch};
  }
  for (size_t at = 0; !is_comparison(op) && at < operands.size() && operands[at] != Type::None;
       ++at) {
    leaves.push_back(operands[at] == Type::Truth
                         ? Transfer{Op::NotEqual, Type::Truth, {}, std::to_underlying(Type::Int64)}
                         : Transfer{.op = Op::Parameter, .type = operands[at], .block = 0});
  }
  return known->second = match(features, root, leaves) != nullptr;
}

}  // namespace hone::backend
