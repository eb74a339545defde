#include "backend/trace.h"

#include "support/progress.h"

namespace hone::backend {

std::string Trace::symbol(Index index) const {
  const Symbol& named = function_.symbols[index];
  if (index <= kIfFalse) return index == kIfTrue ? "first" : "second";
  return named.kind == Symbol::Kind::Bytes || named.name.empty() ? formatted("@{}", index)
                                                                 : "@" + printable(named.name);
}

std::string Trace::operand(Ref ref, std::span<const Ref> within, bool is_bare) const {
  const Transfer& transfer = function_[ref];
  if (transfer.op == Op::Frame) return value(ref, within);
  if (!std::ranges::contains(within, ref)) return formatted("t{}", ref);
  const bool is_infix = std::isalpha(rules_.op_names[std::to_underlying(transfer.op)].back()) == 0;
  return is_infix && !is_bare ? "(" + value(ref, within) + ")" : value(ref, within);
}

std::string Trace::value(Ref ref, std::span<const Ref> within) const {
  const Transfer& transfer = function_[ref];
  const std::string& name = rules_.op_names[std::to_underlying(transfer.op)];
  if (const auto slot = function_.slot_names.find(ref); slot != function_.slot_names.end())
    return symbol(slot->second);
  if (transfer.op == Op::Constant || transfer.op == Op::Offset)
    return std::to_string(transfer.value);
  if (transfer.op == Op::Symbol) return symbol(transfer.value);
  if (transfer.op == Op::Frame) return transfer.value == 0 ? "frame" : "stack";
  const bool is_infix = std::isalnum(name.back()) == 0;
  std::vector<std::string> parts;
  for (const Ref each : transfer.operands) {
    if (each != 0) parts.push_back(operand(each, within, !is_infix));
  }
  if (transfer.op == Op::Choose) return formatted("{} ? {} : {}", parts[0], parts[1], parts[2]);
  if (is_infix) return join(parts, " " + name + " ");
  if (transfer.op == Op::Store)
    return formatted("mem({}, {}) := {}", parts[0], transfer.size, parts[1]);
  if (transfer.size != 0) parts.push_back(std::to_string(transfer.size));
  if (transfer.has_exchange()) {
    for (const auto& [given, cell] : function_.exchanges[transfer.value].given)
      parts.push_back(operand(given, within, true));
  }
  return formatted("{}({})", name, join(parts, ", "));
}

std::string Trace::show(Ref ref, std::span<const Ref> within) const {
  return (function_[ref].type == Type::None ? "" : formatted("t{} := ", ref)) + value(ref, within);
}

std::string Trace::operand(const Match& match, Ref root, const machine::Type& type,
                           machine::Operand own) const {
  if (own.symbol != machine::kHole) {
    return type.view
               ? rules_.description().register_prefix +
                     machine::Register{&*type.view, static_cast<machine::Cell>(own.value)}.name()
               : std::to_string(static_cast<int64_t>(own.value));
  }
  const Leaf& leaf = match.variant->leaves[own.value];
  const Ref ref = leaf.is_result ? root : match.refs[own.value];
  if (ref != 0) return type.view ? operand(ref, {}, true) : value(ref, function_[ref].operands);
  return type.view ? leaf.operand->name
                   : std::to_string(static_cast<int64_t>(match.constants[own.value].value));
}

std::string Trace::show(const Match& match, Ref root) const {
  std::vector<std::string> lines;
  for (const auto& [shape, operands] : match.variant->code) {
    std::string& line = lines.emplace_back();
    for (const machine::Piece& piece : shape->pieces) {
      line += piece.text;
      if (piece.operand >= 0)
        line += operand(match, root, *shape->operands[piece.operand], operands[piece.operand]);
    }
  }
  return formatted("{:40} [{}]", join(lines, "; "), match.variant->forms[0]->name);
}

void Trace::label(Index block) {
  const auto names = [](const std::vector<Ref>& refs) {
    std::string list;
    for (const Ref ref : refs) list += formatted("{}t{}", list.empty() ? "(" : ", ", ref);
    return refs.empty() ? list : list + ")";
  };
  const Block& own = function_.blocks[block];
  text += formatted(" b{}{}", block, names(own.parameters));
  for (const Index edge : own.out)
    text += formatted("{} b{}{}", edge == own.out[0] ? " ->" : ",", function_.edges[edge].to,
                      names(function_.edges[edge].arguments));
  text += ":\n";
}

void Trace::list(Ref ref, std::vector<bool>& is_shown) {
  const auto before = [&](Ref each) {
    if (each != 0 && function_[each].floats() && function_[each].op != Op::Frame && !is_shown[each])
      list(each, is_shown);
  };
  std::ranges::for_each(function_[ref].operands, before);
  if (function_[ref].has_exchange()) {
    for (const auto& [given, cell] : function_.exchanges[function_[ref].value].given) before(given);
  }
  is_shown[ref] = true;
  line(show(ref));
}

void Trace::list() {
  std::vector<bool> is_shown(function_.transfers.size());
  for (const Index block : function_.order) {
    label(block);
    for (const Ref ref : function_.blocks[block].transfers) list(ref, is_shown);
    for (const Index edge : function_.blocks[block].out) {
      for (const Ref ref : function_.edges[edge].arguments) {
        if (ref != 0 && function_[ref].floats() && !is_shown[ref]) list(ref, is_shown);
      }
    }
  }
}

}  // namespace hone::backend
