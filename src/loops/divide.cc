#include "loops/linear.h"
#include "loops/nest.h"
#include "loops/widen.h"

namespace hone::loops {

using namespace llvm;

namespace {

using Instructions = SmallSetVector<Instruction*, 16>;

// What is computed from some phis within one iteration.
Instructions dependents(const Nest& nest, ArrayRef<PHINode*> phis) {
  Instructions found(phis.begin(), phis.end());
  for (size_t next = 0; next < found.size(); ++next) {
    for (User* user : found[next]->users()) {
      auto* instruction = cast<Instruction>(user);
      const bool wraps = isa<PHINode>(user) && instruction->getParent() == nest.loop.getHeader();
      if (nest.loop.contains(instruction) && !wraps) found.insert(instruction);
    }
  }
  return found;
}

bool on_spine(const Nest& nest, const BasicBlock* block) {
  return nest.loops.getLoopFor(block) == &nest.loop &&
         nest.dominators.dominates(block, nest.loop.getLoopLatch());
}

bool can_lead(const Nest& nest, const Instruction& instruction) {
  if (isa<PHINode>(instruction)) return instruction.getParent() == nest.loop.getHeader();
  if (const auto* load = dyn_cast<LoadInst>(&instruction))
    return load->isSimple() && on_spine(nest, load->getParent());
  return isSafeToSpeculativelyExecute(&instruction) && !instruction.mayReadOrWriteMemory();
}

// Adds all that a phi's next value needs, if that can be computed ahead of the body.
bool add_leading(const Nest& nest, PHINode* phi, Instructions& leading) {
  Instructions needed = leading;
  needed.insert(phi);
  for (size_t next = leading.size(); next < needed.size(); ++next) {
    Instruction* instruction = needed[next];
    if (!can_lead(nest, *instruction)) return false;
    for (Value* operand : instruction->operands()) {
      auto* source = dyn_cast<Instruction>(operand);
      if (source != nullptr && nest.loop.contains(source)) needed.insert(source);
    }
  }
  leading = std::move(needed);
  return true;
}

// As in a running sum whose every value is then converted and stored.
bool frees_more_by_leading(const Nest& nest, PHINode* phi, const Instructions& after) {
  Instructions before;
  return nest.loop.isInnermost() && add_leading(nest, phi, before) && after.size() > before.size();
}

void sort_phis(Nest& nest) {
  SmallVector<PHINode*> others;
  Instructions leading;
  for (PHINode& phi : nest.loop.getHeader()->phis()) {
    if (is_counter(nest, phi)) continue;
    others.push_back(&phi);
    const Instructions after = dependents(nest, &phi);
    const bool steers = any_of(after, [&](const Instruction* user) {
      return nest.loops.getLoopFor(user->getParent()) != &nest.loop;
    });
    if (steers || frees_more_by_leading(nest, &phi, after)) add_leading(nest, &phi, leading);
  }
  for (PHINode* phi : others) {
    (leading.contains(phi) ? nest.leading_phis : nest.carried_phis).push_back(phi);
  }
  for (BasicBlock* block : nest.blocks) {
    for (Instruction& instruction : *block) {
      if (!isa<PHINode>(instruction) && leading.contains(&instruction)) {
        nest.leading.push_back(&instruction);
      }
    }
  }
}

bool is_plain(const Instruction& instruction) {
  if (const auto* load = dyn_cast<LoadInst>(&instruction)) return load->isSimple();
  if (const auto* store = dyn_cast<StoreInst>(&instruction)) return store->isSimple();
  return !instruction.mayHaveSideEffects() && !instruction.mayReadFromMemory();
}

// Later lanes begin before this ends, so it must end. Printing one character does.
bool may_be_overtaken(const Instruction& instruction, const TargetLibraryInfo& library) {
  if (isa<AllocaInst, LifetimeIntrinsic>(instruction) || instruction.getType()->isTokenTy()) {
    return false;
  }
  const auto* call = dyn_cast<CallInst>(&instruction);
  if (call == nullptr) return is_plain(instruction);
  if (call->isInlineAsm() || call->cannotDuplicate() || call->isConvergent() ||
      call->isVolatile() || call->isStrictFP()) {
    return false;
  }
  LibFunc name{};
  const bool known = library.getLibFunc(*call, name);
  if (known && is_contained({LibFunc_putchar, LibFunc_putc, LibFunc_fputc}, name)) return true;
  // Any other call might set the rounding mode, or let another thread write what the front reads.
  if (!call->willReturn() || call->mayThrow()) return false;
  return call->onlyReadsMemory() || isa<MemIntrinsic>(call) || (known && call->onlyWritesMemory());
}

// A place that several lanes may update is best left to them in turn, if no inner loop follows.
bool is_shared_update(const Nest& nest, Instruction& instruction) {
  Value* pointer = getLoadStorePointerOperand(&instruction);
  if (pointer == nullptr || !nest.written.contains(nest.evolution.getSCEV(pointer))) return false;
  const SCEV* stride = address_of(nest, instruction).lane_stride;
  return stride == nullptr || stride->isZero();
}

// The last point that every iteration passes before anything that needs the tail.
Instruction* find_cut(const Nest& nest) {
  const Instructions carried = dependents(nest, nest.carried_phis);
  const BasicBlock* last_loop = nullptr;
  for (const BasicBlock* block : nest.blocks) {
    if (nest.loops.getLoopFor(block) != &nest.loop) last_loop = block;
  }
  Instruction* cut = nullptr;
  for (BasicBlock* block : nest.blocks) {
    for (Instruction& instruction : *block) {
      const bool phi = isa<PHINode>(instruction);
      if (phi && block == nest.loop.getHeader()) continue;
      if (!phi && on_spine(nest, block)) cut = &instruction;
      if (carried.contains(&instruction) || !is_plain(instruction) ||
          (nest.manner == Manner::Vector && !can_widen(nest, instruction)) ||
          (last_loop == nullptr && is_shared_update(nest, instruction))) {
        return cut;
      }
    }
    if (block == last_loop) last_loop = nullptr;
  }
  return cut;
}

void add_subtree(Nest& nest, BasicBlock* block) {
  nest.stretches.back().blocks.push_back(block);
  nest.places[block].stretch = static_cast<int>(nest.stretches.size() - 1);
  for (BasicBlock* child : nest.place(block).children) add_subtree(nest, child);
}

// A stretch goes on for as long as lanes may be apart, or there is only one way on.
bool add_stretch(Nest& nest, BasicBlock* first) {
  nest.stretches.emplace_back();
  const int index = static_cast<int>(nest.stretches.size() - 1);
  BasicBlock* last = first;
  for (BasicBlock* next = first; next != nullptr;) {
    last = std::exchange(next, nullptr);
    nest.stretches.back().blocks.push_back(last);
    nest.places[last].stretch = index;
    const auto& children = nest.place(last).children;
    const auto apart = [&](const BasicBlock* child) { return !nest.has_all_lanes(child); };
    const bool goes_on = any_of(children, apart) || last->getSingleSuccessor() != nullptr;
    for (BasicBlock* child : children) {
      if (apart(child)) {
        add_subtree(nest, child);
      } else if (goes_on && !nest.in_tail(child) && nest.place(child).follows_parent) {
        if (nest.is_inner_header(child)) break;
        next = child;
      }
    }
  }
  SmallPtrSet<const BasicBlock*, 2> exits;
  bool together = !nest.varies(last->getTerminator());
  for (const BasicBlock* block : nest.stretches.back().blocks) {
    for (const BasicBlock* next : successors(block)) {
      if (nest.place(next).stretch == index && next != first) continue;
      exits.insert(next);
      together = together && block == last;
    }
  }
  return together || exits.size() == 1;
}

bool has_front(const Nest& nest) {
  if (nest.loop.isInnermost()) return nest.manner == Manner::Vector;
  return any_of(nest.blocks, [&](const BasicBlock* block) {
    return nest.is_inner_header(block) && !nest.in_tail(block) &&
           (nest.manner == Manner::Vector || nest.has_all_lanes(block));
  });
}

}  // namespace

bool is_counter(const Nest& nest, PHINode& phi) {
  if (!nest.evolution.isSCEVable(phi.getType())) return false;
  const auto* counter = dyn_cast<SCEVAddRecExpr>(nest.evolution.getSCEV(&phi));
  return counter != nullptr && counter->getLoop() == &nest.loop &&
         can_evaluate(nest, counter, &phi);
}

bool divide(Nest& nest, const TargetLibraryInfo& library) {
  for (const BasicBlock* block : nest.loop.blocks()) {
    if (!all_of(*block, [&](const Instruction& one) { return may_be_overtaken(one, library); })) {
      return false;
    }
  }
  find_divergence(nest);
  sort_phis(nest);
  Instruction* cut = find_cut(nest);
  if (cut == &*nest.loop.getHeader()->getFirstNonPHIIt() && nest.loop.isInnermost()) return false;
  BasicBlock* tail = SplitBlock(cut->getParent(), cut, &nest.dominators, &nest.loops);
  find_divergence(nest);
  nest.stretches.emplace_back();
  add_subtree(nest, tail);
  for (const BasicBlock* block : nest.stretches[0].blocks) {
    for (const Instruction& instruction : *block) nest.varying.insert(&instruction);
  }
  if (!has_front(nest)) return false;
  return nest.manner == Manner::Vector || all_of(nest.blocks, [&](BasicBlock* block) {
           return nest.place(block).stretch >= 0 || add_stretch(nest, block);
         });
}

}  // namespace hone::loops
