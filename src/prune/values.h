// What is known of an integer: a set with holes, known bits, and a congruence. Each sharpens the
// others. No values at all means that it is poison, or never computed.
#pragma once

#include <optional>

#include "prune/llvm.h"

namespace hone::prune {

using Wide = __int128;

inline Wide lowest(unsigned width, bool is_signed) {
  return is_signed ? -(Wide{1} << (width - 1)) : 0;
}
inline Wide highest(unsigned width, bool is_signed) {
  return lowest(width, is_signed) + (Wide{1} << width) - 1;
}

// With `first` above `last`, it goes round through zero.
struct Span {
  uint64_t first = 0;
  uint64_t last = 0;

  bool operator==(const Span&) const = default;
};

// Of the value without a sign. A modulus of 0 means that it is the residue.
struct Congruence {
  uint64_t modulus = 1;
  uint64_t residue = 0;

  bool operator==(const Congruence&) const = default;
};

using Spans = llvm::SmallVector<Span, 16>;

class Values {
 public:
  static Values none(unsigned width) { return Values(width); }
  static Values all(unsigned width) { return between(width, 0, ~uint64_t{0}); }
  static Values only(unsigned width, uint64_t value) { return between(width, value, value); }
  static Values between(unsigned width, uint64_t first, uint64_t last);
  static Values of(const llvm::ConstantRange& range);
  // Of too many holes, the smallest are filled.
  static Values of(unsigned width, Spans spans);

  unsigned width() const { return width_; }
  bool empty() const { return count_ == 0; }
  bool is_all() const;
  bool contains(uint64_t value) const;
  std::optional<uint64_t> single() const;

  // In rising order, and none goes round.
  llvm::ArrayRef<Span> spans() const { return {spans_.data(), count_}; }
  llvm::SmallVector<llvm::ConstantRange, 4> ranges() const;
  llvm::KnownBits bits() const;
  Congruence congruence() const;

  // These need a value or more.
  Wide low(bool is_signed) const;
  Wide high(bool is_signed) const;
  Span hull() const;

  bool has_no_sign() const { return empty() || high(false) <= highest(width_, true); }

  Values with(const llvm::KnownBits& bits) const;
  Values with(Congruence congruence) const;
  Values join(const Values& other) const;
  Values meet(const Values& other) const;

  // Like `grown`, which contains this, but with each end that moved taken on to a threshold.
  Values widen(const Values& grown, llvm::SmallVector<uint64_t, 32> thresholds) const;

  std::string text() const;
  bool operator==(const Values&) const = default;

 private:
  static constexpr size_t kMaxSpans = 4;

  explicit Values(unsigned width) : width_(width) {}
  Values& tighten();

  uint8_t width_;
  uint8_t count_ = 0;
  std::array<Span, kMaxSpans> spans_ = {};
  uint64_t zeros_ = 0;
  uint64_t ones_ = 0;
  Congruence congruence_;
};

}  // namespace hone::prune
