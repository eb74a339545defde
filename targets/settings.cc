// The pool's code generator settings, and the targets that each was tested on. A function's options
// must be ones that LLVM reads as it compiles that function, not as it builds its pipeline.
#include "recipe/pool.h"

namespace hone::pool {
namespace {

using enum Effect;
using namespace targets;

// clang-format off
constexpr Setting kFunctionSettings[] = {
  {"aggressive-cse", 0.24, kNative, Option, "aggressive-machine-cse=1"},
  {"backend=small", 0.02, kX86, Attribute, "hone-backend=small"},
  {"backend=written", 0.01, kX86, Attribute, "hone-backend=written"},
  {"bases", 0.3, kX86, Special},
  {"branch-merging=never", 0.12, kX86, Option, "x86-br-merging-base-cost=-1", kBranch},
  {"cmov=never", 0.05, kX86, Option, "x86-cmov-converter-force-all=1", kSelect},
  {"costly-saves", 0.1, kNative, Option, "regalloc-csr-first-time-cost=100000"},
  {"dense-tables", 0.02, kNative, Option, "optsize-jump-table-density=70", kSwitch},
  {"fast-lea", 0.02, kX86, Feature, "-slow-3ops-lea"},
  {"flat-weights", 0.41, kTested, Special, "", kBranch},
  {"frame-pointer", 0.67, kX86 | kAArch64 | kRiscV, Attribute, "frame-pointer=all"},
  {"greedy-reverse", 0.06, kNative, Option, "greedy-reverse-local-assignment=1"},
  {"join-split-edges", 0.02, kNative, Option, "join-splitedges=1", kBranch},
  {"layout=ext-tsp", 0.09, kNative, Option, "apply-ext-tsp-for-size=1", kBranch},
  {"layout=near", 0.1, kNative, Option, "enable-ext-tsp-block-placement=1 ext-tsp-apply-without-profile=1", kBranch},
  {"layout=none", 0.06, kNative, Skip, "block-placement", kBranch},
  {"layout=precise", 0.05, kNative, Option, "force-precise-rotation-cost=1", kBranch},
  {"lsr-addressing=post", 0.26, kNative, Option, "lsr-preferred-addressing-mode=postindexed", kLoop},
  {"lsr=if-cheaper", 0.15, kTested, Option, "lsr-drop-solution=1", kLoop},
  {"lsr=instructions", 0.2, kTested, Option, "lsr-insns-cost=1", kLoop},
  {"lsr=none", 0.56, kAny, Skip, "Loop Strength Reduction", kLoop},
  {"lsr=registers", 0.18, kTested, Option, "lsr-insns-cost=0", kLoop},
  {"memcpy-calls", 0.23, kNative, Option, "max-store-memcpy=1", kBlockCopy},
  {"memset-calls", 0.08, kNative, Option, "max-store-memset=1", kBlockCopy},
  {"no-codegenprepare", 0.18, kNative, Skip, "codegenprepare"},
  {"no-consthoist", 0.04, kAny, Skip, "consthoist"},
  {"no-diamonds", 0.02, kArm, Option, "disable-ifcvt-diamond=1", kBranch},
  {"no-early-ifcvt", 0.02, kAArch64, Skip, "early-ifcvt", kBranch},
  {"no-early-taildup", 0.02, kNative, Skip, "early-tailduplication", kBranch},
  {"no-ext-promotion", 0.06, kTested, Option, "disable-cgp-ext-ld-promotion=1"},
  {"no-fusion", 0.04, kX86, Option, "misched-fusion=0"},
  {"no-global-copies", 0.03, kNative, Option, "join-globalcopies=0", kBranch},
  {"no-if-conversion", 0.1, kArm, Skip, "if-converter"},
  {"no-jump-tables", 0.08, kAny, Attribute, "no-jump-tables=true", kSwitch},
  {"no-lea-opt", 0.11, kX86, Skip, "x86-optimize-leas"},
  {"no-machine-cse", 0.22, kAny, Skip, "machine-cse"},
  {"no-machine-licm", 0.31, kAny, Skip, "early-machinelicm", kLoop},
  {"no-machine-sink", 0.16, kAny, Skip, "machine-sink", kBranch},
  {"no-minsize", 0.39, kAny, Special},
  {"no-outlining", 0, kX86, Attribute, "nooutline"},
  {"no-pairing", 0.03, kArm, Skip, "arm-prera-ldst-opt"},
  {"no-preheaders", 0.12, kTested, Option, "disable-preheader-prot=1", kLoop},
  {"no-region-splitting", 0.11, kNative, Option, "grow-region-complexity-budget=0", kBranch},
  {"no-rescheduling", 0.04, kNative, Option, "twoaddr-reschedule=0"},
  {"no-simple-ifs", 0.05, kArm, Option, "disable-ifcvt-simple=1 disable-ifcvt-simple-false=1", kBranch},
  {"no-sink-splitting", 0.3, kNative, Option, "machine-sink-split=0", kBranch},
  {"order=burr", 0.33, kNative, Option, "pre-RA-sched=list-burr"},
  {"order=hybrid", 0.14, kNative, Option, "pre-RA-sched=list-hybrid"},
  {"order=ilp", 0.16, kNative, Option, "pre-RA-sched=list-ilp"},
  {"order=source", 0.31, kArm, Option, "pre-RA-sched=source"},
  {"phi-edges=keep", 0.21, kNative, Option, "disable-phi-elim-edge-splitting=1", kBranch},
  {"phi-edges=split", 0.18, kNative, Option, "phi-elim-split-all-critical-edges=1", kBranch},
  {"schedule=both-ways", 0.09, kNative, Option, "misched-prera-direction=bidirectional"},
  {"schedule=ilp-max", 0.23, kNative, Option, "misched=ilpmax"},
  {"schedule=ilp-min", 0.6, kNative, Option, "misched=ilpmin"},
  {"schedule=none", 0.06, kNative, Skip, "machine-scheduler"},
  {"schedule=top-down", 0.06, kNative, Option, "misched-prera-direction=topdown"},
  {"sink-to-avoid-spills", 0.02, kNative, Option, "sink-insts-to-avoid-spills=1", kLoop},
  {"spill=partition", 0.11, kNative, Option, "split-spill-mode=default", kBranch},
  {"spill=size", 0.07, kNative, Option, "split-spill-mode=size", kBranch},
  {"table-entries=8", 0.08, kX86 | kArm, Option, "min-jump-table-entries=8", kSwitch},
  {"tail-merge=2", 0.02, kNative, Option, "tail-merge-size=2", kBranch},
  // For speed alone.
  {"align=64", 0, kAny, Special},
  {"align-blocks", 0, kTimed, Option, "align-all-nofallthru-blocks=4", kBranch},
  {"align-loops=32", 0, kTimed, Special, "", kLoop},
  {"align-loops=64", 0, kTimed, Special, "", kLoop},
  {"branch-merging=more", 0, kX86, Option, "x86-br-merging-base-cost=8", kBranch},
  {"cmov=always", 0, kX86, Option, "x86-cmov-converter=0 disable-cgp-select2branch=1", kSelect},
  {"copies=fields", 0, kTimed, Special, "", kBlockCopy},
  {"free-maxima", 0, kTimed, Special, "", kLoop},
  {"hot-case-first", 0, kTimed, Option, "switch-peel-threshold=15", kSwitch},
  {"peeling=none", 0, kTimed, Option, "unroll-allow-peeling=0", kLoop},
  {"slp=none", 0, kTimed, Skip, "SLPVectorizerPass"},
  {"slp=more", 0, kTimed, Option, "slp-threshold=-4"},
  {"tail-copies=none", 0, kTimed, Option, "tail-dup-placement=0", kBranch},
  {"tail-copies=more", 0, kTimed, Option, "tail-dup-placement-threshold=10 tail-dup-placement-aggressive-threshold=10 tail-dup-size=6", kBranch},
  {"threaded", 0, kTimed, Option, "tail-dup-pred-size=2000 tail-dup-succ-size=2000", kSwitch},
  {"tune=icelake", 0, kX86, Attribute, "tune-cpu=icelake-server"},
  {"tune=zen", 0, kX86, Attribute, "tune-cpu=znver3"},
  {"unroll=none", 0, kTimed, Skip, "LoopUnrollPass", kLoop},
  {"unroll=more", 0, kTimed, Option, "unroll-runtime=1 unroll-allow-partial=1 unroll-partial-threshold=200 unroll-max-count=4 flat-loop-tripcount-threshold=0", kLoop},
  {"unroll=full", 0, kTimed, Option, "unroll-threshold=2500", kLoop},
  {"vectors=none", 0, kTimed, Skip, "LoopVectorizePass", kLoop},
  {"vectors=128", 0, kX86, Attribute, "prefer-vector-width=128"},
  {"vectors=full", 0, kTimed, Option, "vectorizer-maximize-bandwidth=1", kLoop},
  {"weights=none", 0, kTimed, Special, "", kBranch},
  {"weights=unpredictable", 0, kTimed, Special, "", kBranch},
};

// LLVM's outliner runs once at most: a second run writes registers behind the first one's callers.
constexpr Setting kModuleSettings[] = {
  {"ipra", 1, kX86, Special},  // Elsewhere the outliner writes registers behind its back.
  {"outliner=bytes", 1, kX86, Special},
  {"outliner=always", 1, kAArch64 | kArm | kRiscV, Option, "enable-machine-outliner=always"},
  {"no-global-merge", 1, kAArch64 | kArm | kRiscV, Option, "enable-global-merge=0"},
  {"fused", 0, kX86, Special},
  {"inline=apart", 0, kAny, Option, "inline-enable-cost-benefit-analysis=0"},
  {"inline=plain", 0, kAny, Option, "inline-enable-cost-benefit-analysis=0"},
  {"inline=hot", 0, kAny, Option, "inline-enable-cost-benefit-analysis=0"},
  {"inline=hotter", 0, kAny, Option, "inline-enable-cost-benefit-analysis=0"},
};
// clang-format on

Choices admitted(std::span<const Setting> items, std::string_view names, Target target) {
  Choices chosen = named(items, names);
  std::erase_if(chosen, [&](uint16_t index) { return (items[index].targets & target) == 0; });
  std::ranges::sort(chosen);
  return chosen;
}

}  // namespace

std::span<const Setting> function_settings() { return kFunctionSettings; }

std::span<const Setting> module_settings() { return kModuleSettings; }

Choices usual_function_settings(Target target) {
  return admitted(kFunctionSettings,
                  "bases dense-tables fast-lea layout=ext-tsp lsr=if-cheaper no-machine-licm "
                  "no-sink-splitting phi-edges=keep tail-merge=2",
                  target);
}

Choices usual_module_settings(Target target) {
  return admitted(kModuleSettings, "ipra outliner=bytes outliner=always", target);
}

}  // namespace hone::pool
