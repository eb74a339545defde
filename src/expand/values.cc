// Types, constants, and the instructions that only compute.
#include <llvm/IR/Mangler.h>

#include "expand/expansion.h"

namespace hone::expand {

using namespace llvm;

namespace {

constexpr size_t kMaxParts = 256;

Ref named_symbol(Expansion& made, const char* operation, Ref symbol) {
  const auto op = made.builder.rules().find(operation);
  if (!op) throw Unsupported(formatted("no rule covers '{}'", operation));
  return made.builder.function.floating({*op, Kind::Int64, {symbol}});
}

Ref thread_address(Expansion& made, GlobalValue& global, Ref symbol) {
  if (made.machine.useEmulatedTLS()) throw Unsupported("its thread-local data is of another kind");
  const TLSModel::Model model = made.machine.getTLSModel(&global);
  if (model == TLSModel::LocalExec) return named_symbol(made, "thread_local_exec", symbol);
  if (model == TLSModel::InitialExec) return named_symbol(made, "thread_initial_exec", symbol);
  made.builder.function.has_calls = true;
  const Ref address = made.builder.named(
      made.machine.useTLSDESC() ? "thread_descriptor" : "thread_dynamic", Kind::Int64, {symbol});
  if (address == 0) throw Unsupported("its thread-local data is of another kind");
  return address;
}

// In a shared library LLVM reaches some symbols through a local alias, which is not there for us.
bool is_near(const Expansion& made, const GlobalValue& global) {
  const bool is_shared = made.machine.isPositionIndependent() &&
                         global.getParent()->getPIELevel() == PIELevel::Default;
  return made.machine.shouldAssumeDSOLocal(&global) && !isa<GlobalIFunc>(global) &&
         (!is_shared || global.hasLocalLinkage() || !global.hasDefaultVisibility());
}

Ref global_address(Expansion& made, GlobalValue& global) {
  backend::Function& function = made.builder.function;
  if (global.getAddressSpace() != 0 || global.isAbsoluteSymbolRef() || global.isTagged() ||
      made.machine.isLargeGlobalValue(&global))
    throw Unsupported("it uses a global in an unusual place");
  const auto [known, is_new] = made.globals.try_emplace(&global, function.symbols.size());
  if (is_new) function.add_symbol({backend::Symbol::Kind::Global, symbol_name(global)});
  const Ref symbol = function.symbol(known->second);
  if (made.target.is_simulated()) return symbol;
  if (global.isThreadLocal()) return thread_address(made, global, symbol);
  return is_near(made, global) ? symbol : named_symbol(made, "far", symbol);
}

Parts vector_constant(Expansion& made, Constant& constant, FixedVectorType* type) {
  Parts lanes;
  APInt bits(128, 0);
  bool is_plain = is_whole(made, type);
  for (unsigned at = 0; at < type->getNumElements(); ++at) {
    Constant* lane = constant.getAggregateElement(at);
    lanes.push_back(single(made, lane));
    const unsigned start = at * type->getScalarSizeInBits();
    if (const auto* integer = dyn_cast<ConstantInt>(lane); is_plain && integer != nullptr) {
      bits.insertBits(integer->getValue(), start);
    } else if (const auto* real = dyn_cast<ConstantFP>(lane); is_plain && real != nullptr) {
      bits.insertBits(real->getValue().bitcastToAPInt(), start);
    } else {
      is_plain &= isa<UndefValue>(lane) || lane->isNullValue();
    }
  }
  if (!is_plain) return vector_of(made, lanes, type);
  const Ref whole = made.builder.pooled(Kind::Vector128, bits.extractBitsAsZExtValue(64, 0),
                                        bits.extractBitsAsZExtValue(64, 64));
  made.lanes[whole] = {type, lanes};
  return {whole};
}

Parts constant_parts(Expansion& made, Constant& constant) {
  Builder& builder = made.builder;
  Type* type = constant.getType();
  if (auto* global = dyn_cast<GlobalValue>(&constant)) return {global_address(made, *global)};
  if (auto* integer = dyn_cast<ConstantInt>(&constant); integer != nullptr && type->isIntegerTy())
    return integer_constant(builder, integer->getValue());
  if (isa<ConstantExpr>(constant)) return compute(made, cast<Operator>(constant));
  SmallVector<Kind> kinds;
  add_kinds(made, type, kinds);
  if (auto* vector = dyn_cast<FixedVectorType>(type))
    return vector_constant(made, constant, vector);
  if (auto* real = dyn_cast<ConstantFP>(&constant))
    return {builder.pooled(kinds[0], real->getValue().bitcastToAPInt().getZExtValue())};
  if (auto* address = dyn_cast<BlockAddress>(&constant);
      address != nullptr && address->getFunction() == &made.source)
    return {builder.function.symbol(address_of(made, *address->getBasicBlock()))};
  Parts parts;
  if (isa<UndefValue>(constant) || constant.isNullValue()) {
    for (const Kind kind : kinds) parts.push_back(builder.constant(kind, 0));
  } else if (type->isAggregateType()) {
    for (unsigned at = 0; Constant* member = constant.getAggregateElement(at); ++at)
      parts.append(typed(made, member).parts);
  } else {
    throw Unsupported("it has an unusual constant");
  }
  return parts;
}

// Where a member's parts start among the aggregate's, and how many it has.
std::pair<size_t, size_t> member_range(Expansion& made, Type* type, ArrayRef<unsigned> indices) {
  SmallVector<Kind> kinds;
  for (const unsigned index : indices) {
    for (unsigned at = 0; at < index; ++at)
      add_kinds(made, GetElementPtrInst::getTypeAtIndex(type, at), kinds);
    type = GetElementPtrInst::getTypeAtIndex(type, index);
  }
  const size_t first = kinds.size();
  add_kinds(made, type, kinds);
  return {first, kinds.size() - first};
}

Parts member(Expansion& made, Instruction& instruction) {
  Typed whole = typed(made, instruction.getOperand(0));
  if (const auto* extraction = dyn_cast<ExtractValueInst>(&instruction)) {
    const auto [first, count] = member_range(made, whole.type, extraction->getIndices());
    return Parts(ArrayRef(whole.parts).slice(first, count));
  }
  const size_t first =
      member_range(made, whole.type, cast<InsertValueInst>(instruction).getIndices()).first;
  copy(typed(made, instruction.getOperand(1)).parts, whole.parts.begin() + first);
  return whole.parts;
}

Parts scalar(Expansion& made, const Operator& operation, std::span<const Typed> operands) {
  Builder& builder = made.builder;
  const unsigned opcode = operation.getOpcode();
  const Typed result = {{}, operation.getType()->getScalarType()};
  const Typed& first = operands[0];
  // clang-format off
  switch (opcode) {
    case Instruction::Freeze: return first.parts;
    case Instruction::Select: return choose(made, first.parts[0], operands[1].parts, operands[2].parts);
    case Instruction::ICmp: return {compare_integers(builder, cast<CmpInst>(operation).getPredicate(), first, operands[1])};
    case Instruction::FCmp: return {compare_reals(builder, cast<CmpInst>(operation).getPredicate(), first.parts[0], operands[1].parts[0])};
    case Instruction::FNeg: return {builder.unary(Op::FNegate, first.parts[0])};
    case Instruction::Trunc: case Instruction::ZExt: case Instruction::SExt: case Instruction::PtrToInt:
    case Instruction::PtrToAddr: case Instruction::IntToPtr:
      return resize(builder, first, result.bits(), opcode == Instruction::SExt);
    case Instruction::FPToUI: case Instruction::FPToSI: case Instruction::UIToFP: case Instruction::SIToFP:
    case Instruction::FPTrunc: case Instruction::FPExt:
      return convert_real(made, opcode, first, result.type);
    default: break;
  }
  // clang-format on
  if (!Instruction::isBinaryOp(opcode))
    throw Unsupported(formatted("it has the instruction '{}'", Instruction::getOpcodeName(opcode)));
  if (result.type->isFloatingPointTy()) return {real_arithmetic(made, opcode, first, operands[1])};
  if (Instruction::isIntDivRem(opcode) && (result.bits() == 32 || result.bits() == 64))
    return {divide(made, opcode, first.parts[0], operands[1].parts[0],
                   dyn_cast<Instruction>(&operation))};
  const auto* disjoint = dyn_cast<PossiblyDisjointInst>(&operation);
  const bool adds = disjoint != nullptr && disjoint->isDisjoint() && result.bits() == 64;
  return arithmetic(made, adds ? unsigned{Instruction::Add} : opcode, first, operands[1]);
}

}  // namespace

void refuse(const Type& type) {
  std::string name;
  raw_string_ostream(name) << type;
  throw Unsupported(type.isFloatingPointTy() && type.getPrimitiveSizeInBits() > 64
                        ? "it has a long double"
                        : formatted("it has a value of type {}", name.substr(0, 60)));
}

void add_kinds(Expansion& made, Type* type, SmallVectorImpl<Kind>& kinds) {
  const backend::Rules& rules = made.builder.rules();
  if (type->isIntegerTy() && type->getIntegerBitWidth() <= 64 * kMaxParts) {
    kinds.append(divideCeil(type->getIntegerBitWidth(), 64), container(type->getIntegerBitWidth()));
  } else if (type->isPointerTy() && type->getPointerAddressSpace() == 0) {
    kinds.push_back(Kind::Int64);
  } else if ((type->isFloatTy() || type->isDoubleTy()) && rules.holds(Kind::Float64)) {
    kinds.push_back(type->isFloatTy() ? Kind::Float32 : Kind::Float64);
  } else if (is_whole(made, type)) {
    kinds.push_back(Kind::Vector128);
  } else if (auto* vector = dyn_cast<FixedVectorType>(type)) {
    if (made.layout.getTypeSizeInBits(type) > 128 || type->getScalarSizeInBits() > 64)
      refuse(*type);
    kinds.append(vector->getNumElements(), kind_of(made, vector->getElementType()));
  } else if (type->isAggregateType()) {
    const uint64_t count =
        type->isStructTy() ? type->getStructNumElements() : type->getArrayNumElements();
    for (uint64_t at = 0; at < count; ++at) {
      if (kinds.size() > kMaxParts || at > kMaxParts) refuse(*type);
      add_kinds(made, GetElementPtrInst::getTypeAtIndex(type, at), kinds);
    }
  } else if (!type->isVoidTy()) {
    refuse(*type);
  }
}

Kind kind_of(Expansion& made, Type* type) {
  SmallVector<Kind, 2> kinds;
  add_kinds(made, type, kinds);
  if (kinds.size() != 1) refuse(*type);
  return kinds[0];
}

Typed typed(Expansion& made, Value* value) {
  if (auto* constant = dyn_cast<Constant>(value))
    return {constant_parts(made, *constant), value->getType()};
  const auto known = made.values.find(value);
  if (known == made.values.end()) refuse(*value->getType());
  return {known->second, value->getType()};
}

Ref single(Expansion& made, Value* value) {
  const Typed own = typed(made, value);
  if (own.parts.size() != 1) refuse(*own.type);
  return own.parts[0];
}

std::string symbol_name(const GlobalValue& global) {
  SmallString<64> name;
  Mangler().getNameWithPrefix(name, &global, false);
  return std::string(name);
}

Index address_of(Expansion& made, BasicBlock& block) {
  backend::Function& function = made.builder.function;
  const auto [known, is_new] = made.addresses.try_emplace(&block, function.symbols.size());
  if (is_new)
    function.add_symbol({backend::Symbol::Kind::Label,
                         formatted(".Lhone.{}.{}", symbol_name(made.source), known->second)});
  return known->second;
}

Ref library_symbol(Expansion& made, const std::string& name) {
  if (GlobalValue* own = made.source.getParent()->getNamedValue(name))
    return global_address(made, *own);
  backend::Function& function = made.builder.function;
  const Ref symbol = function.symbol(function.add_symbol({backend::Symbol::Kind::Global, name}));
  return made.target.is_simulated() ? symbol : named_symbol(made, "far", symbol);
}

Parts choose(Expansion& made, Ref flag, const Parts& if_true, const Parts& if_false) {
  Parts parts;
  for (const auto [first, second] : zip(if_true, if_false))
    parts.push_back(made.builder.choose(made.builder.is_set(flag), first, second));
  return parts;
}

Parts compute(Expansion& made, Operator& operation) {
  Type* type = operation.getType();
  if (!type->isIntegerTy()) {
    SmallVector<Kind> kinds;
    add_kinds(made, type, kinds);
  }
  if (auto* address = dyn_cast<GEPOperator>(&operation)) return {element_address(made, *address)};
  if (isa<ExtractValueInst, InsertValueInst>(operation))
    return member(made, cast<Instruction>(operation));
  const unsigned opcode = operation.getOpcode();
  if (opcode >= Instruction::ExtractElement && opcode <= Instruction::ShuffleVector)
    return rearrange(made, operation);
  SmallVector<Typed, 3> operands;
  for (Value* operand : operation.operands()) operands.push_back(typed(made, operand));
  if (opcode == Instruction::BitCast) return reinterpret(made, operands[0], type);
  if (!type->isVectorTy() || opcode == Instruction::Freeze || !operands[0].type->isVectorTy())
    return scalar(made, operation, operands);
  if (const Ref whole = whole_operation(made, operation)) return {whole};
  return by_lanes(made, operands, type,
                  [&](std::span<const Typed> lane) { return scalar(made, operation, lane); });
}

}  // namespace hone::expand
