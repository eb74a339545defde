#include "expand/switches.h"

namespace hone::expand {

using namespace llvm;

namespace {

constexpr size_t kLeastForTable = 4;
constexpr uint64_t kLeastDensity = 10;  // In percent.
constexpr uint64_t kLeastDensityForSize = 40;
constexpr uint64_t kLargestTable = 1 << 16;
constexpr double kLeastShare = 1e-9;

struct Range {
  int64_t first;
  int64_t last;
  const Destination* to;
  double share;
};

using Ranges = std::span<const Range>;

uint64_t span_of(Ranges ranges) {
  return static_cast<uint64_t>(ranges.back().last) - ranges.front().first;
}

double share_of(Ranges ranges) {
  return std::ranges::fold_left(ranges, kLeastShare,
                                [](double sum, const Range& range) { return sum + range.share; });
}

class Lowering {
 public:
  Lowering(Expansion& made, Ref value, const Destination& otherwise, bool is_total)
      : made_(made),
        builder_(made.builder),
        value_(value),
        otherwise_(otherwise),
        is_total_(is_total) {}

  // `missed` is the share of the default.
  void lower(Ranges ranges, double missed) {
    if (ranges.empty()) {
      builder_.edge(otherwise_.block, 1, otherwise_.arguments);
      return;
    }
    if (test_bits(ranges, missed) || use_table(ranges, missed)) return;
    if (ranges.size() < kLeastForTable) {
      test_each({ranges.begin(), ranges.end()}, missed);
      return;
    }
    size_t middle = ranges.size() / 2;
    for (size_t at = 1; at < ranges.size(); ++at) {
      if (static_cast<uint64_t>(ranges[at].first) - ranges[at - 1].last > span_of(ranges) / 2)
        middle = at;
    }
    const double below =
        (share_of(ranges.first(middle)) + (missed / 2)) / (share_of(ranges) + missed + kLeastShare);
    const Destination upper = {builder_.new_block(1 - below), {}};
    branch(builder_, builder_.compare(Op::Less, value_, constant(ranges[middle].first)), nullptr,
           &upper, below);
    lower(ranges.first(middle), missed / 2);
    builder_.enter(upper.block);
    lower(ranges.subspan(middle), missed / 2);
  }

 private:
  Ref constant(int64_t value) const { return builder_.constant(builder_.type(value_), value); }

  void test_each(std::vector<Range> ranges, double missed) {
    std::ranges::stable_sort(ranges, std::greater(), &Range::share);
    for (Ranges rest = ranges; !rest.empty(); rest = rest.subspan(1)) {
      const Range& range = rest[0];
      if (rest.size() == 1 && is_total_) {
        builder_.edge(range.to->block, 1, range.to->arguments);
        return;
      }
      const Ref truth =
          range.first == range.last
              ? builder_.compare(Op::Equal, value_, constant(range.first))
              : builder_.compare(Op::NotAbove, builder_.with(Op::Sub, value_, range.first),
                                 constant(range.last - range.first));
      branch(builder_, truth, range.to, rest.size() == 1 ? &otherwise_ : nullptr,
             range.share / (share_of(rest) + missed));
    }
  }

  // At 64 bits, counted from `start`, in a block that only values within the ranges' span reach.
  Ref index_from(int64_t start, Ranges ranges, double missed) {
    const Ref index = builder_.with(Op::Sub, value_, start);
    if (!is_total_)
      branch(builder_, builder_.compare(Op::Above, index, constant(ranges.back().last - start)),
             &otherwise_, nullptr, missed / 2 / (share_of(ranges) + missed));
    return builder_.resize(Op::ZeroExtend, index, Kind::Int64);
  }

  bool test_bits(Ranges ranges, double missed) {
    if (span_of(ranges) >= 64) return false;
    const int64_t start = ranges[0].first > 0 && ranges.back().last < 64 ? 0 : ranges[0].first;
    MapVector<const Destination*, std::pair<uint64_t, double>> masks;
    for (const Range& range : ranges) {
      masks[range.to].first |= term::ones(range.last - range.first + 1) << (range.first - start);
      masks[range.to].second += range.share;
    }
    if (masks.size() > 3 || ranges.size() <= 2 * masks.size()) return false;
    const Ref bit =
        builder_.binary(Op::ShiftLeft, builder_.word(1), index_from(start, ranges, missed));
    double rest = share_of(ranges) + (missed / 2);
    for (const auto& [to, mask] : masks) {
      const Ref truth =
          builder_.is_set(builder_.with(Op::And, bit, static_cast<int64_t>(mask.first)));
      branch(builder_, truth, to, to == masks.back().first ? &otherwise_ : nullptr,
             mask.second / rest);
      rest = std::max(rest - mask.second, kLeastShare);
    }
    return true;
  }

