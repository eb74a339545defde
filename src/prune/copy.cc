#include <llvm/IR/DebugInfo.h>
#include <llvm/Transforms/Utils/SSAUpdater.h>

#include "loops/fork.h"
#include "prune/rewrite.h"

namespace hone::prune {

using namespace llvm;

namespace {

void join_exits(BasicBlock& block, const SmallPtrSetImpl<BasicBlock*>& region,
                const ValueToValueMapTy& copies) {
  for (BasicBlock* next : successors(&block)) {
    if (region.contains(next)) continue;
    for (PHINode& phi : next->phis()) {
      Value* value = phi.getIncomingValueForBlock(&block);
      Value* copied = copies.lookup(value);
      phi.addIncoming(copied ? copied : value, llvm::cast<BasicBlock>(copies.lookup(&block)));
    }
  }
}

// Gives the uses beyond the region and its copy whichever of the two values reaches them.
void merge_uses(Instruction& original, Instruction& copy,
                const SmallPtrSetImpl<BasicBlock*>& region) {
  SmallVector<Use*> beyond;
  for (Use& use : original.uses()) {
    auto* user = llvm::cast<Instruction>(use.getUser());
    const auto* phi = dyn_cast<PHINode>(user);
    if (!region.contains(phi ? phi->getIncomingBlock(use) : user->getParent()))
      beyond.push_back(&use);
  }
  SmallVector<DbgVariableRecord*> records;
  findDbgValues(&original, records);
  erase_if(records,
           [&](DbgVariableRecord* record) { return region.contains(record->getParent()); });
  if (beyond.empty() && records.empty()) return;
  SSAUpdater updater;
  updater.Initialize(original.getType(), original.getName());
  updater.AddAvailableValue(original.getParent(), &original);
  updater.AddAvailableValue(copy.getParent(), &copy);
  for (Use* use : beyond) updater.RewriteUse(*use);
  updater.UpdateDebugValues(&original, records);
}

}  // namespace

std::optional<size_t> cost_of_copy(ArrayRef<BasicBlock*> region) {
  size_t cost = 0;
  for (const BasicBlock* block : region) {
    if (block->hasAddressTaken() || !all_of(*block, loops::may_copy)) return {};
    cost += count_if(*block, [](const Instruction& each) { return !isa<PHINode>(each); });
  }
  return cost;
}

void copy_region(ArrayRef<BasicBlock*> region, ArrayRef<BasicBlock*> entries,
                 ValueToValueMapTy& copies) {
  BasicBlock* first = region.front();
  const SmallPtrSet<BasicBlock*, 16> inside(region.begin(), region.end());
  SmallVector<BasicBlock*> blocks;
  for (const BasicBlock* block : region) {
    blocks.push_back(CloneBasicBlock(block, copies, ".copy", first->getParent()));
    blocks.back()->moveBefore(first);
    copies[block] = blocks.back();
  }
  remapInstructionsInBlocks(blocks, copies);
  for (BasicBlock* block : {first, blocks.front()}) {
    for (PHINode& phi : block->phis()) {
      phi.removeIncomingValueIf(
          [&](unsigned at) {
            return is_contained(entries, phi.getIncomingBlock(at)) == (block == first);
          },
          /*DeletePHIIfEmpty=*/false);
    }
  }
  for (BasicBlock* entry : entries)
    entry->getTerminator()->replaceSuccessorWith(first, blocks.front());
  for (BasicBlock* block : region) join_exits(*block, inside, copies);
  for (BasicBlock* block : region) {
    for (Instruction& original : *block) {
      if (Value* copy = copies.lookup(&original))
        merge_uses(original, *llvm::cast<Instruction>(copy), inside);
    }
  }
}

}  // namespace hone::prune
