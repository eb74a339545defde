// The expander: LLVM's IR to register transfers, by a template for each instruction.
//
// A value is a list of parts, each of which fits a register. An aggregate has those of its members,
// a wide integer its words from the lowest, and a vector one for each lane unless a register holds
// it whole. An integer of an odd width has zeros above it, so a truth value is 0 or 1.
#pragma once

#include "backend/backend.h"
#include "expand/llvm.h"

namespace hone::expand {

using backend::Builder;
using backend::Index;
using backend::Op;
using backend::Ref;
using backend::Unsupported;
using Kind = backend::Type;
using Parts = llvm::SmallVector<Ref, 2>;

struct Typed {
  Parts parts;
  llvm::Type* type;

  unsigned bits() const {
    return type->isPointerTy() ? 64 : type->getPrimitiveSizeInBits().getFixedValue();
  }
};

// What the expansion of one function has made so far.
struct Expansion {
  Builder builder;
  const backend::Target& target;
  const llvm::TargetMachine& machine;
  llvm::Function& source;
  const llvm::DataLayout& layout = source.getDataLayout();

  llvm::DenseMap<const llvm::Value*, Parts> values = llvm::DenseMap<const llvm::Value*, Parts>();
  llvm::DenseMap<Ref, std::pair<llvm::Type*, Parts>> lanes =
      decltype(lanes)();  // Of vectors that were put together.
  llvm::DenseMap<llvm::GlobalValue*, Index> globals = decltype(globals)();
  llvm::DenseMap<llvm::BasicBlock*, Index> addresses = decltype(addresses)();
  std::map<std::tuple<Op, Ref, Ref, Index>, Ref> quotients = {};

  hone::machine::Placer named{target.abi->convention};  // By the function's own arguments.
  Ref saved_arguments = 0;
  Ref result_address = 0;
};

// Why the function must be left to LLVM, whatever its instructions. Empty if it need not.
std::string obstacle(llvm::Function& function, const llvm::TargetMachine& machine,
                     const backend::Target& target);

// Gives the C convention to those that only this module calls, if Hone knows no other.
void prepare(llvm::Module& module, const backend::Target& target);
bool knows_convention(const backend::Target& target, unsigned convention);

// Has LLVM lower what it has utilities for. The function means the same afterwards.
void prepare(llvm::Function& function);

// function.cc
void expand_body(Expansion& made);

// values.cc
[[noreturn]] void refuse(const llvm::Type& type);
void add_kinds(Expansion& made, llvm::Type* type, llvm::SmallVectorImpl<Kind>& kinds);
Kind kind_of(Expansion& made, llvm::Type* type);  // Of one that has one part.
Typed typed(Expansion& made, llvm::Value* value);
Ref single(Expansion& made, llvm::Value* value);
std::string symbol_name(const llvm::GlobalValue& global);
Index address_of(Expansion& made, llvm::BasicBlock& block);
Ref library_symbol(Expansion& made, const std::string& name);

// An instruction or a constant that only computes.
Parts compute(Expansion& made, llvm::Operator& operation);
Parts choose(Expansion& made, Ref flag, const Parts& if_true, const Parts& if_false);

// memory.cc
Parts load(Expansion& made, llvm::Type* type, Ref address, bool is_volatile);
void store(Expansion& made, const Typed& value, Ref address);
void copy_bytes(Expansion& made, Ref to, Ref from, Ref count, bool may_overlap);
void fill_bytes(Expansion& made, Ref to, Ref byte, Ref count);
Parts access(Expansion& made, llvm::Instruction& instruction);
Ref element_address(Expansion& made, llvm::GEPOperator& operation);

// integers.cc
Kind container(unsigned bits);
Parts integer_constant(Builder& builder, const llvm::APInt& value);
Parts normal(Builder& builder, Parts parts, unsigned bits);  // With zeros above its bits again.
Parts resize(Builder& builder, const Typed& value, unsigned bits, bool is_signed);
Parts arithmetic(Expansion& made, unsigned opcode, const Typed& left, const Typed& right);
Ref compare_integers(Builder& builder, llvm::CmpInst::Predicate predicate, const Typed& left,
                     const Typed& right);

// division.cc
Ref divide(Expansion& made, unsigned opcode, Ref left, Ref right, const llvm::Instruction* origin);

// reals.cc
Ref compare_reals(Builder& builder, llvm::CmpInst::Predicate predicate, Ref left, Ref right);
Parts convert_real(Expansion& made, unsigned opcode, const Typed& value, llvm::Type* type);
Ref real_arithmetic(Expansion& made, unsigned opcode, const Typed& left, const Typed& right);
Parts real_intrinsic(Expansion& made, const llvm::CallBase& call, llvm::Intrinsic::ID id,
                     std::span<const Typed> arguments);

// vectors.cc
using Scalar = llvm::function_ref<Parts(std::span<const Typed> operands)>;
bool is_whole(Expansion& made, const llvm::Type* type);
Parts lanes_of(Expansion& made, const Typed& vector);
Parts vector_of(Expansion& made, const Parts& lanes, llvm::Type* type);
Parts reinterpret(Expansion& made, const Typed& value, llvm::Type* type);
Parts by_lanes(Expansion& made, std::span<const Typed> operands, llvm::Type* type, Scalar scalar);
Ref whole_operation(Expansion& made, llvm::Operator& operation);  // Zero if no rule does it.
Parts rearrange(Expansion& made, llvm::Operator& operation);

// calls.cc
void enter_function(Expansion& made);
void leave_function(Expansion& made, llvm::Value* result);
Parts call_library(Expansion& made, const std::string& name, std::span<const Typed> arguments,
                   llvm::Type* type);
Parts call(Expansion& made, llvm::CallInst& instruction);
bool tail_call(Expansion& made, llvm::CallInst& instruction);  // False if it cannot be one.

// intrinsics.cc
Parts intrinsic(Expansion& made, llvm::IntrinsicInst& call);
Parts empty_assembly(Expansion& made, llvm::CallInst& call);

// bits.cc: the intrinsics on integers. Empty for any other.
Parts integer_intrinsic(Expansion& made, llvm::Intrinsic::ID id, std::span<const Typed> arguments,
                        llvm::Type* type);

}  // namespace hone::expand
