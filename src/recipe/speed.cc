// The pool's settings for loops, and what the search for speed hopes for.
#include "recipe/pool.h"

namespace hone::pool {
namespace {

using enum Effect;
using namespace targets;

// clang-format off
constexpr Setting kLoopSettings[] = {
  {"group=jam:2", 3, kTimed, Special, "", kOuter},
  {"group=jam:3", 1, kTimed, Special, "", kOuter},
  {"group=jam:4", 20, kTimed, Special, "", kOuter},
  {"group=jam:8", 2, kTimed, Special, "", kOuter},
  {"group=scan:8", 3, kWithByteMasks, Special, "", kInnermost},
  {"group=scan:16", 60, kWithByteMasks, Special, "", kInnermost},
  {"group=scan:32", 5, kWithByteMasks, Special, "", kInnermost},
  {"group=strip:16", 2, kTimed, Special, "", kOuter},
  {"group=strip:64", 4, kTimed, Special, "", kOuter},
  {"group=strip:256", 3, kTimed, Special, "", kOuter},
  {"group=strip:1024", 25, kTimed, Special, "", kOuter},
  {"group=strip:4096", 2, kTimed, Special, "", kOuter},
  {"group=vector:4", 3, kTimed, Special},
  {"group=vector:8", 5, kTimed, Special},
  {"group=vector:16", 30, kTimed, Special},
  {"group=vector:32", 4, kTimed, Special},
  {"group=vector:64", 1.5, kTimed, Special},
  {"polly=tiles", 10, kTimed, Option, "", kOuter},
  {"polly=large-tiles", 3, kTimed, Option, "polly-default-tile-size=128 polly-pattern-matching-based-opts=0", kOuter},
  {"polly=order", 4, kTimed, Option, "polly-tiling=0 polly-pattern-matching-based-opts=0", kOuter},
  {"polly=fused", 1, kTimed, Option, "polly-tiling=0 polly-pattern-matching-based-opts=0 polly-loopfusion-greedy=1", kOuter},
  {"polly=jam", 1, kTimed, Option, "polly-default-tile-size=64 polly-register-tiling=1 polly-pattern-matching-based-opts=0", kOuter},
  {"borders", 10, kTimed, Special},
  {"isolate", 12, kTimed, Special},
  {"versions=small:1", 6, kTimed, Special, "1 2 3 4"},
  {"versions=small:2", 1.5, kTimed, Special, "1 2 3 4"},
  {"versions=middling:1", 0.7, kTimed, Special, "5 6 7 8"},
  {"branches=fewer", 4, kTimed, Special},
  {"branches=more", 2, kTimed, Special},
  {"distribute", 1, kTimed, Hint, "distribute.enable=1", kInnermost},
  {"interleave=1", 1, kTimed, Hint, "interleave.count=1", kInnermost},
  {"interleave=2", 1.5, kTimed, Hint, "interleave.count=2", kInnermost},
  {"interleave=4", 1.5, kTimed, Hint, "interleave.count=4", kInnermost},
  {"interleave=8", 0.5, kTimed, Hint, "interleave.count=8", kInnermost},
  {"unroll=1", 1, kTimed, Hint, "unroll.count=1", kInnermost},
  {"unroll=2", 2, kTimed, Hint, "unroll.count=2", kInnermost},
  {"unroll=4", 3, kTimed, Hint, "unroll.count=4", kInnermost},
  {"unroll=8", 1, kTimed, Hint, "unroll.count=8", kInnermost},
  {"unroll=full", 4, kTimed, Hint, "unroll.full"},
  {"width=1", 2, kTimed, Hint, "vectorize.width=1 interleave.count=1", kInnermost},
  {"width=4", 2, kTimed, Hint, "vectorize.enable=1 vectorize.width=4", kInnermost},
  {"width=8", 4, kTimed, Hint, "vectorize.enable=1 vectorize.width=8", kInnermost},
  {"width=16", 2, kTimed, Hint, "vectorize.enable=1 vectorize.width=16", kInnermost},
  {"width=32", 1, kTimed, Hint, "vectorize.enable=1 vectorize.width=32", kInnermost},
};

constexpr Hope kLoopTeams[] = {
  {"borders group=vector:16", 8},
  {"borders versions=small:1", 5},
  {"borders versions=small:1 group=vector:16", 6},
  {"isolate group=vector:16", 8},
  {"isolate group=strip:1024", 6},
  {"isolate versions=small:1", 3},
  {"isolate versions=small:1 group=vector:16", 6},
  {"versions=small:1 group=vector:16", 5},
};

constexpr Hope kSpeedPasses[] = {
  {"gvn", 0.3},
  {"gvn-hoist", 0.4},
  {"hone-abcd", 0.2},
  {"hone-ranges", 0.2},
  {"hone-solve", 0.6},
  {"hone-split", 0.4},
  {"hone-version", 0.6},
  {"jump-threading:12", 0.5},
  {"loop-unswitch:more", 2},
  {"nary-reassociate", 0.2},
  {"reassociate", 0.3},
  {"separate-const-offset", 0.4},
  {"simplifycfg:speculate", 1},
  {"sink", 0.4},
};

constexpr Hope kHopefulSettings[] = {
  {"aggressive-cse", 0.2},
  {"align-blocks", 0.7},
  {"align-loops=32", 0.7},
  {"align-loops=64", 1},
  {"backend=written", 0.3},
  {"branch-merging=more", 0.5},
  {"branch-merging=never", 0.5},
  {"cmov=always", 1.5},
  {"cmov=never", 1},
  {"copies=fields", 5},
  {"costly-saves", 0.3},
  {"free-maxima", 10},
  {"greedy-reverse", 0.3},
  {"hot-case-first", 1},
  {"join-split-edges", 0.2},
  {"layout=near", 1},
  {"layout=precise", 0.4},
  {"lsr=if-cheaper", 0.3},
  {"lsr=none", 0.7},
  {"lsr=registers", 0.5},
  {"no-early-taildup", 0.2},
  {"no-jump-tables", 3},
  {"no-machine-cse", 0.2},
  {"no-machine-licm", 0.5},
  {"no-machine-sink", 0.3},
  {"no-region-splitting", 0.2},
  {"no-sink-splitting", 0.3},
  {"order=burr", 0.4},
  {"order=hybrid", 0.3},
  {"order=ilp", 0.5},
  {"peeling=none", 0.7},
  {"phi-edges=keep", 0.3},
  {"phi-edges=split", 0.3},
  {"schedule=both-ways", 0.4},
  {"schedule=ilp-max", 0.5},
  {"schedule=ilp-min", 0.3},
  {"schedule=none", 0.7},
  {"schedule=top-down", 0.5},
  {"sink-to-avoid-spills", 0.3},
  {"slp=more", 1.5},
  {"slp=none", 1.5},
  {"spill=partition", 0.3},
  {"spill=size", 0.3},
  {"tail-copies=more", 1},
  {"tail-copies=none", 0.4},
  {"threaded", 4},
  {"tune=icelake", 1},
  {"tune=zen", 3},
  {"unroll=full", 1.5},
  {"unroll=more", 2},
  {"unroll=none", 1.5},
  {"vectors=128", 1},
  {"vectors=full", 2},
  {"vectors=none", 1.5},
  {"weights=none", 3},
  {"weights=unpredictable", 3},
};
// clang-format on

}  // namespace

std::span<const Setting> loop_settings() { return kLoopSettings; }

std::span<const Hope> loop_teams() { return kLoopTeams; }

std::span<const Hope> passes_for_speed() { return kSpeedPasses; }

std::span<const Hope> function_settings_for_speed() { return kHopefulSettings; }

const std::vector<Choices>& module_settings_for_speed() {
  static const std::vector<Choices> all = {
      named(module_settings(), "inline=apart"), named(module_settings(), "inline=hot"),
      named(module_settings(), "inline=plain"), named(module_settings(), "inline=hotter"),
      named(module_settings(), "")};
  return all;
}

}  // namespace hone::pool
