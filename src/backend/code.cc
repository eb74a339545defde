#include "backend/code.h"

namespace hone::backend {
namespace {

using machine::Cell;

Transfer held(Type type) { return {.op = Op::Parameter, .type = type, .block = 0}; }
Transfer constant(int64_t value) { return {Op::Constant, Type::Int64, {}, value}; }

constexpr Transfer kFrame = {Op::Frame, Type::Int64};

}  // namespace

void Writer::begin(uint64_t features) {
  features_ = features;
  code = {};
  code.used.resize(matcher_.rules().all.size());
}

void Writer::put(const Variant& variant, std::span<const machine::Operand> operands) {
  code.used[variant.forms[0]->number] = true;
  for (const machine::Instruction& instruction : variant.code) {
    code.lines.push_back({Line::Kind::Instruction, 0, static_cast<int32_t>(code.operands.size()),
                          instruction.shape});
    for (size_t at = 0; at < instruction.operands.size(); ++at) {
      machine::Operand operand = instruction.operands[at];
      if (operand.symbol == machine::kHole) operand = operands[operand.value];
      const machine::Type& type = *instruction.shape->operands[at];
      if (!type.view && operand.symbol == machine::kNoSymbol)
        operand.value &= term::ones(type.width);
      code.operands.push_back(operand);
    }
  }
}

void Writer::put(const std::string& text) {
  auto known = texts_.find(text);
  if (known == texts_.end()) {
    auto instruction = match(matcher_.rules().description(), text);
    if (!instruction)
      throw machine::Mistake(formatted("the description lacks '{}', which frames need", text));
    known = texts_.emplace(text, std::move(*instruction)).first;
  }
  code.lines.push_back({Line::Kind::Instruction, 0, static_cast<int32_t>(code.operands.size()),
                        known->second.shape});
  code.operands.append_range(known->second.operands);
}

void Writer::put(const Transfer& root, std::span<const Transfer> operands,
                 std::array<Cell, 4> cells) {
  const Match* match = matcher_.match_as_it_is(features_, root, operands);
  if (match == nullptr)
    throw Unsupported(formatted("no rule covers '{}'", kOpNames[std::to_underlying(root.op)]));
  leaves_ = match->constants;
  for (size_t at = 0; at < leaves_.size(); ++at) {
    const Leaf& leaf = match->variant->leaves[at];
    if (leaf.is_temporary() || leaf.operand->fixed != kNoReg || match->variant->clobbers != 0 ||
        (leaf.is_result && leaf.operand->is_read))
      machine::reject(
          match->variant->forms[0]->meaning.at,
          "this rule runs after allocation, so it can use no register but scratch ones");
    if (leaf.operand->kind <= Operand::Kind::Frame)
      leaves_[at] = {leaf.is_result ? cells.back() : cells[match->refs[at] - 1]};
  }
  put(*match->variant, leaves_);
}

void Writer::copy(Type type, Cell to, Cell from) {
  put({Op::Copy, type}, std::array{held(type)}, {from, 0, 0, to});
}

void Writer::spill(Type type, Cell from, Cell base, int64_t offset) {
  put({Op::Spill}, std::array{kFrame, constant(offset), held(type)}, {base, 0, from});
}

void Writer::reload(Type type, Cell to, Cell base, int64_t offset) {
  put({Op::Reload, type, {}, 0, static_cast<uint8_t>(width_of(type))},
      std::array{kFrame, constant(offset)}, {base, 0, 0, to});
}

void Writer::displace(Cell to, Cell base, int64_t offset) {
  put({Op::Displace, Type::Int64}, std::array{kFrame, constant(offset)}, {base, 0, 0, to});
}

void Writer::jump(Index label) {
  put({Op::Jump}, std::array{Transfer{Op::Symbol, Type::Int64, {}, label}}, {});
}

std::string Writer::name_of(Cell cell) const {
  const Rules& rules = matcher_.rules();
  return rules.description().register_prefix +
         machine::Register{rules.views[std::to_underlying(Type::Int64)], cell}.text();
}

}  // namespace hone::backend
