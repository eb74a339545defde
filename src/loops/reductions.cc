// Two things that tie an iteration to the one before, and need not.
#include <llvm/Transforms/Utils/LoopUtils.h>

#include "loops/nest.h"

namespace hone::loops {

using namespace llvm;

namespace {

using Chain = SmallSetVector<Instruction*, 8>;

// The reduction that an instruction is a step of. None where it only passes the value on.
std::optional<Intrinsic::ID> step_of(const Instruction& instruction, const Chain& chain) {
  const auto linked = [&](Value* value) { return chain.contains(dyn_cast<Instruction>(value)); };
  const auto links = count_if(instruction.operands(), linked);
  if (isa<PHINode>(instruction) && std::cmp_equal(links, instruction.getNumOperands())) {
    return Intrinsic::not_intrinsic;
  }
  if (isa<SelectInst>(instruction) && links == 2 && !linked(instruction.getOperand(0))) {
    return Intrinsic::not_intrinsic;
  }
  if (links != 1) return {};
  if (const auto* extreme = dyn_cast<MinMaxIntrinsic>(&instruction)) {
    return getMinMaxReductionIntrinsicID(extreme->getIntrinsicID());
  }
  if (instruction.getOpcode() == Instruction::Sub && linked(instruction.getOperand(0))) {
    return Intrinsic::vector_reduce_add;
  }
  if (!isa<BinaryOperator>(instruction) || !instruction.isAssociative()) return {};
  return getReductionForBinop(cast<BinaryOperator>(instruction).getOpcode());
}

void privatize(Loop& loop, PHINode& phi, ScalarEvolution& evolution) {
  auto* result = dyn_cast<Instruction>(phi.getIncomingValueForBlock(loop.getLoopLatch()));
  Chain chain;
  chain.insert(&phi);
  for (size_t next = 0; next < chain.size(); ++next) {
    for (User* user : chain[next]->users()) {
      auto* instruction = cast<Instruction>(user);
      const bool leaves = !loop.contains(instruction) ||
                          (isa<PHINode>(user) && instruction->getParent() == phi.getParent());
      if (leaves && chain[next] != result) return;
      if (!leaves) chain.insert(instruction);
    }
  }
  Intrinsic::ID kind = Intrinsic::not_intrinsic;
  for (const Instruction* link : drop_begin(chain)) {
    const auto step = step_of(*link, chain);
    if (!step || (*step != 0 && kind != 0 && *step != kind)) return;
    if (*step != 0) kind = *step;
  }
  if (kind == 0 || !chain.contains(result)) return;

  evolution.forgetLoop(&loop);
  for (Instruction* link : chain) link->dropPoisonGeneratingAnnotations();
  phi.replaceAllUsesWith(getReductionIdentity(kind, phi.getType(), {}));
  IRBuilder<> builder(loop.getLoopLatch()->getTerminator());
  const unsigned opcode = getArithmeticReductionInstruction(kind);
  Value* total =
      opcode == Instruction::ICmp
          ? builder.CreateBinaryIntrinsic(getMinMaxReductionIntrinsicOp(kind), &phi, result)
          : builder.CreateBinOp(static_cast<Instruction::BinaryOps>(opcode), &phi, result);
  result->replaceUsesWithIf(total, [&](const Use& use) {
    return use.getUser() == &phi ||
           (use.getUser() != total && !chain.contains(cast<Instruction>(use.getUser())));
  });
}

bool is_square_root(const Instruction& instruction, const TargetLibraryInfo& library) {
  const auto* call = dyn_cast<CallInst>(&instruction);
  LibFunc name{};
  return call != nullptr && !call->doesNotAccessMemory() && !call->isStrictFP() &&
         library.getLibFunc(*call, name) && (name == LibFunc_sqrt || name == LibFunc_sqrtf);
}

bool may_touch_errno(const Instruction& instruction, const CallInst& root, AAResults& aliases) {
  if (!isa<LoadInst, StoreInst>(instruction)) {
    return instruction.mayReadOrWriteMemory() && !isAssumeLikeIntrinsic(&instruction);
  }
  const Type* type = getLoadStoreType(&instruction);
  if (type->isFPOrFPVectorTy() || type->isPointerTy()) return false;
  return isModOrRefSet(aliases.getModRefInfo(&root, MemoryLocation::get(&instruction)));
}

}  // namespace

void privatize_reductions(Loop& loop, ScalarEvolution& evolution) {
  for (PHINode& phi : loop.getHeader()->phis()) {
    if (phi.getType()->isIntegerTy() && !isa<SCEVAddRecExpr>(evolution.getSCEV(&phi))) {
      privatize(loop, phi, evolution);
    }
  }
}

bool defer_errno(Loop& loop, FunctionAnalysisManager& analyses) {
  Function& function = *loop.getHeader()->getParent();
  SmallVector<CallInst*> roots;
  SmallVector<Instruction*> others;
  for (BasicBlock* block : loop.blocks()) {
    for (Instruction& instruction : *block) {
      if (is_square_root(instruction, analyses.getResult<TargetLibraryAnalysis>(function))) {
        roots.push_back(cast<CallInst>(&instruction));
      } else {
        others.push_back(&instruction);
      }
    }
  }
  if (roots.empty() || !loop.isLoopSimplifyForm() || any_of(others, [&](const Instruction* other) {
        return isa<InvokeInst>(other) ||
               may_touch_errno(*other, *roots[0], analyses.getResult<AAManager>(function));
      })) {
    return false;
  }

  IRBuilder<> builder(&function.getEntryBlock(), function.getEntryBlock().begin());
  Type* word = builder.getIntNTy(roots[0]->getType()->getPrimitiveSizeInBits());
  Value* failed = builder.CreateAlloca(word);
  builder.SetInsertPoint(loop.getLoopPreheader()->getTerminator());
  builder.CreateStore(ConstantInt::get(word, 0), failed);
  SmallVector<BasicBlock*> exits;
  loop.getUniqueExitBlocks(exits);
  for (BasicBlock* exit : exits) {
    builder.SetInsertPoint(exit->getFirstInsertionPt());
    Value* any = builder.CreateIsNotNull(builder.CreateLoad(word, failed));
    Instruction* again = roots[0]->clone();
    again->setOperand(0, ConstantFP::get(again->getType(), -1));
    again->dropUBImplyingAttrsAndMetadata();
    again->insertBefore(
        SplitBlockAndInsertIfThen(any, builder.GetInsertPoint(), false)->getIterator());
  }
  for (CallInst* root : roots) {
    builder.SetInsertPoint(root);
    Value* operand = root->getArgOperand(0);
    Value* negative = builder.CreateFCmpOLT(operand, ConstantFP::get(root->getType(), 0));
    builder.CreateStore(
        builder.CreateOr(builder.CreateLoad(word, failed), builder.CreateSExt(negative, word)),
        failed);
    root->replaceAllUsesWith(builder.CreateUnaryIntrinsic(Intrinsic::sqrt, operand, root));
    root->eraseFromParent();
  }
  return true;
}

}  // namespace hone::loops
