// Addresses, loads and stores, atomics, and the frame.
#include <llvm/IR/GetElementPtrTypeIterator.h>

#include "expand/expansion.h"

namespace hone::expand {

using namespace llvm;

namespace {

// A copy that would take more loads than this is a call.
constexpr size_t kMostPieces = 8;

using Members = SmallVector<std::pair<Type*, int64_t>>;

// With their offsets. None if it is no aggregate, and no vector that is kept by lanes.
std::optional<Members> members_of(Expansion& made, Type* type) {
  Members members;
  if (auto* record = dyn_cast<StructType>(type)) {
    for (const auto [member, offset] :
         zip(record->elements(), made.layout.getStructLayout(record)->getMemberOffsets()))
      members.emplace_back(member, offset.getFixedValue());
    return members;
  }
  const bool is_array = type->isArrayTy();
  if (!is_array && (!type->isVectorTy() || is_whole(made, type))) return {};
  Type* member = GetElementPtrInst::getTypeAtIndex(type, uint64_t{0});
  const uint64_t step =
      is_array ? made.layout.getTypeAllocSize(member) : made.layout.getTypeStoreSize(member);
  const uint64_t count =
      is_array ? type->getArrayNumElements() : cast<FixedVectorType>(type)->getNumElements();
  for (uint64_t at = 0; at < count; ++at) members.emplace_back(member, at * step);
  return members;
}

// Lanes that are not whole bytes lie side by side, as in an integer.
Type* as_stored(Type* type) {
  const bool is_packed =
      type->isIntOrIntVectorTy() && type->isVectorTy() && type->getScalarSizeInBits() % 8 != 0;
  return is_packed ? IntegerType::get(type->getContext(), type->getPrimitiveSizeInBits()) : type;
}

// Calls `visit` with each piece of an integer that one access can move, and its offset.
void for_each_piece(unsigned bits, function_ref<void(Kind, unsigned)> visit) {
  const unsigned bytes = divideCeil(bits, 8);
  for (unsigned at = 0; at < bytes;) {
    const unsigned size = std::bit_floor(std::min(bytes - at, 8U));
    visit(backend::integer_type(8 * size), at);
    at += size;
  }
}

Parts load_integer(Builder& builder, unsigned bits, Ref address, bool is_volatile) {
  Parts parts;
  for_each_piece(bits, [&](Kind kind, unsigned at) {
    const Ref piece =
        builder.resize(Op::ZeroExtend, builder.load(kind, builder.offset(address, at), is_volatile),
                       container(bits));
    if (at % 8 == 0) {
      parts.push_back(piece);
    } else {
      parts.back() =
          builder.binary(Op::Or, parts.back(), builder.with(Op::ShiftLeft, piece, 8 * (at % 8)));
    }
  });
  return bits % 8 == 0 ? parts : normal(builder, parts, bits);
}

// The accesses that cover so many bytes, the last perhaps overlapping. None if they are too many.
std::optional<SmallVector<std::pair<Kind, int64_t>>> pieces_for(Expansion& made, Ref count,
                                                                bool may_use_vectors) {
  const int64_t bytes = made.builder.function.known(count).value_or(-1);
  const uint64_t widest = may_use_vectors && made.builder.has_vectors() ? 16 : 8;
  if (bytes < 0 ||
      std::cmp_greater(bytes, widest * (made.source.hasMinSize() ? kMostPieces / 2 : kMostPieces)))
    return {};
  SmallVector<std::pair<Kind, int64_t>> pieces;
  for (int64_t at = 0; at < bytes;) {
    const auto size = static_cast<int64_t>(
        std::min({std::bit_floor<uint64_t>(bytes), std::bit_ceil<uint64_t>(bytes - at), widest}));
    pieces.emplace_back(size == 16 ? Kind::Vector128 : backend::integer_type(8 * size),
                        std::min(at, bytes - size));
    at += size;
  }
  return pieces;
}

Ref atomic(Expansion& made, const char* name, Kind result, std::array<Ref, 3> operands,
           uint8_t size = 0) {
  const Ref made_ref = made.builder.named(name, result, operands, size, true);
  if (made_ref == 0)
    throw Unsupported(formatted("the target lacks the atomic operation '{}'", name));
  return made_ref;
}

// The integer that an atomic access moves.
Kind atomic_kind(Expansion& made, Type* type, Align alignment) {
  const unsigned bits = made.layout.getTypeSizeInBits(type);
  if (type->isVectorTy() || width_of(kind_of(made, type)) != bits || 8 * alignment.value() < bits)
    throw Unsupported("it has an unusual atomic access");
  return backend::integer_type(bits);
}

Parts load_instruction(Expansion& made, LoadInst& instruction) {
  const Ref address = single(made, instruction.getPointerOperand());
  Type* type = instruction.getType();
  SmallVector<Kind> kinds;
  add_kinds(made, type, kinds);
  if (!instruction.isAtomic()) return load(made, type, address, instruction.isVolatile());
  const Kind kind = atomic_kind(made, type, instruction.getAlign());
  const Ref bits = isAcquireOrStronger(instruction.getOrdering())
                       ? atomic(made, "load_acquire", kind, {address}, width_of(kind))
                       : made.builder.load(kind, address, true);
  return {made.builder.reinterpret(bits, kinds[0])};
}

void store_instruction(Expansion& made, StoreInst& instruction) {
  const Typed value = typed(made, instruction.getValueOperand());
  const Ref address = single(made, instruction.getPointerOperand());
  const Kind kind =
      instruction.isAtomic() ? atomic_kind(made, value.type, instruction.getAlign()) : Kind::None;
  if (!isReleaseOrStronger(instruction.getOrdering())) {
    store(made, value, address);
    return;
  }
  atomic(made,
         instruction.getOrdering() == AtomicOrdering::Release ? "store_release" : "store_in_order",
         Kind::None, {address, made.builder.reinterpret(value.parts[0], kind)});
}

Ref read_and_write(Expansion& made, AtomicRMWInst& instruction) {
  Builder& builder = made.builder;
  const Kind kind = atomic_kind(made, instruction.getType(), instruction.getAlign());
  Ref value = builder.reinterpret(single(made, instruction.getValOperand()), kind);
  if (instruction.getOperation() == AtomicRMWInst::Sub)
    value = builder.binary(Op::Sub, builder.constant(kind, 0), value);
  const char* name = instruction.getOperation() == AtomicRMWInst::Xchg ? "exchange" : "fetch_add";
  return builder.reinterpret(
      atomic(made, name, kind, {single(made, instruction.getPointerOperand()), value}),
      kind_of(made, instruction.getType()));
}

Parts compare_exchange(Expansion& made, AtomicCmpXchgInst& instruction) {
  const Kind kind =
      atomic_kind(made, instruction.getCompareOperand()->getType(), instruction.getAlign());
  const Ref expected = single(made, instruction.getCompareOperand());
  const Ref old = atomic(made, "compare_exchange", kind,
                         {single(made, instruction.getPointerOperand()), expected,
                          single(made, instruction.getNewValOperand())});
  return {old, made.builder.flag(made.builder.compare(Op::Equal, old, expected))};
}

// One that is made as the function runs lies above the outgoing arguments.
Ref allocate(Expansion& made, AllocaInst& instruction) {
  Builder& builder = made.builder;
  const auto alignment = static_cast<int64_t>(instruction.getAlign().value());
  if (instruction.isStaticAlloca()) {
    const bool is_named = made.target.is_simulated() &&
                          made.source.getParent()->getNamedValue(instruction.getName()) == nullptr;
    const TypeSize size =
        instruction.getAllocationSize(made.layout).value_or(TypeSize::getFixed(UINT32_MAX));
    return builder.slot(std::max<int64_t>(static_cast<int64_t>(size.getKnownMinValue()), 1),
                        alignment, is_named ? instruction.getName().str() : "");
  }
  builder.function.moves_stack = builder.function.keeps_frame_pointer = true;
  const auto usual = static_cast<int64_t>(made.target.abi->convention.stack_alignment);
  const Ref count = resize(builder, typed(made, instruction.getArraySize()), 64, false)[0];
  const Ref bytes = builder.with(
      Op::Mul, count,
      static_cast<int64_t>(
          made.layout.getTypeAllocSize(instruction.getAllocatedType()).getFixedValue()));
  const Ref size =
      builder.aligned_up(builder.offset(bytes, std::max<int64_t>(alignment - usual, 0)), usual);
  const Ref bottom = builder.binary(Op::Sub, builder.effect({Op::StackPointer, Kind::Int64}), size);
  builder.effect({Op::SetStack, Kind::None, {bottom}});
  const Ref address = builder.binary(Op::Add, bottom, builder.past_outgoing(0));
  return alignment > usual ? builder.aligned_up(address, alignment) : address;
}

}  // namespace

Parts load(Expansion& made, Type* type, Ref address, bool is_volatile) {
  if (Type* stored = as_stored(type); stored != type)
    return reinterpret(made, {load(made, stored, address, is_volatile), stored}, type);
  if (type->isIntegerTy())
    return load_integer(made.builder, type->getIntegerBitWidth(), address, is_volatile);
  const auto members = members_of(made, type);
  if (!members) return {made.builder.load(kind_of(made, type), address, is_volatile)};
  Parts parts;
  for (const auto& [member, offset] : *members)
    parts.append(load(made, member, made.builder.offset(address, offset), is_volatile));
  return parts;
}

void store(Expansion& made, const Typed& value, Ref address) {
  Builder& builder = made.builder;
  if (Type* stored = as_stored(value.type); stored != value.type) {
    store(made, {reinterpret(made, value, stored), stored}, address);
  } else if (value.type->isIntegerTy()) {
    for_each_piece(value.bits(), [&](Kind kind, unsigned at) {
      const Ref word = value.parts[at / 8];
      const Ref piece = builder.resize(
          Op::ZeroExtend, at % 8 == 0 ? word : builder.with(Op::ShiftRight, word, 8 * (at % 8)),
          kind);
      builder.store(builder.offset(address, at), piece);
    });
  } else if (const auto members = members_of(made, value.type)) {
    SmallVector<Kind> kinds;
    for (const auto& [member, offset] : *members) {
      const size_t first = kinds.size();
      add_kinds(made, member, kinds);
      store(made, {Parts(ArrayRef(value.parts).slice(first, kinds.size() - first)), member},
            builder.offset(address, offset));
    }
  } else {
    builder.store(address, value.parts[0]);
  }
}

void copy_bytes(Expansion& made, Ref to, Ref from, Ref count, bool may_overlap) {
  Builder& builder = made.builder;
  const auto pieces = pieces_for(made, count, true);
  if (!pieces) {
    Type* word = Type::getInt64Ty(made.source.getContext());
    call_library(made, may_overlap ? "memmove" : "memcpy",
                 std::array<Typed, 3>{{{{to}, word}, {{from}, word}, {{count}, word}}}, word);
    return;
  }
  Parts values;
  for (const auto& [kind, offset] : *pieces)
    values.push_back(builder.load(kind, builder.offset(from, offset)));
  for (const auto& [value, piece] : zip(values, *pieces))
    builder.store(builder.offset(to, piece.second), value);
}

void fill_bytes(Expansion& made, Ref to, Ref byte, Ref count) {
  Builder& builder = made.builder;
  const auto known = builder.function.known(byte);
  const Ref wide = builder.resize(Op::ZeroExtend, byte, Kind::Int64);
  const auto pieces = pieces_for(made, count, known.has_value());
  if (!pieces) {
    Type* word = Type::getInt64Ty(made.source.getContext());
    call_library(made, "memset",
                 std::array<Typed, 3>{{{{to}, word}, {{wide}, word}, {{count}, word}}}, word);
    return;
  }
  constexpr int64_t kEachByte = 0x0101010101010101;
  const Ref word = builder.with(Op::Mul, wide, kEachByte);
  const uint64_t bits = static_cast<uint64_t>(known.value_or(0) & 0xff) * kEachByte;
  for (const auto& [kind, offset] : *pieces) {
    const Ref value = kind == Kind::Vector128 ? builder.pooled(kind, bits, bits)
                                              : builder.resize(Op::ZeroExtend, word, kind);
    builder.store(builder.offset(to, offset), value);
  }
}

Parts access(Expansion& made, Instruction& instruction) {
  if (auto* own = dyn_cast<LoadInst>(&instruction)) return load_instruction(made, *own);
  if (auto* own = dyn_cast<AllocaInst>(&instruction)) return {allocate(made, *own)};
  if (auto* own = dyn_cast<AtomicRMWInst>(&instruction)) return {read_and_write(made, *own)};
  if (auto* own = dyn_cast<AtomicCmpXchgInst>(&instruction)) return compare_exchange(made, *own);
  if (auto* own = dyn_cast<StoreInst>(&instruction)) {
    store_instruction(made, *own);
    return {};
  }
  const auto& fence = cast<FenceInst>(instruction);
  made.builder.effect({Op::Barrier});
  if (fence.getSyncScopeID() != SyncScope::SingleThread)
    atomic(made,
           fence.getOrdering() == AtomicOrdering::SequentiallyConsistent ? "fence" : "light_fence",
           Kind::None, {});
  return {};
}

Ref element_address(Expansion& made, GEPOperator& operation) {
  if (operation.getType()->isVectorTy()) refuse(*operation.getType());
  Builder& builder = made.builder;
  Ref address = single(made, operation.getPointerOperand());
  uint64_t offset = 0;
  for (auto step = gep_type_begin(operation); step != gep_type_end(operation); ++step) {
    const auto* known = dyn_cast<ConstantInt>(step.getOperand());
    if (StructType* record = step.getStructTypeOrNull()) {
      offset += made.layout.getStructLayout(record)->getElementOffset(known->getZExtValue());
      continue;
    }
    const uint64_t stride = step.getSequentialElementStride(made.layout).getKnownMinValue();
    if (known != nullptr) {
      offset += stride * known->getValue().sextOrTrunc(64).getZExtValue();
    } else {
      const Ref index = resize(builder, typed(made, step.getOperand()), 64, true)[0];
      address = builder.binary(
          Op::Add, address,
          stride == 1 ? index : builder.with(Op::Mul, index, static_cast<int64_t>(stride)));
    }
  }
  return builder.offset(address, static_cast<int64_t>(offset));
}

}  // namespace hone::expand
