// Intrinsics, other than those that compute on numbers, and assembly that has no instructions.
#include <llvm/IR/InlineAsm.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

#include "expand/expansion.h"

namespace hone::expand {

using namespace llvm;

namespace {

[[noreturn]] void refuse(const IntrinsicInst& call) {
  throw Unsupported(formatted("it calls {}", call.getCalledFunction()->getName().str()));
}

Parts on_numbers(Expansion& made, IntrinsicInst& call, Intrinsic::ID id,
                 std::span<const Typed> arguments) {
  const Parts parts = integer_intrinsic(made, id, arguments, call.getType()->getScalarType());
  return parts.empty() ? real_intrinsic(made, call, id, arguments) : parts;
}

// From the first lane to the last, after the start value if there is one.
Parts reduce(Expansion& made, IntrinsicInst& call, std::span<const Typed> arguments) {
  Parts lanes = lanes_of(made, arguments.back());
  if (arguments.size() == 2) lanes.insert(lanes.begin(), arguments[0].parts[0]);
  const Intrinsic::ID id = call.getIntrinsicID();
  const unsigned opcode = getArithmeticReductionInstruction(id);
  Typed total = {{lanes[0]}, call.getType()};
  for (const Ref each : drop_begin(lanes)) {
    const Typed lane = {{each}, total.type};
    if (!Instruction::isBinaryOp(opcode)) {
      total.parts =
          on_numbers(made, call, getMinMaxReductionIntrinsicOp(id), std::array{total, lane});
    } else {
      total.parts = total.type->isIntegerTy() ? arithmetic(made, opcode, total, lane)
                                              : Parts{real_arithmetic(made, opcode, total, lane)};
    }
    if (total.parts.empty()) refuse(call);
  }
  return total.parts;
}

// By a rule for an operation that has the intrinsic's name.
std::optional<Parts> by_name(Expansion& made, IntrinsicInst& call,
                             std::span<const Typed> arguments) {
  const bool is_lanewise = !Intrinsic::isTargetIntrinsic(call.getIntrinsicID());
  std::string name = Intrinsic::getBaseName(call.getIntrinsicID()).str();
  std::ranges::replace(name, '.', '_');
  std::array<Ref, 3> operands = {};
  if (arguments.size() > operands.size() || (is_lanewise && !is_whole(made, call.getType())))
    return {};
  for (size_t at = 0; at < arguments.size(); ++at) {
    if (arguments[at].parts.size() != 1) return {};
    operands[at] = arguments[at].parts[0];
  }
  const Kind kind = call.getType()->isVoidTy() ? Kind::None : kind_of(made, call.getType());
  const Ref result =
      is_lanewise ? made.builder.named("lanes" + name.substr(4), kind, operands,
                                       call.getType()->getScalarSizeInBits())
                  : made.builder.named(name, kind, operands, 0,
                                       !call.doesNotAccessMemory() || call.mayHaveSideEffects());
  if (result == 0) return {};
  return kind == Kind::None ? Parts() : Parts{result};
}

Parts computed(Expansion& made, IntrinsicInst& call) {
  SmallVector<Kind> kinds;
  add_kinds(made, call.getType(), kinds);
  SmallVector<Typed, 3> arguments;
  for (Value* argument : call.args()) {
    if (argument->getType()->isMetadataTy()) refuse(call);
    arguments.push_back(typed(made, argument));
  }
  const Intrinsic::ID id = call.getIntrinsicID();
  if (Intrinsic::getBaseName(id).starts_with("llvm.vector.reduce."))
    return reduce(made, call, arguments);
  if (auto parts = by_name(made, call, arguments)) return std::move(*parts);
  const auto scalar = [&](std::span<const Typed> own) { return on_numbers(made, call, id, own); };
  const bool has_lanes = call.getType()->isVectorTy() && !arguments.empty() &&
                         arguments[0].type->isVectorTy() &&
                         cast<VectorType>(arguments[0].type)->getElementCount() ==
                             cast<VectorType>(call.getType())->getElementCount() &&
                         all_of(arguments, [&](const Typed& each) {
                           return !each.type->isVectorTy() || each.type == arguments[0].type;
                         });
  const Parts parts =
      has_lanes ? by_lanes(made, arguments, call.getType(), scalar) : scalar(arguments);
  if (parts.empty()) refuse(call);
  return parts;
}

void move_bytes(Expansion& made, MemIntrinsic& call) {
  const Ref to = single(made, call.getRawDest());
  const Ref other = single(made, call.getArgOperand(1));
  const Ref count = resize(made.builder, typed(made, call.getLength()), 64, false)[0];
  backend::Function& function = made.builder.function;
  const size_t calls = function.exchanges.size();
  const Ref first = function.transfers.size();
  if (isa<MemSetInst>(call)) {
    fill_bytes(made, to, other, count);
  } else {
    copy_bytes(made, to, other, count, isa<MemMoveInst>(call));
  }
  if (call.isForceInlined() && function.exchanges.size() != calls)
    refuse(cast<IntrinsicInst>(call));
  for (Ref ref = first; call.isVolatile() && ref < function.transfers.size(); ++ref)
    function[ref].is_effect |= function[ref].op == Op::Load && !function[ref].floats();
}

Ref own_frame(Expansion& made, IntrinsicInst& call) {
  if (!cast<Constant>(call.getArgOperand(0))->isNullValue())
    throw Unsupported("it looks into its callers' frames");
  Builder& builder = made.builder;
  const backend::Abi& abi = *made.target.abi;
  builder.function.keeps_frame_pointer = true;
  if (call.getIntrinsicID() == Intrinsic::frameaddress) return abi.frame_address(builder);
  return builder.load(Kind::Int64, builder.offset(builder.incoming(), abi.return_address_offset()));
}

// Only letters for "anywhere", and digits for "where an output is".
bool is_plain(const InlineAsm::ConstraintInfo& constraint) {
  return all_of(constraint.Codes, [&](StringRef code) {
    return constraint.Type == InlineAsm::isClobber
               ? is_contained({"{memory}", "{cc}", "{dirflag}", "{fpsr}", "{flags}"}, code)
               : code.find_first_not_of("rgmoinXxvwq0123456789") == StringRef::npos;
  });
}

// Returns the arguments by constraint. Each input is computed, though nothing reads it.
std::vector<Typed> hand_over(Expansion& made, CallInst& call,
                             const InlineAsm::ConstraintInfoVector& constraints) {
  std::vector<Typed> arguments(constraints.size());
  for (unsigned next = 0; const auto [constraint, argument] : zip(constraints, arguments)) {
    if (constraint.hasArg()) argument = typed(made, call.getArgOperand(next++));
    if (constraint.Type != InlineAsm::isInput || constraint.isIndirect) continue;
    for (const Ref part : argument.parts) made.builder.effect({Op::Barrier, Kind::None, {part}});
  }
  made.builder.effect({Op::Barrier});
  return arguments;
}

}  // namespace

Parts intrinsic(Expansion& made, IntrinsicInst& call) {
  Builder& builder = made.builder;
  const auto argument = [&](unsigned at) { return single(made, call.getArgOperand(at)); };
  // clang-format off
  switch (call.getIntrinsicID()) {
    case Intrinsic::lifetime_start: case Intrinsic::lifetime_end: case Intrinsic::assume: case Intrinsic::sideeffect:
    case Intrinsic::experimental_noalias_scope_decl: case Intrinsic::invariant_end: case Intrinsic::donothing:
    case Intrinsic::var_annotation: case Intrinsic::fake_use: case Intrinsic::vaend:
      return {};
    case Intrinsic::invariant_start: return {builder.word(0)};
    case Intrinsic::expect: case Intrinsic::expect_with_probability: case Intrinsic::launder_invariant_group:
    case Intrinsic::strip_invariant_group: case Intrinsic::ptr_annotation: case Intrinsic::annotation:
    case Intrinsic::arithmetic_fence: case Intrinsic::threadlocal_address:
      return typed(made, call.getArgOperand(0)).parts;
    case Intrinsic::memcpy: case Intrinsic::memcpy_inline: case Intrinsic::memmove: case Intrinsic::memset: case Intrinsic::memset_inline:
      move_bytes(made, cast<MemIntrinsic>(call));
      return {};
    case Intrinsic::vastart: made.target.abi->start_list(builder, made.named, made.saved_arguments, argument(0)); return {};
    case Intrinsic::vacopy: copy_bytes(made, argument(0), argument(1), builder.word(made.target.abi->list_bytes()), false); return {};
    case Intrinsic::stacksave: return {builder.effect({Op::StackPointer, Kind::Int64})};
    case Intrinsic::stackrestore: builder.effect({Op::SetStack, Kind::None, {argument(0)}}); return {};
    case Intrinsic::trap: case Intrinsic::ubsantrap:
      if (call.hasFnAttr("trap-func-name")) refuse(call);
      builder.effect({Op::Trap});
      return {};
    case Intrinsic::prefetch: builder.named("prefetch", Kind::None, {argument(0)}, 0, true); return {};
    case Intrinsic::ptrmask: return {builder.binary(Op::And, argument(0), argument(1))};
    case Intrinsic::frameaddress: case Intrinsic::returnaddress: return {own_frame(made, call)};
    case Intrinsic::load_relative: break;
    default: return computed(made, call);
  }
  // clang-format on
  const Ref table = argument(0);
  const Ref entry = builder.binary(
      Op::Add, table, resize(builder, typed(made, call.getArgOperand(1)), 64, true)[0]);
  return {builder.binary(
      Op::Add, table,
      builder.resize(Op::SignExtend, builder.load(Kind::Int32, entry), Kind::Int64))};
}

// An output is the input that shares its place, or else anything.
Parts empty_assembly(Expansion& made, CallInst& call) {
  const auto& assembly = cast<InlineAsm>(*call.getCalledOperand());
  const InlineAsm::ConstraintInfoVector constraints = assembly.ParseConstraints();
  if (!assembly.getAsmString().trim().empty() || !all_of(constraints, is_plain))
    throw Unsupported("it has inline assembly");
  const std::vector<Typed> arguments = hand_over(made, call, constraints);
  Parts parts;
  for (unsigned next = 0; const auto [constraint, argument] : zip(constraints, arguments)) {
    if (constraint.Type != InlineAsm::isOutput) continue;
    const Typed* input =
        constraint.hasMatchingInput() ? &arguments[constraint.MatchingInput] : nullptr;
    if (constraint.isIndirect) {
      if (input != nullptr) store(made, *input, argument.parts[0]);
      continue;
    }
    Type* type = call.getType()->isStructTy() ? call.getType()->getStructElementType(next++)
                                              : call.getType();
    if (constraint.isMultipleAlternative || (input != nullptr && input->type != type))
      throw Unsupported("it has inline assembly");
    parts.append(input != nullptr ? input->parts : typed(made, Constant::getNullValue(type)).parts);
  }
  return parts;
}

}  // namespace hone::expand
