// The pool's IR passes, and the sequences made of them.
#include "recipe/pool.h"

namespace hone::pool {
namespace {

// clang-format off
constexpr Pass kPasses[] = {
  {"adce", 0.02},
  {"aggressive-instcombine", 0.02},
  {"bdce", 0.02},
  {"break-crit-edges", 0.11},
  {"callsite-splitting", 0.02},
  {"consthoist", 0.02},
  {"constraint-elimination", 0.02},
  {"correlated-propagation", 0.02},
  {"div-rem-pairs", 0.06},
  {"dse", 0.02},
  {"early-cse", 0.02},
  {"early-cse:memssa", 0.02, "early-cse<memssa>"},
  {"flatten-cfg", 0.02},
  {"gvn", 0.2},
  {"gvn:no-pre", 0.23, "gvn<no-pre;no-load-pre>"},
  {"gvn:no-load-pre", 0.23, "gvn<no-load-pre>"},
  {"gvn-hoist", 0.11},
  {"indvars", 0.24, "loop(indvars)"},
  {"indvars:no-widen", 0.24, "loop(indvars)", "indvars-widen-indvars=0"},
  {"instcombine", 0.02, "instcombine<no-verify-fixpoint>"},
  {"instcombine:no-sink", 0.02, "instcombine<no-verify-fixpoint>", "instcombine-code-sinking=0"},
  {"instsimplify", 0.02},
  {"jump-threading", 0.15},
  {"jump-threading:0", 0.1, "jump-threading", "jump-threading-threshold=0"},
  {"jump-threading:12", 0.14, "jump-threading", "jump-threading-threshold=12"},
  {"licm", 0.27, "loop-mssa(licm<allowspeculation>)"},
  {"licm:no-speculation", 0.24, "loop-mssa(licm<no-allowspeculation>)"},
  {"load-store-vectorizer", 0.04},
  {"lcssa", 0.05, "loop-simplify,lcssa"},
  {"loop-deletion", 0.05, "loop(loop-deletion)"},
  {"loop-idiom", 0.05, "loop(loop-idiom)"},
  {"loop-reduce", 0.11, "loop(loop-reduce)"},
  {"loop-rotate", 0.18, "loop(loop-rotate<header-duplication>)"},
  {"loop-simplify", 0.02},
  {"loop-unroll-full", 0.05, "loop(loop-unroll-full)"},
  {"loop-unswitch", 0.05, "loop-mssa(simple-loop-unswitch<no-nontrivial;trivial>)"},
  {"lower-switch", 0.03},
  {"memcpyopt", 0.02},
  {"mergereturn", 0.02},
  {"mldst-motion", 0.02},
  {"mldst-motion:split", 0.03, "mldst-motion<split-footer-bb>"},
  {"nary-reassociate", 0.02},
  {"reassociate", 0.11},
  {"reg2mem:undo", 0.2, "reg2mem,sroa"},
  {"reg2mem:merge", 0.2, "reg2mem,simplifycfg<hoist-common-insts;sink-common-insts>,sroa"},
  {"scalarizer", 0.5, "scalarizer<load-store>"},
  {"sccp", 0.04},
  {"separate-const-offset", 0.06, "separate-const-offset-from-gep"},
  {"simplifycfg", 0.02, "simplifycfg<switch-range-to-icmp>"},
  {"simplifycfg:plain", 0.02, "simplifycfg<no-speculate-blocks;no-simplify-cond-branch;no-keep-loops>"},
  {"simplifycfg:hoist", 0.02, "simplifycfg<switch-range-to-icmp;hoist-common-insts>"},
  {"simplifycfg:sink", 0.02, "simplifycfg<switch-range-to-icmp;sink-common-insts>"},
  {"simplifycfg:merge", 0.02, "simplifycfg<no-speculate-blocks;no-keep-loops;hoist-common-insts;sink-common-insts>"},
  {"simplifycfg:late", 0.02, "simplifycfg<forward-switch-cond;switch-range-to-icmp;switch-to-arithmetic;switch-to-lookup;no-keep-loops;hoist-common-insts;sink-common-insts>"},
  {"simplifycfg:speculate", 0.11, "simplifycfg<bonus-inst-threshold=4;switch-range-to-icmp;no-keep-loops>", "phi-node-folding-threshold=6 two-entry-phi-node-folding-threshold=10"},
  {"sink", 0.11},
  {"slp-vectorizer", 0.02},
  {"slp-vectorizer:eager", 0.02, "slp-vectorizer", "slp-threshold=-4"},
  {"slsr", 0.02},
  {"speculative-execution", 0.03},
  {"sroa", 0.02},
  {"tailcallelim", 0.02},
  {"vector-combine", 0.02},
};
// clang-format on

constexpr Start kStarts[] = {
    {"defer-inlining"}, {"defer-passes"}, {"merge-functions"}, {"pack-unwinding"}};

}  // namespace

std::span<const Pass> passes() { return kPasses; }

std::span<const Start> starts() { return kStarts; }

const Choices& cleanup_after_inlining() {
  static const Choices sequence =
      named(passes(),
            "sroa early-cse:memssa instcombine jump-threading correlated-propagation simplifycfg "
            "memcpyopt dse instcombine simplifycfg:late");
  return sequence;
}

const std::vector<Choices>& seed_sequences() {
  static const std::vector<Choices> sequences = {
      named(passes(),
            "jump-threading licm:no-speculation gvn-hoist gvn:no-pre instcombine jump-threading "
            "simplifycfg:late instcombine"),
      named(passes(), "gvn-hoist gvn:no-pre simplifycfg:merge instcombine sink simplifycfg:late"),
  };
  return sequences;
}

const std::vector<Choices>& seed_starts() {
  static const std::vector<Choices> all = {
      named(starts(), "defer-inlining defer-passes merge-functions pack-unwinding"),
      named(starts(), "merge-functions pack-unwinding"),
      named(starts(), ""),
  };
  return all;
}

const Choices& tidying_passes() {
  static const Choices tidying =
      named(passes(), "instcombine simplifycfg simplifycfg:late simplifycfg:merge early-cse");
  return tidying;
}

}  // namespace hone::pool