  bool use_table(Ranges ranges, double missed) {
    uint64_t count = 0;
    for (const Range& range : ranges) count += range.last - range.first + 1;
    if (ranges.size() < kLeastForTable || span_of(ranges) >= kLargestTable ||
        made_.source.getFnAttribute("no-jump-tables").getValueAsBool() ||
        100 * count <
            (made_.source.hasOptSize() ? kLeastDensityForSize : kLeastDensity) * span_of(ranges))
      return false;
    backend::Function& function = builder_.function;
    const int64_t start = ranges[0].first > 0 && ranges[0].first < 4 ? 0 : ranges[0].first;
    const Ref index = index_from(start, ranges, missed);
    MapVector<const Destination*, double> shares;
    std::vector<const Destination*> entries;
    for (const Range& range : ranges) {
      entries.resize(range.first - start, is_total_ ? range.to : &otherwise_);
      entries.resize(range.last - start + 1, range.to);
      shares[range.to] += range.share;
    }
    if (is_contained(entries, &otherwise_)) shares[&otherwise_] += missed / 2;
    const Index table = function.add_symbol({backend::Symbol::Kind::Table});
    const Ref base = function.symbol(table);
    const Ref distance = builder_.load(
        Kind::Int32, builder_.binary(Op::Add, base, builder_.with(Op::Mul, index, 4)));
    builder_.effect(
        {Op::Jump,
         Kind::None,
         {builder_.binary(Op::Add, builder_.resize(Op::SignExtend, distance, Kind::Int64), base)}});
    DenseMap<const Destination*, Index> labels;
    const double all = share_of(ranges) + (missed / 2);
    for (const auto& [to, share] : shares) {
      const Index edge = builder_.edge(to->block, share / all, to->arguments);
      function.edges[edge].labels = {labels[to] =
                                         function.add_symbol({backend::Symbol::Kind::Label})};
    }
    for (const Destination* to : entries) function.symbols[table].labels.push_back(labels[to]);
    return true;
  }

  Expansion& made_;
  Builder& builder_;
  Ref value_;
  const Destination& otherwise_;
  bool is_total_;  // The default cannot be reached.
};

}  // namespace

void branch(Builder& builder, Ref truth, const Destination* if_true, const Destination* if_false,
            double share) {
  share = std::clamp(share, kLeastShare, 1 - kLeastShare);
  const bool is_new = if_true == nullptr || if_false == nullptr;
  const Destination next = {is_new ? builder.new_block(if_true == nullptr ? share : 1 - share) : 0,
                            {}};
  const std::array ends = {if_true == nullptr ? &next : if_true,
                           if_false == nullptr ? &next : if_false};
  const Index first = builder.branch(truth, ends[0]->block, ends[1]->block, share);
  for (const Index at : {0, 1}) builder.function.edges[first + at].arguments = ends[at]->arguments;
  if (is_new) builder.enter(next.block);
}

// Narrow values are taken without a sign, since they are mostly bytes.
void expand_switch(Expansion& made, SwitchInst& instruction,
                   std::span<const Destination* const> destinations,
                   std::span<const double> shares) {
  const Typed value = typed(made, instruction.getCondition());
  if (value.bits() > 64) refuse(*value.type);
  const unsigned bits = value.bits() <= 32 ? 32 : 64;
  std::vector<Range> cases;
  for (const auto& each : instruction.cases()) {
    const int64_t number = each.getCaseValue()->getValue().zext(bits).getSExtValue();
    cases.push_back(
        {number, number, destinations[each.getSuccessorIndex()], shares[each.getSuccessorIndex()]});
  }
  std::ranges::sort(cases, {}, &Range::first);
  std::vector<Range> ranges;
  for (const Range& each : cases) {
    if (ranges.empty() || ranges.back().to != each.to || ranges.back().last + 1 != each.first) {
      ranges.push_back(each);
    } else {
      ranges.back() = {ranges.back().first, each.last, each.to, ranges.back().share + each.share};
    }
  }
  Lowering(made, resize(made.builder, value, bits, false)[0], *destinations[0],
           instruction.defaultDestUnreachable())
      .lower(ranges, shares[0]);
}

}  // namespace hone::expand
