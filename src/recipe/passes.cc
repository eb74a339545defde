// The pool's IR passes, and the sequences made of them.
#include <cstdlib>

#include "recipe/pool.h"
#include "support/text.h"

namespace hone::pool {
namespace {

// clang-format off
constexpr Pass kPasses[] = {
  {"adce", 0.1},
  {"aggressive-instcombine", 0.1},
  {"bdce", 0.1},
  {"break-crit-edges", 0.1},
  {"callsite-splitting", 0.1},
  {"consthoist", 0.1},
  {"constraint-elimination", 0.1},
  {"correlated-propagation", 0.1},
  {"dfa-jump-threading", 0.05},
  {"div-rem-pairs", 0.05},
  {"dse", 0.1},
  {"early-cse", 0.1},
  {"early-cse:memssa", 0.1, "early-cse<memssa>"},
  {"flatten-cfg", 0.1},
  {"float2int", 0.02},
  {"gvn", 0.2},
  {"gvn:no-pre", 0.2, "gvn<no-pre;no-load-pre>"},
  {"gvn:no-load-pre", 0.1, "gvn<no-load-pre>"},
  {"gvn-hoist", 0.3},
  {"indvars", 0.1, "loop(indvars)"},
  {"indvars:no-widen", 0.1, "loop(indvars)", "indvars-widen-indvars=0"},
  {"infer-alignment", 0.05},
  {"instcombine", 0.2, "instcombine<no-verify-fixpoint>"},
  {"instcombine:no-sink", 0.1, "instcombine<no-verify-fixpoint>", "instcombine-code-sinking=0"},
  {"instsimplify", 0.1},
  {"jump-threading", 0.2},
  {"jump-threading:0", 0.1, "jump-threading", "jump-threading-threshold=0"},
  {"jump-threading:12", 0.1, "jump-threading", "jump-threading-threshold=12"},
  {"licm", 0.1, "loop-mssa(licm<allowspeculation>)"},
  {"licm:no-speculation", 0.1, "loop-mssa(licm<no-allowspeculation>)"},
  {"load-store-vectorizer", 0.05},
  {"loop-deletion", 0.05, "loop(loop-deletion)"},
  {"loop-idiom", 0.05, "loop(loop-idiom)"},
  {"loop-instsimplify", 0.05, "loop(loop-instsimplify)"},
  {"loop-reduce", 0.2, "loop(loop-reduce)"},
  {"loop-rotate", 0.2, "loop(loop-rotate<header-duplication>)"},
  {"loop-rotate:small", 0.2, "loop(loop-rotate<header-duplication>)", "rotation-max-header-size=3"},
  {"loop-simplify", 0.1},
  {"loop-simplifycfg", 0.05, "loop(loop-simplifycfg)"},
  {"loop-unroll-full", 0.05, "loop(loop-unroll-full)"},
  {"loop-unswitch", 0.05, "loop-mssa(simple-loop-unswitch<no-nontrivial;trivial>)"},
  {"lower-switch", 0.2},
  {"mem2reg", 0.1},
  {"memcpyopt", 0.1},
  {"mergeicmps", 0.02},
  {"mergereturn", 0.05},
  {"mldst-motion", 0.1},
  {"mldst-motion:split", 0.1, "mldst-motion<split-footer-bb>"},
  {"nary-reassociate", 0.1},
  {"reassociate", 0.2},
  {"reg2mem", 0.02},
  {"reg2mem:undo", 0.2, "reg2mem,sroa"},
  {"reg2mem:merge", 0.2, "reg2mem,simplifycfg<hoist-common-insts;sink-common-insts>,sroa"},
  {"scalarizer", 0.05, "scalarizer<load-store>"},
  {"sccp", 0.1},
  {"separate-const-offset", 0.1, "separate-const-offset-from-gep"},
  {"simplifycfg", 0.2, "simplifycfg<switch-range-to-icmp>"},
  {"simplifycfg:plain", 0.1, "simplifycfg<no-speculate-blocks;no-simplify-cond-branch;no-keep-loops>"},
  {"simplifycfg:hoist", 0.2, "simplifycfg<switch-range-to-icmp;hoist-common-insts>"},
  {"simplifycfg:sink", 0.2, "simplifycfg<switch-range-to-icmp;sink-common-insts>"},
  {"simplifycfg:merge", 0.2, "simplifycfg<no-speculate-blocks;no-keep-loops;hoist-common-insts;sink-common-insts>"},
  {"simplifycfg:late", 0.2, "simplifycfg<forward-switch-cond;switch-range-to-icmp;switch-to-arithmetic;switch-to-lookup;no-keep-loops;hoist-common-insts;sink-common-insts>"},
  {"simplifycfg:speculate", 0.1, "simplifycfg<bonus-inst-threshold=4;switch-range-to-icmp;no-keep-loops>", "phi-node-folding-threshold=6 two-entry-phi-node-folding-threshold=10"},
  {"sink", 0.3},
  {"slp-vectorizer", 0.1},
  {"slp-vectorizer:eager", 0.1, "slp-vectorizer", "slp-threshold=-4"},
  {"slsr", 0.1},
  {"speculative-execution", 0.1},
  {"sroa", 0.1},
  {"tailcallelim", 0.05},
  {"unify-loop-exits", 0.05, "lower-switch,unify-loop-exits"},
  {"vector-combine", 0.05},
};
// clang-format on

constexpr Start kStarts[] = {{"defer-inlining"}, {"defer-passes"}, {"merge-functions"}};

template <class Item>
Choices named(std::span<const Item> items, std::string_view text) {
  Choices chosen;
  for (const auto name : words(text)) {
    const auto index = find(items, name);
    if (!index) std::abort();
    chosen.push_back(*index);
  }
  return chosen;
}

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
            "jump-threading correlated-propagation reassociate licm indvars loop-deletion gvn "
            "instcombine jump-threading dse simplifycfg:late instcombine"),
      named(passes(), "gvn-hoist gvn:no-pre simplifycfg:merge instcombine sink simplifycfg:late"),
  };
  return sequences;
}

const std::vector<Choices>& seed_starts() {
  static const std::vector<Choices> all = {
      named(starts(), "defer-inlining defer-passes merge-functions"),
      named(starts(), "defer-inlining merge-functions"),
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
