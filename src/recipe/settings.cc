// The pool's code generator settings. A function's options must be ones that LLVM reads as it
// compiles that function, not as it builds its pipeline.
#include "recipe/pool.h"

namespace hone::pool {
namespace {

using enum Effect;

// clang-format off
constexpr Setting kFunctionSettings[] = {
  {"aggressive-cse", 0.2, kNative, Option, "aggressive-machine-cse=1"},
  {"branch-merging=never", 0.1, kX86, Option, "x86-br-merging-base-cost=-1"},
  {"branch-merging=often", 0.1, kX86, Option, "x86-br-merging-base-cost=10"},
  {"cmov=never", 0.05, kX86, Option, "x86-cmov-converter-force-all=1"},
  {"cmov=always", 0.05, kX86, Skip, "x86-cmov-conversion"},
  {"costly-saves", 0.2, kNative, Option, "regalloc-csr-first-time-cost=100000"},
  {"fast-lea", 0.1, kX86, Feature, "-slow-3ops-lea"},
  {"frame-pointer", 0.4, kX86 | kAArch64 | kRiscV, Attribute, "frame-pointer=all"},
  {"greedy-classes", 0.05, kNative, Option, "greedy-regclass-priority-trumps-globalness=1"},
  {"greedy-reverse", 0.2, kNative, Option, "greedy-reverse-local-assignment=1"},
  {"join-split-edges", 0.1, kNative, Option, "join-splitedges=1"},
  {"layout=ext-tsp", 0.4, kNative, Option, "apply-ext-tsp-for-size=1"},
  {"layout=none", 0.2, kNative, Skip, "block-placement"},
  {"layout=precise", 0.1, kNative, Option, "force-precise-rotation-cost=1"},
  {"lsr=none", 0.3, kAny, Skip, "loop-reduce"},
  {"lsr=if-cheaper", 0.2, kTested, Option, "lsr-drop-solution=1"},
  {"lsr=registers", 0.2, kTested, Option, "lsr-insns-cost=0"},
  {"lsr=instructions", 0.1, kTested, Option, "lsr-insns-cost=1"},
  {"lsr-addressing=post", 0.1, kNative, Option, "lsr-preferred-addressing-mode=postindexed"},
  {"lsr-addressing=pre", 0.05, kNative, Option, "lsr-preferred-addressing-mode=preindexed"},
  {"memcpy-calls", 0.1, kNative, Option, "max-store-memcpy=1"},
  {"memset-calls", 0.1, kNative, Option, "max-store-memset=1"},
  {"no-branch-folding", 0.03, kNative, Option, "enable-tail-merge=0"},
  {"no-cgp-branches", 0.1, kTested, Option, "disable-cgp-branch-opts=1"},
  {"no-codegenprepare", 0.2, kNative, Skip, "codegenprepare"},
  {"no-consthoist", 0.1, kAny, Skip, "consthoist"},
  {"no-early-ifcvt", 0.05, kAArch64, Skip, "early-ifcvt"},
  {"no-early-taildup", 0.05, kNative, Skip, "early-tailduplication"},
  {"no-ext-promotion", 0.1, kTested, Option, "disable-cgp-ext-ld-promotion=1"},
  {"no-fixup-bw", 0.05, kX86, Skip, "x86-fixup-bw-insts"},
  {"no-global-copies", 0.1, kNative, Option, "join-globalcopies=0"},
  {"no-if-conversion", 0.1, kArm, Skip, "if-converter"},
  {"no-jump-tables", 0.1, kAny, Attribute, "no-jump-tables=true"},
  {"no-lea-opt", 0.1, kX86, Skip, "x86-optimize-leas"},
  {"no-live-out-exit", 0.05, kNative, Option, "no-phi-elim-live-out-early-exit=1"},
  {"no-machine-cse", 0.2, kAny, Skip, "machine-cse"},
  {"no-machine-licm", 0.5, kAny, Skip, "early-machinelicm"},
  {"no-machine-sink", 0.3, kAny, Skip, "machine-sink"},
  {"no-memcmp-expansion", 0.03, kAny, Skip, "expand-memcmp"},
  {"no-minsize", 0.1, kAny, Special},
  {"no-pairing", 0.1, kArm, Skip, "arm-prera-ldst-opt"},
  {"no-peephole", 0.05, kNative, Skip, "peephole-opt"},
  {"no-preheaders", 0.05, kTested, Option, "disable-preheader-prot=1"},
  {"no-range-shrinking", 0.05, kX86, Skip, "lrshrink"},
  {"no-rescheduling", 0.05, kNative, Option, "twoaddr-reschedule=0"},
  {"no-select-branches", 0.03, kTested, Option, "disable-cgp-select2branch=1"},
  {"no-shrink-wrap", 0.05, kNative, Skip, "shrink-wrap"},
  {"no-sink-splitting", 0.1, kNative, Option, "machine-sink-split=0"},
  {"no-store-forwarding", 0.03, kX86, Skip, "x86-avoid-sfb"},
  {"no-store-merging", 0.05, kTested, Option, "combiner-store-merging=0"},
  {"no-taildup", 0.05, kNative, Skip, "tailduplication"},
  {"no-terminal-rule", 0.05, kNative, Option, "terminal-rule=0"},
  {"no-type-promotion", 0.05, kArm | kAArch64 | kRiscV, Skip, "type-promotion"},
  {"order=burr", 0.2, kNative, Option, "pre-RA-sched=list-burr"},
  {"order=hybrid", 0.2, kNative, Option, "pre-RA-sched=list-hybrid"},
  {"order=ilp", 0.2, kNative, Option, "pre-RA-sched=list-ilp"},
  {"order=source", 0.2, kArm, Option, "pre-RA-sched=source"},
  {"phi-edges=keep", 0.1, kNative, Option, "disable-phi-elim-edge-splitting=1"},
  {"phi-edges=split", 0.05, kNative, Option, "phi-elim-split-all-critical-edges=1"},
  {"schedule=none", 0.1, kNative, Skip, "machine-scheduler"},
  {"schedule=top-down", 0.1, kNative, Option, "misched-prera-direction=topdown"},
  {"schedule=both-ways", 0.1, kNative, Option, "misched-prera-direction=bidirectional"},
  {"schedule=ilp-min", 0.3, kNative, Option, "misched=ilpmin"},
  {"schedule=ilp-max", 0.1, kNative, Option, "misched=ilpmax"},
  {"sink-to-avoid-spills", 0.1, kNative, Option, "sink-insts-to-avoid-spills=1"},
  {"spill=partition", 0.1, kNative, Option, "split-spill-mode=default"},
  {"spill=size", 0.1, kNative, Option, "split-spill-mode=size"},
  {"table-entries=8", 0.1, kX86 | kArm, Option, "min-jump-table-entries=8"},
  {"tail-merge=2", 0.03, kNative, Option, "tail-merge-size=2"},
};

constexpr Setting kModuleSettings[] = {
  {"ipra", 1, kX86, Special},  // Elsewhere the outliner writes registers behind its back.
  {"outliner=always", 1, kX86 | kAArch64 | kArm | kRiscV, Option, "enable-machine-outliner=always"},
  {"outliner=twice", 1, kAArch64 | kArm | kRiscV, Option, "enable-machine-outliner=always machine-outliner-reruns=1"},
  {"no-global-merge", 1, kAArch64 | kArm | kRiscV, Option, "enable-global-merge=0"},
};
// clang-format on

}  // namespace

std::span<const Setting> function_settings() { return kFunctionSettings; }

std::span<const Setting> module_settings() { return kModuleSettings; }

Target target_of(std::string_view triple) {
  if (triple.starts_with("x86_64-")) return kX86;
  if (triple.starts_with("thumbv")) return kArm;
  if (triple.starts_with("aarch64-")) return kAArch64;
  if (triple.starts_with("riscv32-")) return kRiscV;
  if (triple.starts_with("wasm32-")) return kWasm;
  return kOther;
}

}  // namespace hone::pool
