#include "compile/copies.h"

#include <llvm/IR/IRBuilder.h>

#include <set>

namespace hone {

using namespace llvm;

namespace {

constexpr uint64_t kMaxBytes = 48;
constexpr uint64_t kWordBytes = 8;
constexpr size_t kMaxPieces = 8;

// Where the fields and the gaps between them begin, and then where the struct ends.
std::set<uint64_t> boundaries(const MemCpyInst& copy, uint64_t bytes) {
  std::set<uint64_t> cuts = {bytes};
  for (uint64_t at = 0; at < bytes; at += kWordBytes) cuts.insert(at);
  const MDNode* fields = copy.getMetadata(LLVMContext::MD_tbaa_struct);
  // Each field has an offset, a size and a type.
  for (unsigned at = 0; fields != nullptr && at + 1 < fields->getNumOperands(); at += 3) {
    const auto number = [&](unsigned index) {
      return mdconst::extract<ConstantInt>(fields->getOperand(index))->getLimitedValue(bytes);
    };
    cuts.insert({number(at), std::min(bytes, number(at) + number(at + 1))});
  }
  return cuts;
}

void split(MemCpyInst& copy, uint64_t bytes) {
  const std::set<uint64_t> cuts = boundaries(copy, bytes);
  if (cuts.size() > kMaxPieces + 1) return;
  IRBuilder<> builder(&copy);
  for (const auto [from, to] : zip(cuts, drop_begin(cuts))) {
    Value* offset = builder.getInt64(from);
    // Volatile, or the code generator would join them again.
    Value* piece = builder.CreateAlignedLoad(
        builder.getIntNTy(8 * (to - from)), builder.CreatePtrAdd(copy.getRawSource(), offset),
        commonAlignment(copy.getSourceAlign().valueOrOne(), from), /*isVolatile=*/true);
    builder.CreateAlignedStore(piece, builder.CreatePtrAdd(copy.getRawDest(), offset),
                               commonAlignment(copy.getDestAlign().valueOrOne(), from));
  }
  copy.eraseFromParent();
}

}  // namespace

void copy_by_fields(Function& function) {
  for (Instruction& instruction : make_early_inc_range(instructions(function))) {
    auto* copy = dyn_cast<MemCpyInst>(&instruction);
    const auto* bytes = copy == nullptr ? nullptr : dyn_cast<ConstantInt>(copy->getLength());
    if (bytes != nullptr && !copy->isVolatile() && bytes->getValue().ule(kMaxBytes) &&
        !isa<Constant>(copy->getSource())) {
      split(*copy, bytes->getZExtValue());
    }
  }
}

}  // namespace hone
