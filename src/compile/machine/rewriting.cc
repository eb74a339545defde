#include <llvm/CodeGen/MachineBlockFrequencyInfo.h>
#include <llvm/CodeGen/MachineFunctionPass.h>
#include <llvm/CodeGen/TargetSubtargetInfo.h>

#include <future>

#include "compile/machine/instructions.h"
#include "compile/machine/lifting.h"
#include "compile/machine/passes.h"
#include "superopt/rules/rewriter.h"

namespace hone {

using namespace llvm;

namespace {

bool may_rewrite(const MachineFunction& function) {
  const Function& source = function.getFunction();
  return is_contained<unsigned>({CallingConv::C, CallingConv::Fast}, source.getCallingConv()) &&
         !source.hasOptNone() && !source.hasFnAttribute(Attribute::Naked) &&
         !source.hasFnAttribute("no_caller_saved_registers") &&
         !source.hasFnAttribute("zero-call-used-regs") &&
         !source.hasFnAttribute("patchable-function") && !source.hasFnAttribute("split-stack") &&
         !function.hasInlineAsm() && !function.callsEHReturn() && !is_hardened(function);
}

auto& description_ahead() {
  static std::future<Result<std::unique_ptr<machine::Description>>> only;
  return only;
}

class Rewriting : public MachineFunctionPass {
 public:
  explicit Rewriting(Rewrites rewrites) : MachineFunctionPass(id), rewrites_(std::move(rewrites)) {}

  StringRef getPassName() const override { return "Hone: rewrite"; }

  bool doFinalization(Module& /*module*/) override {
    if (!harvest_.empty()) std::ignore = write_atomically(rewrites_.harvest, harvest_);
    return false;
  }

 protected:
  void getAnalysisUsage(AnalysisUsage& usage) const override {
    if (weighs()) usage.addRequired<MachineBlockFrequencyInfoWrapperPass>();
    MachineFunctionPass::getAnalysisUsage(usage);
  }

  bool runOnMachineFunction(MachineFunction& function) override {
    if (!may_rewrite(function)) return false;
    const auto changed = rewrite(function);
    if (!changed) function.getFunction().getContext().emitError("hone: " + changed.error().message);
    return changed.value_or(false);
  }

 private:
  struct Cpu {
    assembly::Assembler assembler;
    Lifter lifter;

    Cpu(const machine::Description& description, assembly::Assembler own)
        : assembler(std::move(own)), lifter(description, assembler) {}
  };

  bool weighs() const { return !rewrites_.harvest.empty() && rewrites_.goal == Goal::Speed; }

  Result<Cpu*> cpu_of(const MachineFunction& function) {
    const TargetSubtargetInfo& target = function.getSubtarget();
    if (!description_) {
      description_ = HONE_TRY(description_ahead().valid()
                                  ? description_ahead().get()
                                  : machine::load_target(target.getTargetTriple().getArchName()));
      rewriter_ = std::make_unique<superopt::Rewriter>(*description_, rewrites_.goal == Goal::Size
                                                                          ? superopt::Goal::Size
                                                                          : superopt::Goal::Speed);
      for (const std::string& rule : rewrites_.rules) HONE_CHECK(rewriter_->add(rule));
    }
    std::unique_ptr<Cpu>& cpu = cpus_[&target];
    const assembly::Cpu wanted = {target.getTargetTriple().str(), target.getCPU().str(),
                                  target.getFeatureString().str()};
    if (!cpu)
      cpu = std::make_unique<Cpu>(*description_, HONE_TRY(assembly::Assembler::create(wanted)));
    if (harvest_.empty() && !rewrites_.harvest.empty())
      harvest_ = formatted("{} {} {}\n", wanted.triple, wanted.name, wanted.features);
    return cpu.get();
  }

  // A debugger must not show a variable from a register that no longer has its value.
  static void forget_values(const Lifter& lifter, MachineInstr& first, superopt::Cells stale) {
    for (MachineInstr& later : make_range(first.getIterator(), first.getParent()->instr_end())) {
      for (const MachineOperand& operand : later.operands()) {
        const auto where = operand.isReg() ? lifter.named(operand.getReg()) : std::nullopt;
        if (!where || !superopt::has(stale, where->cell)) continue;
        if (later.isDebugValue()) later.setDebugValueUndef();
        if (operand.isDef() && &later != &first) stale &= ~superopt::cell_bit(where->cell);
      }
      if (stale == 0) return;
    }
  }

  static void apply(const Lifter& lifter, const superopt::Change& change,
                    std::vector<MachineInstr*>& origins) {
    const auto first = origins.begin() + static_cast<ptrdiff_t>(change.first);
    const auto end = origins.begin() + static_cast<ptrdiff_t>(change.end);
    if (end[-1]->getMF()->getFunction().getSubprogram() != nullptr) {
      for (MachineInstr& within : make_range((*first)->getIterator(), end[-1]->getIterator())) {
        if (within.isDebugValue()) within.setDebugValueUndef();
      }
      forget_values(lifter, *end[-1], change.unsettled);
    }
    std::vector<MachineInstr*> made;
    made.reserve(change.code.size());
    for (const machine::Instruction& instruction : change.code)
      made.push_back(lifter.lower(instruction, **first));
    for (MachineInstr* old : make_range(first, end)) old->eraseFromParent();
    origins.insert_range(origins.erase(first, end), made);
  }

  Result<bool> rewrite(MachineFunction& function) {
    Cpu& cpu = *HONE_TRY(cpu_of(function));
    bool has_changed = false;
    for (auto& [stretch, origins] : cpu.lifter.lift(function)) {
      const uint64_t weight = weighs() ? getAnalysis<MachineBlockFrequencyInfoWrapperPass>()
                                             .getMBFI()
                                             .getBlockProfileCount(origins[0]->getParent())
                                             .value_or(0)
                                       : 1;
      if (!rewrites_.harvest.empty() && weight > 0)
        harvest_ += formatted("{} {}\n", weight, text_of(*description_, stretch));
      for (const superopt::Change& change : rewriter_->rewrite(cpu.assembler, stretch)) {
        apply(cpu.lifter, change, origins);
        has_changed = true;
      }
    }
    return has_changed;
  }

  static inline char id = 0;
  Rewrites rewrites_;
  std::unique_ptr<machine::Description> description_;
  std::unique_ptr<superopt::Rewriter> rewriter_;
  std::map<const TargetSubtargetInfo*, std::unique_ptr<Cpu>> cpus_;
  std::string harvest_;
};

}  // namespace

void prepare_rewriter(const Triple& triple) {
  description_ahead() =
      std::async([name = triple.getArchName().str()] { return machine::load_target(name); });
}

Pass* make_rewriter(Rewrites rewrites) { return new Rewriting(std::move(rewrites)); }

}  // namespace hone
