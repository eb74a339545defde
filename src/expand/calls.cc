// Arguments and results, on both sides of a call.
#include "expand/expansion.h"

namespace hone::expand {

using namespace llvm;
using backend::Piece;

namespace {

using Pieces = std::vector<Piece>;

constexpr double kNearlyAlways = 0.999;

// The type that travels in registers. A short vector is at the low end of a whole one.
Type* as_passed(Expansion& made, Type* type) {
  if (type->isIntegerTy() && type->getIntegerBitWidth() > 64 && !type->isIntegerTy(128))
    refuse(*type);
  auto* vector = dyn_cast<FixedVectorType>(type);
  if (vector == nullptr || is_whole(made, type)) return type;
  auto* whole = FixedVectorType::get(vector->getElementType(),
                                     128 / made.layout.getTypeSizeInBits(vector->getElementType()));
  if (vector->getNumElements() < 2 || machine::Placer::keeps_arrays(made.target.abi->convention) ||
      !is_whole(made, whole) || vector->getNumElements() > whole->getNumElements())
    refuse(*type);
  return whole;
}

void for_each_scalar(Type* type, function_ref<void(Type*)> visit) {
  if (!type->isAggregateType()) {
    if (!type->isVoidTy()) visit(type);
    return;
  }
  const uint64_t count =
      type->isStructTy() ? type->getStructNumElements() : type->getArrayNumElements();
  for (uint64_t at = 0; at < count; ++at)
    for_each_scalar(GetElementPtrInst::getTypeAtIndex(type, at), visit);
}

// Without values.
void add_pieces(Expansion& made, Type* type, AttributeSet attributes, Pieces& pieces) {
  for (const auto kind :
       {Attribute::InReg, Attribute::Nest, Attribute::InAlloca, Attribute::Preallocated,
        Attribute::ByRef, Attribute::SwiftSelf, Attribute::SwiftError, Attribute::SwiftAsync}) {
    if (attributes.hasAttribute(kind))
      throw Unsupported(
          formatted("an argument is passed as '{}'", Attribute::getNameFromAttrKind(kind).str()));
  }
  if (Type* object = attributes.getByValType()) {
    const Align alignment = attributes.getStackAlignment().value_or(
        attributes.getAlignment().value_or(made.layout.getABITypeAlign(object)));
    if (alignment > made.target.abi->convention.stack_alignment)
      throw Unsupported("an argument is aligned beyond the stack");
    pieces.push_back(
        {{.bytes = static_cast<int64_t>(made.layout.getTypeAllocSize(object).getFixedValue()),
          .alignment = std::max<int64_t>(8, static_cast<int64_t>(alignment.value())),
          .is_copied = true}});
    return;
  }
  SmallVector<Kind> kinds;
  add_kinds(made, type, kinds);
  const size_t first = pieces.size();
  for_each_scalar(type, [&](Type* scalar) {
    kinds.clear();
    add_kinds(made, as_passed(made, scalar), kinds);
    for (size_t members = kinds.size(); const Kind kind : kinds)
      pieces.push_back({{.bytes = is_integer(kind) ? 8 : width_of(kind) / 8,
                         .alignment = kinds.size() == 2 || kind == Kind::Vector128 ? 16 : 8,
                         .members = std::exchange(members, 0),
                         .is_vector = !is_integer(kind),
                         .is_result_address = attributes.hasAttribute(Attribute::StructRet)},
                        kind});
  });
  if (!type->isArrayTy() || pieces.size() == first ||
      !machine::Placer::keeps_arrays(made.target.abi->convention))
    return;
  if (type->getArrayElementType()->isAggregateType()) refuse(*type);
  for (size_t members = pieces.size() - first; Piece& piece : std::span(pieces).subspan(first)) {
    piece.members = std::exchange(members, 0);
    piece.is_in_array = true;
    if (attributes.getStackAlignment().valueOrOne() > 8) piece.alignment = 16;
  }
}

void add_given(Expansion& made, const Typed& value, AttributeSet attributes, Pieces& pieces) {
  size_t next = pieces.size();
  add_pieces(made, value.type, attributes, pieces);
  const unsigned least = made.target.abi->convention.argument_bits;
  ArrayRef<Ref> rest = value.parts;
  for_each_scalar(value.type, [&](Type* scalar) {
    SmallVector<Kind> kinds;
    add_kinds(made, scalar, kinds);
    Parts own(rest.take_front(kinds.size()));
    rest = rest.drop_front(kinds.size());
    const bool is_signed = attributes.hasAttribute(Attribute::SExt);
    if (auto* whole = cast<Type>(as_passed(made, scalar)); whole != scalar) {
      own.resize(cast<FixedVectorType>(whole)->getNumElements(),
                 made.builder.constant(kinds[0], 0));
      own = vector_of(made, own, whole);
    } else if (scalar->isIntegerTy() && scalar->getIntegerBitWidth() <= 64 &&
               (is_signed || attributes.hasAttribute(Attribute::ZExt))) {
      own = resize(made.builder, {own, scalar},
                   std::max(least, std::bit_ceil(scalar->getIntegerBitWidth())), is_signed);
    }
    for (const Ref part : own) {
      pieces[next].value = part;
      pieces[next++].type = made.builder.type(part);
    }
  });
}

// Takes the pieces of one value from the front.
Parts take_received(Expansion& made, Type* type, std::span<const Piece>& pieces) {
  Parts parts;
  for_each_scalar(type, [&](Type* scalar) {
    Parts own = {pieces[0].value};
    if (scalar->isIntegerTy(128)) own.push_back(pieces[1].value);
    pieces = pieces.subspan(own.size());
    if (Type* whole = as_passed(made, scalar); whole != scalar) {
      own = lanes_of(made, {own, whole});
      own.resize(cast<FixedVectorType>(scalar)->getNumElements());
    }
    parts.append(scalar->isIntegerTy() ? normal(made.builder, own, scalar->getIntegerBitWidth())
                                       : own);
  });
  return parts;
}

Ref with_exchange(Builder& builder, Op op, Ref target, backend::Exchange exchange) {
  builder.function.exchanges.push_back(std::move(exchange));
  return builder.effect({op, Kind::None, {target}, std::ssize(builder.function.exchanges) - 1});
}

// With a word for each register, if arguments have an area.
int64_t whole_area(const machine::Convention& convention) {
  return convention.argument_area == 0
             ? 0
             : static_cast<int64_t>(convention.argument_area + (8 * convention.arguments.size()));
}

// Copies come first, since one may be a call.
backend::Exchange pass(Expansion& made, Pieces& pieces, bool is_variadic) {
  Builder& builder = made.builder;
  const machine::Convention& convention = made.target.abi->convention;
  const machine::Placer usage = made.target.abi->place_arguments(pieces);
  if (usage.stack_bytes > 1 << 28) throw Unsupported("a call has more than 256 MiB of arguments");
  builder.function.outgoing_bytes = std::max(
      {builder.function.outgoing_bytes, whole_area(convention), (usage.stack_bytes + 15) & -16});
  const auto at = [&](std::optional<int64_t> offset) {
    return builder.offset(builder.frame(true), offset.value_or(0));
  };
  backend::Exchange exchange;
  for (const Piece& piece : pieces) {
    if (piece.is_copied)
      copy_bytes(made, at(piece.offset), piece.value, builder.word(piece.bytes), false);
  }
  for (const Piece& piece : pieces) {
    if (piece.cell) exchange.given.emplace_back(piece.value, *piece.cell);
    if (piece.offset && !piece.is_copied) builder.store(at(piece.offset), piece.value);
  }
  for (const auto& [cell, offset] : usage.mirrors)
    exchange.given.emplace_back(builder.load(Kind::Int64, at(offset)), cell);
  if (is_variadic) made.target.abi->add_variadic(builder, usage, exchange);
  return exchange;
}

Parts make_call(Expansion& made, Ref target, Pieces pieces, bool is_variadic, Type* type) {
  const Ref call = with_exchange(made.builder, Op::Call, target, pass(made, pieces, is_variadic));
  made.builder.function.has_calls = true;
  pieces.clear();
  add_pieces(made, type, {}, pieces);
  made.target.abi->place_results(pieces);
  for (Piece& piece : pieces)
    piece.value = receive(made.builder, call, piece.type, piece.cell.value_or(0));
  std::span<const Piece> rest = pieces;
  return take_received(made, type, rest);
}

Pieces arguments_of(Expansion& made, CallInst& call) {
  if (!knows_convention(made.target, call.getCallingConv()))
    throw Unsupported("it calls a function with another convention");
  if (call.hasOperandBundles() || call.hasFnAttr("dontcall-error") ||
      call.hasFnAttr("dontcall-warn") || call.hasFnAttr("no_callee_saved_registers") ||
      call.hasFnAttr(Attribute::NoCfCheck))
    throw Unsupported("it has a call that needs LLVM's checks");
  const Function* callee = call.getCalledFunction();
  Pieces pieces;
  for (unsigned at = 0; at < call.arg_size(); ++at) {
    AttributeSet attributes = call.getParamAttributes(at);
    if (callee != nullptr && at < callee->arg_size() && callee->getAttributes().hasParamAttrs(at))
      attributes =
          callee->getAttributes().getParamAttrs(at).addAttributes(call.getContext(), attributes);
    const size_t first = pieces.size();
    add_given(made, typed(made, call.getArgOperand(at)), attributes, pieces);
    for (Piece& piece : std::span(pieces).subspan(first))
      piece.is_variadic = at >= call.getFunctionType()->getNumParams();
  }
  return pieces;
}

// With -fno-plt the address is loaded first.
Ref target_of(Expansion& made, CallInst& call) {
  const Ref target = single(made, call.getCalledOperand());
  return call.hasFnAttr(Attribute::NonLazyBind)
             ? made.builder.append({Op::Copy, Kind::Int64, {target}})
             : target;
}

// The library's is called only to set errno.
Ref square_root(Expansion& made, CallInst& call, const Pieces& pieces) {
  const Function* callee = call.getCalledFunction();
  Type* type = call.getType();
  if (callee == nullptr || !callee->isDeclaration() ||
      callee->getName() != (type->isFloatTy() ? "sqrtf" : "sqrt") || pieces.size() != 1 ||
      call.getArgOperand(0)->getType() != type || !type->isFloatingPointTy() ||
      call.isNoBuiltin() || made.source.hasMinSize() || made.source.hasFnAttribute("no-builtins") ||
      made.source.hasFnAttribute(("no-builtin-" + callee->getName()).str()))
    return 0;
  Builder& builder = made.builder;
  const Ref root = builder.named("fsqrt", pieces[0].type, {pieces[0].value});
  if (root == 0) return 0;
  return builder.unless(
      builder.compare(Op::FAtMost, builder.constant(pieces[0].type, 0), pieces[0].value), root,
      kNearlyAlways,
      [&] { return make_call(made, target_of(made, call), pieces, false, type)[0]; });
}

}  // namespace

void enter_function(Expansion& made) {
  Builder& builder = made.builder;
  const backend::Abi& abi = *made.target.abi;
  const AttributeList attributes = made.source.getAttributes();
  Pieces pieces;
  for (const Argument& argument : made.source.args())
    add_pieces(made, argument.getType(), attributes.getParamAttrs(argument.getArgNo()), pieces);
  made.named = abi.place_arguments(pieces);
  const Ref entry = with_exchange(builder, Op::Entry, 0, {});
  if (made.source.isVarArg()) made.saved_arguments = abi.save_variadic(builder, made.named, entry);
  builder.function.outgoing_bytes = static_cast<int64_t>(abi.convention.argument_area);
  if (!made.named.mirrors.empty() && made.named.stack_bytes <= whole_area(abi.convention))
    throw Unsupported("its caller may have left no room for its arguments");
  for (const auto& [cell, offset] : made.named.mirrors)
    builder.store(builder.offset(builder.incoming(), offset),
                  receive(builder, entry, Kind::Int64, cell));
  for (Piece& piece : pieces) {
    piece.value = piece.cell ? receive(builder, entry, piece.type, *piece.cell)
                             : builder.offset(builder.incoming(), piece.offset.value_or(0));
    if (!piece.cell && !piece.is_copied) piece.value = builder.load(piece.type, piece.value);
  }
  std::span<const Piece> rest = pieces;
  for (const Argument& argument : made.source.args()) {
    const Parts& parts = made.values[&argument] = take_received(made, argument.getType(), rest);
    if (argument.hasStructRetAttr() && abi.convention.result_address.view == nullptr)
      made.result_address = parts[0];
  }
}

void leave_function(Expansion& made, Value* result) {
  Pieces pieces;
  if (result != nullptr)
    add_given(made, typed(made, result), made.source.getAttributes().getRetAttrs(), pieces);
  if (made.result_address != 0) pieces.push_back({{}, Kind::Int64, made.result_address});
  made.target.abi->place_results(pieces);
  backend::Exchange exchange;
  for (const Piece& piece : pieces)
    exchange.given.emplace_back(piece.value, piece.cell.value_or(0));
  with_exchange(made.builder, Op::Return, 0, std::move(exchange));
}

Parts call_library(Expansion& made, const std::string& name, std::span<const Typed> arguments,
                   Type* type) {
  Pieces pieces;
  LLVMContext& context = made.source.getContext();
  const AttributeSet as_int =
      AttributeSet::get(context, {Attribute::get(context, Attribute::SExt)});
  for (const Typed& argument : arguments) add_given(made, argument, as_int, pieces);
  return make_call(made, library_symbol(made, name), pieces, false, type);
}

Parts call(Expansion& made, CallInst& instruction) {
  if (instruction.isMustTailCall()) throw Unsupported("it must make a tail call that Hone cannot");
  const Pieces pieces = arguments_of(made, instruction);
  if (const Ref root = square_root(made, instruction, pieces)) return {root};
  made.builder.function.returns_twice |= instruction.canReturnTwice();
  return make_call(made, target_of(made, instruction), pieces,
                   instruction.getFunctionType()->isVarArg(), instruction.getType());
}

bool tail_call(Expansion& made, CallInst& instruction) {
  const AttributeSet own = made.source.getAttributes().getRetAttrs();
  const auto is_promised = [&](Attribute::AttrKind kind) {
    return own.hasAttribute(kind) && !instruction.hasRetAttr(kind);
  };
  if (made.target.abi->convention.jump_register.view == nullptr || made.result_address != 0 ||
      instruction.hasStructRetAttr() || is_promised(Attribute::SExt) ||
      is_promised(Attribute::ZExt) || instruction.canReturnTwice() ||
      (instruction.isMustTailCall() && made.source.isVarArg()))
    return false;
  Pieces pieces = arguments_of(made, instruction);
  if (Pieces placed = pieces; made.target.abi->place_arguments(placed).stack_bytes != 0 ||
                              any_of(placed, [](const Piece& piece) { return !piece.cell; }))
    return false;
  SmallVector<Kind> kinds;
  add_kinds(made, instruction.getType(), kinds);
  if (kinds.size() > 2) return false;
  const Ref target = target_of(made, instruction);
  with_exchange(made.builder, Op::TailCall, target,
                pass(made, pieces, instruction.getFunctionType()->isVarArg()));
  return true;
}

}  // namespace hone::expand
