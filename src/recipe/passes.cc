// The pool's IR passes, and the sequences made of them.
#include "recipe/pool.h"

namespace hone::pool {
namespace {

// clang-format off
constexpr Pass kPasses[] = {
  {"adce", 0.12},
  {"aggressive-instcombine", 0.12},
  {"bdce", 0.07},
  {"break-crit-edges", 0.37},
  {"callsite-splitting", 0.12},
  {"consthoist", 0.12},
  {"constraint-elimination", 0.12},
  {"correlated-propagation", 0.08},
  {"div-rem-pairs", 0.36},
  {"dse", 0.12},
  {"early-cse", 0.04},
  {"early-cse:memssa", 0.04, "early-cse<memssa>"},
  {"gvn", 0.31},
  {"gvn:no-pre", 0.4, "gvn<no-pre;no-load-pre>"},
  {"gvn:no-load-pre", 0.38, "gvn<no-load-pre>"},
  {"gvn-hoist", 0.42},
  {"hone-abcd", 0.15},
  {"hone-ranges", 0.15},
  {"hone-solve", 0.15},
  {"hone-split", 0.02},
  {"hone-version", 0},
  {"indvars", 0.34, "loop(indvars)"},
  {"indvars:no-widen", 0.37, "loop(indvars)", "indvars-widen-indvars=0"},
  {"instcombine", 0.11, "instcombine<no-verify-fixpoint>"},
  {"instcombine:no-sink", 0.11, "instcombine<no-verify-fixpoint>", "instcombine-code-sinking=0"},
  {"instsimplify", 0.12},
  {"jump-threading", 0.8},
  {"jump-threading:0", 1.12, "jump-threading", "jump-threading-threshold=0"},
  {"jump-threading:12", 0.48, "jump-threading", "jump-threading-threshold=12"},
  {"licm", 0.39, "loop-mssa(licm<allowspeculation>)"},
  {"licm:no-speculation", 0.37, "loop-mssa(licm<no-allowspeculation>)"},
  {"lcssa", 0.13, "loop-simplify,lcssa"},
  {"loop-deletion", 0.13, "loop(loop-deletion)"},
  {"loop-idiom", 0.13, "loop(loop-idiom)"},
  {"loop-reduce", 0.23, "loop(loop-reduce)"},
  {"loop-rotate", 0.39, "loop(loop-rotate<header-duplication>)"},
  {"loop-simplify", 0.12},
  {"loop-unroll-full", 0.13, "loop(loop-unroll-full)"},
  {"loop-unswitch", 0.13, "loop-mssa(simple-loop-unswitch<no-nontrivial;trivial>)"},
  {"loop-unswitch:more", 0, "loop-mssa(licm<allowspeculation>,simple-loop-unswitch<nontrivial;trivial>),simplifycfg,instcombine<no-verify-fixpoint>", "unswitch-threshold=600"},
  {"lower-switch", 0.07},
  {"memcpyopt", 0.12},
  {"mergereturn", 0.07},
  {"mldst-motion", 0.09},
  {"mldst-motion:split", 0.17, "mldst-motion<split-footer-bb>"},
  {"nary-reassociate", 0.17},
  {"reassociate", 0.31},
  {"reg2mem:undo", 0.39, "reg2mem,sroa"},
  {"reg2mem:merge", 0.36, "reg2mem,simplifycfg<hoist-common-insts;sink-common-insts>,sroa"},
  {"scalarizer", 1, "scalarizer<load-store>"},
  {"sccp", 0.32},
  {"separate-const-offset", 0.17, "separate-const-offset-from-gep"},
  {"simplifycfg", 0.12, "simplifycfg<switch-range-to-icmp>"},
  {"simplifycfg:plain", 0.12, "simplifycfg<no-speculate-blocks;no-simplify-cond-branch;no-keep-loops>"},
  {"simplifycfg:hoist", 0.12, "simplifycfg<switch-range-to-icmp;hoist-common-insts>"},
  {"simplifycfg:sink", 0.12, "simplifycfg<switch-range-to-icmp;sink-common-insts>"},
  {"simplifycfg:merge", 0.12, "simplifycfg<no-speculate-blocks;no-keep-loops;hoist-common-insts;sink-common-insts>"},
  {"simplifycfg:late", 0.12, "simplifycfg<forward-switch-cond;switch-range-to-icmp;switch-to-arithmetic;switch-to-lookup;no-keep-loops;hoist-common-insts;sink-common-insts>"},
  {"simplifycfg:speculate", 0.41, "simplifycfg<bonus-inst-threshold=4;switch-range-to-icmp;no-keep-loops>", "phi-node-folding-threshold=6 two-entry-phi-node-folding-threshold=10"},
  {"sink", 0.26},
  {"slp-vectorizer", 0.12},
  {"speculative-execution", 0.13},
  {"sroa", 0.12},
  {"tailcallelim", 0.12},
  {"vector-combine", 0.12},
};
// clang-format on

constexpr Start kStarts[] = {
    {"bind-now", targets::kWithOwnPasses, true},
    {"defer-inlining"},
    {"defer-passes"},
    {"merge-functions"},
    {"merge-variables", targets::kWithOwnPasses, true},
    {"minsize"},
    {"pack-unwinding", targets::kWithOwnPasses},
    {"recolor", targets::kWithOwnPasses},
    {"short-jumps", targets::kWithOwnPasses},
    {"stack-moves", targets::kWithOwnPasses},
};
constexpr const char* kSureStarts =
    "bind-now merge-functions merge-variables minsize pack-unwinding recolor short-jumps "
    "stack-moves";

}  // namespace

std::span<const Pass> passes() { return kPasses; }

std::span<const Start> starts() { return kStarts; }

Choices admitted_start(Choices start, std::string_view triple, bool is_program) {
  std::erase_if(start, [&](uint16_t index) {
    return (kStarts[index].targets & targets::kind_of(triple)) == 0 ||
           (kStarts[index].needs_program && !is_program);
  });
  return start;
}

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
      named(starts(), std::string("defer-inlining defer-passes ") + kSureStarts),
      named(starts(), kSureStarts),
      named(starts(), ""),
  };
  return all;
}

const Choices& unsearched_start() {
  static const Choices start = named(starts(), std::string("defer-passes ") + kSureStarts);
  return start;
}

const Choices& tidying_passes() {
  static const Choices tidying =
      named(passes(), "instcombine simplifycfg simplifycfg:late simplifycfg:merge early-cse");
  return tidying;
}

}  // namespace hone::pool
