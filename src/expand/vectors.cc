// Vectors. Those of 128 bits stay whole where a rule does their operation, and go lane by lane
// elsewhere.
#include <llvm/Analysis/VectorUtils.h>

#include "expand/expansion.h"

namespace hone::expand {

using namespace llvm;

namespace {

unsigned count_of(const Type* vector) { return cast<FixedVectorType>(vector)->getNumElements(); }

unsigned lane_bits(const Type* type) {
  const unsigned bits = Typed{{}, type->getScalarType()}.bits();
  if (type->isVectorTy() && 64 % bits != 0) refuse(*type);
  return bits;
}

Typed word_type(const Type* near, Ref word) {
  return {{word}, Type::getInt64Ty(near->getContext())};
}

// With zeros above.
Ref bits_of(Builder& builder, Ref scalar) {
  return builder.resize(
      Op::ZeroExtend,
      builder.reinterpret(scalar, backend::integer_type(width_of(builder.type(scalar)))),
      Kind::Int64);
}

Ref from_bits(Expansion& made, Ref word, Type* scalar) {
  return made.builder.reinterpret(
      resize(made.builder, word_type(scalar, word), lane_bits(scalar), false)[0],
      kind_of(made, scalar));
}

Parts packed(Builder& builder, const Parts& lanes, unsigned bits) {
  Parts words;
  for (size_t at = 0; at < lanes.size(); ++at) {
    const Ref lane = builder.with(Op::ShiftLeft, bits_of(builder, lanes[at]),
                                  static_cast<int64_t>(at * bits % 64));
    if (at * bits % 64 == 0) {
      words.push_back(lane);
    } else {
      words.back() = builder.binary(Op::Or, words.back(), lane);
    }
  }
  return words;
}

Parts unpacked(Expansion& made, const Parts& words, Type* vector) {
  const unsigned bits = lane_bits(vector);
  Parts lanes;
  for (unsigned start = 0; start < bits * count_of(vector); start += bits)
    lanes.push_back(from_bits(made,
                              made.builder.with(Op::ShiftRight, words[start / 64], start % 64),
                              vector->getScalarType()));
  return lanes;
}

Parts words_of(Expansion& made, const Typed& value) {
  Builder& builder = made.builder;
  if (is_whole(made, value.type))
    return {builder.append({Op::VectorLow, Kind::Int64, {value.parts[0]}}),
            builder.append({Op::VectorHigh, Kind::Int64, {value.parts[0]}})};
  return packed(builder, value.parts, value.type->isVectorTy() ? lane_bits(value.type) : 64);
}

Ref on_lanes(Expansion& made, StringRef name, Ref left, Ref right, unsigned bits) {
  return made.builder.named(("lanes_" + name).str(), Kind::Vector128, {left, right}, bits);
}

Ref inverted(Builder& builder, Ref vector) {
  return builder.binary(Op::Xor, vector,
                        builder.pooled(Kind::Vector128, ~uint64_t{0}, ~uint64_t{0}));
}

// All ones in each lane where the comparison holds.
Ref mask_of(Expansion& made, Value* condition, unsigned bits) {
  auto* comparison = dyn_cast<ICmpInst>(condition);
  if (comparison == nullptr || !is_whole(made, comparison->getOperand(0)->getType()) ||
      lane_bits(comparison->getOperand(0)->getType()) != bits)
    return 0;
  Builder& builder = made.builder;
  std::array operands = {single(made, comparison->getOperand(0)),
                         single(made, comparison->getOperand(1))};
  CmpInst::Predicate predicate = comparison->getSignedPredicate();
  const uint64_t signs = ~uint64_t{0} / term::ones(bits) * term::sign_bit(bits);
  for (Ref& operand : operands)
    operand = comparison->isUnsigned()
                  ? builder.binary(Op::Xor, operand, builder.pooled(Kind::Vector128, signs, signs))
                  : operand;
  const bool negates = predicate == CmpInst::ICMP_NE || CmpInst::isNonStrictPredicate(predicate);
  if (negates) predicate = CmpInst::getInversePredicate(predicate);
  if (predicate == CmpInst::ICMP_SLT) std::swap(operands[0], operands[1]);
  const Ref mask =
      on_lanes(made, predicate == CmpInst::ICMP_EQ ? "eq" : "sgt", operands[0], operands[1], bits);
  return mask != 0 && negates ? inverted(builder, mask) : mask;
}

bool fits(ArrayRef<int> mask, function_ref<int(int)> wanted) {
  return all_of(enumerate(mask), [&](const auto& lane) {
    return lane.value() < 0 || lane.value() == wanted(static_cast<int>(lane.index()));
  });
}

Ref zipped(Expansion& made, std::array<Ref, 2> from, ArrayRef<int> mask) {
  const int count = static_cast<int>(mask.size());
  for (int choice = 0; choice < 8; ++choice) {
    const std::array sides = {choice & 1, (choice >> 1) & 1};
    const int start = choice < 4 ? 0 : count / 2;
    if (fits(mask, [&](int at) { return (sides[at % 2] * count) + start + (at / 2); }))
      return on_lanes(made, choice < 4 ? "zip_low" : "zip_high", from[sides[0]], from[sides[1]],
                      128 / count);
  }
  return 0;
}

Ref picked(Expansion& made, std::array<Ref, 2> from, ArrayRef<int> mask) {
  const std::array sides = {std::max({mask[0], mask[1], 0}) / 4,
                            std::max({mask[2], mask[3], 0}) / 4};
  int64_t choices = 0;
  for (size_t at = 0; at < 4; ++at) {
    if (mask[at] >= 0 && mask[at] / 4 != sides[at / 2]) return 0;
    choices |= (mask[at] & 3) << (2 * at);
  }
  return made.builder.named(
      "pick_pairs", Kind::Vector128,
      {from[sides[0]], from[sides[1]], made.builder.constant(Kind::Int8, choices)});
}

Ref whole_shuffle(Expansion& made, std::array<Ref, 2> from, ArrayRef<int> mask) {
  for (const unsigned count : {2U, 4U, 8U, 16U}) {
    SmallVector<int, 16> scaled;
    if (!scaleShuffleMaskElts(count, mask, scaled)) continue;
    if (const Ref result = zipped(made, from, scaled)) return result;
    if (const Ref result = count == 4 ? picked(made, from, scaled) : 0) return result;
  }
  return 0;
}

Parts shuffle(Expansion& made, const Typed& first, const Typed& second, ArrayRef<int> mask,
              Type* type) {
  if (is_whole(made, type) && first.type == type) {
    if (const Ref whole = whole_shuffle(made, {first.parts[0], second.parts[0]}, mask))
      return {whole};
  }
  Parts all = lanes_of(made, first);
  all.append(lanes_of(made, second));
  Parts lanes;
  for (const int at : mask)
    lanes.push_back(at < 0 ? made.builder.constant(made.builder.type(all[0]), 0) : all[at]);
  return vector_of(made, lanes, type);
}

}  // namespace

bool is_whole(Expansion& made, const Type* type) {
  if (!isa<FixedVectorType>(type)) return false;
  const Type* lane = type->getScalarType();
  const unsigned bits = Typed{{}, type->getScalarType()}.bits();
  return bits * count_of(type) == 128 && bits >= 8 && bits <= 64 &&
         (bits >= 32 || lane->isIntegerTy()) &&
         (!lane->isPointerTy() || lane->getPointerAddressSpace() == 0) &&
         made.builder.has_vectors();
}

Parts lanes_of(Expansion& made, const Typed& vector) {
  if (!is_whole(made, vector.type)) return vector.parts;
  const auto known = made.lanes.find(vector.parts[0]);
  return known != made.lanes.end() && known->second.first == vector.type
             ? known->second.second
             : unpacked(made, words_of(made, vector), vector.type);
}

Parts vector_of(Expansion& made, const Parts& lanes, Type* type) {
  if (!is_whole(made, type)) return lanes;
  const Parts words = packed(made.builder, lanes, lane_bits(type));
  const Ref whole = made.builder.append({Op::VectorOf, Kind::Vector128, {words[0], words[1]}});
  made.lanes[whole] = {type, lanes};
  return {whole};
}

Parts reinterpret(Expansion& made, const Typed& value, Type* type) {
  if (value.type == type || (is_whole(made, type) && is_whole(made, value.type)))
    return value.parts;
  if (!type->isVectorTy() && !value.type->isVectorTy())
    return {made.builder.reinterpret(value.parts[0], kind_of(made, type))};
  Parts words = words_of(made, value);
  if (is_whole(made, type))
    return {made.builder.append({Op::VectorOf, Kind::Vector128, {words[0], words[1]}})};
  if (type->isVectorTy()) return unpacked(made, words, type);
  return words.size() == 1 ? Parts{from_bits(made, words[0], type)} : words;
}

Parts by_lanes(Expansion& made, std::span<const Typed> operands, Type* type, Scalar scalar) {
  SmallVector<Parts, 3> all;
  for (const Typed& operand : operands)
    all.push_back(operand.type->isVectorTy() ? lanes_of(made, operand) : operand.parts);
  Parts lanes;
  for (unsigned at = 0; at < count_of(type); ++at) {
    SmallVector<Typed, 3> own;
    for (const auto& [operand, parts] : zip(operands, all))
      own.push_back(operand.type->isVectorTy() ? Typed{{parts[at]}, operand.type->getScalarType()}
                                               : operand);
    const Parts lane = scalar(own);
    if (lane.size() != 1) return {};
    lanes.push_back(lane[0]);
  }
  return vector_of(made, lanes, type);
}

Ref whole_operation(Expansion& made, Operator& operation) {
  if (!is_whole(made, operation.getType())) return 0;
  Builder& builder = made.builder;
  const unsigned opcode = operation.getOpcode();
  const unsigned bits = lane_bits(operation.getType());
  const auto operand = [&](unsigned at) { return single(made, operation.getOperand(at)); };
  if (opcode == Instruction::SExt || opcode == Instruction::ZExt || opcode == Instruction::Select) {
    const Ref mask = mask_of(made, operation.getOperand(0), bits);
    if (mask == 0 || opcode == Instruction::SExt) return mask;
    if (opcode == Instruction::ZExt)
      return on_lanes(made, "sub", builder.constant(Kind::Vector128, 0), mask, bits);
    const Ref other = operand(2);
    return builder.binary(
        Op::Xor, builder.binary(Op::And, builder.binary(Op::Xor, operand(1), other), mask), other);
  }
  if (!Instruction::isBinaryOp(opcode)) return 0;
  const Ref left = operand(0);
  if (Instruction::isBitwiseLogicOp(opcode))
    return builder.binary(std::array{Op::And, Op::Or, Op::Xor}[opcode - Instruction::And], left,
                          operand(1));
  if (!Instruction::isShift(opcode))
    return on_lanes(made, Instruction::getOpcodeName(opcode), left, operand(1), bits);
  const auto* count = dyn_cast_or_null<ConstantInt>(getSplatValue(operation.getOperand(1)));
  return count == nullptr ? 0
                          : on_lanes(made, Instruction::getOpcodeName(opcode), left,
                                     builder.constant(Kind::Int8, count->getSExtValue()), bits);
}

Parts rearrange(Expansion& made, Operator& operation) {
  Builder& builder = made.builder;
  const Typed vector = typed(made, operation.getOperand(0));
  const Typed last = typed(made, operation.getOperand(operation.getNumOperands() - 1));
  if (operation.getOpcode() == Instruction::ShuffleVector) {
    const auto* instruction = dyn_cast<ShuffleVectorInst>(&operation);
    return shuffle(made, vector, last,
                   instruction != nullptr ? instruction->getShuffleMask()
                                          : cast<ConstantExpr>(operation).getShuffleMask(),
                   operation.getType());
  }
  Parts lanes = lanes_of(made, vector);
  const bool inserts = operation.getOpcode() == Instruction::InsertElement;
  Ref lane = inserts ? single(made, operation.getOperand(1)) : lanes[0];
  const auto known = builder.function.known(last.parts[0]);
  for (int64_t at = 0; at < std::ssize(lanes); ++at) {
    Ref& changed = inserts ? lanes[at] : lane;
    const Ref other = inserts ? lane : lanes[at];
    if (known == at) changed = other;
    if (!known)
      changed = builder.choose(builder.compare(Op::Equal, last.parts[0],
                                               builder.constant(builder.type(last.parts[0]), at)),
                               other, changed);
  }
  return inserts ? vector_of(made, lanes, vector.type) : Parts{lane};
}

}  // namespace hone::expand
