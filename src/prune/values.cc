#include "prune/values.h"

#include <llvm/ADT/StringExtras.h>

#include <bit>
#include <numeric>

#include "support/format.h"
#include "term/term.h"

namespace hone::prune {

using namespace llvm;
using term::ones;
using term::sign_bit;

namespace {

uint64_t distance(uint64_t one, uint64_t other) { return one < other ? other - one : one - other; }

// False if no member is left.
bool align(Span& span, Congruence congruence) {
  const auto [modulus, residue] = congruence;
  if (modulus <= 1 || span.first > span.last) return span.first <= span.last;
  const auto ahead = [modulus](uint64_t from, uint64_t to) {
    return to >= from ? to - from : modulus - (from - to);
  };
  const uint64_t up = ahead(span.first % modulus, residue);
  if (up > span.last - span.first) return false;
  span = {span.first + up, span.last - ahead(residue, span.last % modulus)};
  return true;
}

void merge_touching(Spans& spans) {
  std::ranges::sort(spans, {}, &Span::first);
  size_t count = 0;
  for (const Span span : spans) {
    if (count != 0 && (span.first == 0 || span.first - 1 <= spans[count - 1].last)) {
      spans[count - 1].last = std::max(spans[count - 1].last, span.last);
    } else {
      spans[count++] = span;
    }
  }
  spans.truncate(count);
}

}  // namespace

Values Values::between(unsigned width, uint64_t first, uint64_t last) {
  Values values(width);
  first &= ones(width);
  last &= ones(width);
  if (first > last + 1 && last != ones(width)) {
    values.spans_ = {{{0, last}, {first, ones(width)}}};
    values.count_ = 2;
  } else {
    values.spans_[values.count_++] = first <= last ? Span{first, last} : Span{0, ones(width)};
  }
  return values.tighten();
}

Values Values::of(const ConstantRange& range) {
  if (range.isEmptySet()) return none(range.getBitWidth());
  return between(range.getBitWidth(), range.getLower().getZExtValue(),
                 range.getUpper().getZExtValue() - 1);
}

Values Values::of(unsigned width, Spans spans) {
  for (size_t at = 0; at < spans.size(); ++at) {
    if (spans[at].first <= spans[at].last) continue;
    spans.push_back({0, std::exchange(spans[at].last, ones(width))});
  }
  merge_touching(spans);
  Values values(width);
  if (spans.empty()) return values;
  auto starts = to_vector<16>(seq<size_t>(1, spans.size()));
  if (starts.size() >= kMaxSpans) {
    std::ranges::partial_sort(
        starts, starts.begin() + kMaxSpans - 1, std::greater(),
        [&](size_t at) { return std::pair(spans[at].first - spans[at - 1].last, at); });
    starts.truncate(kMaxSpans - 1);
    std::ranges::sort(starts);
  }
  starts.push_back(spans.size());
  for (size_t first = 0; const size_t next : starts)
    values.spans_[values.count_++] = {spans[std::exchange(first, next)].first,
                                      spans[next - 1].last};
  return values.tighten();
}

Values& Values::tighten() {
  if ((zeros_ & ones_) != 0) return *this = none(width_);
  const uint64_t low_modulus = uint64_t{1} << std::min(std::countr_one(zeros_ | ones_), 63);
  size_t kept = 0;
  for (size_t at = 0; at < count_; ++at) {
    Span span = std::exchange(spans_[at], {});
    span = {std::max(span.first, ones_), std::min(span.last, ~zeros_)};
    if (align(span, {low_modulus, ones_ & (low_modulus - 1)}) && align(span, congruence_))
      spans_[kept++] = span;
  }
  count_ = kept;
  if (kept == 0) return *this = none(width_);
  const uint64_t first = spans_[0].first;
  const uint64_t varying = first ^ spans_[kept - 1].last;
  const uint64_t fixed =
      ones(width_) & (varying == 0 ? ~uint64_t{0} : ~ones(std::bit_width(varying)));
  zeros_ |= fixed & ~first;
  ones_ |= fixed & first;
  if (varying == 0) congruence_ = {};
  if ((zeros_ & ones_) != 0) *this = none(width_);
  return *this;
}

bool Values::is_all() const {
  return spans_[0] == Span{0, ones(width_)} && (zeros_ | ones_) == 0 && congruence_.modulus == 1;
}

bool Values::contains(uint64_t value) const {
  return (value & zeros_) == 0 && (~value & ones_) == 0 &&
         value % congruence_.modulus == congruence_.residue &&
         any_of(spans(), [&](Span span) { return span.first <= value && value <= span.last; });
}

std::optional<uint64_t> Values::single() const {
  if (count_ != 1 || spans_[0].first != spans_[0].last) return {};
  return spans_[0].first;
}

SmallVector<ConstantRange, 4> Values::ranges() const {
  SmallVector<Span, kMaxSpans> joined(spans());
  if (count_ > 1 && joined[0].first == 0 && joined.back().last == ones(width_))
    joined[0].first = joined.pop_back_val().first;
  SmallVector<ConstantRange, 4> result;
  for (const auto [first, last] : joined)
    result.push_back(ConstantRange::getNonEmpty(APInt(width_, first), APInt(width_, last) + 1));
  return result;
}

KnownBits Values::bits() const {
  KnownBits known(width_);
  known.Zero = zeros_;
  known.One = ones_;
  return known;
}

Congruence Values::congruence() const {
  const auto value = single();
  return value ? Congruence{0, *value} : congruence_;
}

Wide Values::low(bool is_signed) const {
  for (const Span span : is_signed ? spans() : ArrayRef<Span>()) {
    if (span.last >= sign_bit(width_))
      return term::as_signed(std::max(span.first, sign_bit(width_)), width_);
  }
  return spans_[0].first;
}

Wide Values::high(bool is_signed) const {
  if (!is_signed) return spans().back().last;
  for (const Span span : reverse(spans())) {
    if (span.first < sign_bit(width_)) return std::min(span.last, sign_bit(width_) - 1);
  }
  return term::as_signed(spans().back().last, width_);
}

Span Values::hull() const {
  Span best = {spans_[0].first, spans().back().last};
  for (size_t at = 1; at < count_; ++at) {
    const Span round = {spans_[at].first, spans_[at - 1].last};
    if (((round.last - round.first) & ones(width_)) < ((best.last - best.first) & ones(width_)))
      best = round;
  }
  return best;
}

Values Values::with(const KnownBits& bits) const {
  Values values = *this;
  values.zeros_ |= bits.Zero.getZExtValue();
  values.ones_ |= bits.One.getZExtValue();
  return values.tighten();
}

// Of two congruences that agree, the one with the larger modulus is kept.
Values Values::with(Congruence congruence) const {
  if (congruence.modulus == 0)
    return contains(congruence.residue) ? only(width_, congruence.residue) : none(width_);
  if (distance(congruence.residue, congruence_.residue) %
          std::gcd(congruence.modulus, congruence_.modulus) !=
      0) {
    return none(width_);
  }
  Values values = *this;
  if (congruence.modulus > congruence_.modulus) values.congruence_ = congruence;
  const uint64_t fixed = ((congruence.modulus & -congruence.modulus) - 1) & ones(width_);
  values.zeros_ |= fixed & ~congruence.residue;
  values.ones_ |= fixed & congruence.residue;
  return values.tighten();
}

Values Values::join(const Values& other) const {
  if (other.empty() || is_all() || *this == other) return *this;
  if (empty() || other.is_all()) return other;
  Spans both(spans());
  append_range(both, other.spans());
  Values values = of(width_, std::move(both));
  values.zeros_ |= zeros_ & other.zeros_;
  values.ones_ |= ones_ & other.ones_;
  const Congruence one = congruence();
  const Congruence two = other.congruence();
  const uint64_t modulus =
      std::gcd(std::gcd(one.modulus, two.modulus), distance(one.residue, two.residue));
  return values.with(Congruence{modulus, modulus == 0 ? one.residue : one.residue % modulus});
}

Values Values::meet(const Values& other) const {
  if (empty() || other.is_all()) return *this;
  if (other.empty() || is_all()) return other;
  Spans shared;
  for (const Span one : spans()) {
    for (const Span two : other.spans()) {
      const Span span = {std::max(one.first, two.first), std::min(one.last, two.last)};
      if (span.first <= span.last) shared.push_back(span);
    }
  }
  Values values = of(width_, std::move(shared));
  values.zeros_ |= zeros_ | other.zeros_;
  values.ones_ |= ones_ | other.ones_;
  values.congruence_ = congruence_;
  return values.tighten().with(other.congruence_);
}

Values Values::widen(const Values& grown, SmallVector<uint64_t, 32> thresholds) const {
  thresholds.append({0, sign_bit(width_) - 1, sign_bit(width_), ones(width_)});
  for (const Span span : spans()) thresholds.append({span.first, span.last});
  std::ranges::sort(thresholds);
  Spans wider;
  for (const Span span : grown.spans()) {
    wider.push_back({*std::prev(std::ranges::upper_bound(thresholds, span.first)),
                     *std::ranges::lower_bound(thresholds, span.last)});
  }
  // High bits would be lost one at a time.
  const unsigned fixed = std::countr_one(grown.zeros_ | grown.ones_);
  return of(width_, std::move(wider))
      .with(grown.bits().anyextOrTrunc(fixed).anyext(width_))
      .with(grown.congruence_);
}

std::string Values::text() const {
  if (is_all()) return "any";
  std::vector<std::string> parts;
  for (const ConstantRange& range : ranges()) {
    const bool is_signed = width_ > 1 && !range.isSignWrappedSet();
    const auto show = [&](const APInt& value) { return toString(value, 10, is_signed); };
    parts.push_back(range.isFullSet() ? "any" : show(range.getLower()));
    if (!range.isSingleElement() && !range.isFullSet())
      parts.back() += ".." + show(range.getUpper() - 1);
  }
  std::string result = formatted("{{{}}}", hone::join(parts, ", "));
  if (all_of(spans(), [](Span span) { return span.first == span.last; })) return result;
  const uint64_t low_modulus = uint64_t{1} << std::min(std::countr_one(zeros_ | ones_), 63);
  const Congruence shown = low_modulus > congruence_.modulus
                               ? Congruence{low_modulus, ones_ % low_modulus}
                               : congruence_;
  if (shown.modulus > 1) result += formatted(", {} mod {}", shown.residue, shown.modulus);
  return result;
}

}  // namespace hone::prune
