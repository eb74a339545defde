// A program, and a proposal that changes it.
#pragma once

#include "superopt/runner.h"
#include "superopt/space.h"

namespace hone::superopt {

// It has no dead code. Each list has an entry for before each code, and one for the end.
struct Scene {
  Program program;
  std::array<const Code*, kMaxLength> codes;
  std::array<Rows, kMaxLength + 1> rows;
  std::array<Row*, kMaxLength + 1> next_row;
  std::array<Cells, kMaxLength + 1> live;     // Registers by their first cells.
  std::array<Cells, kMaxLength + 1> defined;  // The inputs and what has been written, likewise.
  std::array<Cells, kMaxLength + 1> live_cells;
  std::array<float, kMaxLength + 1> price;  // Of the codes before.
  std::vector<Want> wants;
  uint64_t version = 0;
};

// It shares the codes that it does not change.
class Draft {
 public:
  static constexpr size_t kCapacity = kMaxLength + 8;

  void reset(const Scene& scene) {
    size_ = first_change = kept_end = scene.program.size();
    used_ = 0;
    for (size_t at = 0; at < size_; at += kAtOnce)
      copy_pointers<kAtOnce>(&scene.codes[at], &codes_[at]);
  }

  size_t size() const { return size_; }
  const Code& operator[](size_t at) const { return *codes_[at]; }

  Codes codes() const { return {codes_.data(), size_}; }

  // A code of its own, which may be changed in ways that leave its results as they are.
  Code& own(size_t at) {
    if (std::less_equal()(own_.data(), codes_[at]) && std::less()(codes_[at], own_.data() + used_))
      return own_[codes_[at] - own_.data()];
    own_[used_] = *codes_[at];
    codes_[at] = &own_[used_];
    return own_[used_++];
  }

  // For one that is to be made from nothing.
  Code& renew(size_t at) {
    touch(at, at + 1);
    codes_[at] = &own_[used_];
    own_[used_].writes = 0;
    return own_[used_++];
  }

  // Takes out a dead code, which changes nothing.
  void drop(size_t at) {
    for (--size_; at < size_; ++at) codes_[at] = codes_[at + 1];
  }

  Code& change(size_t at) {
    touch(at, at + 1);
    Code& code = own(at);
    code.writes = 0;
    return code;
  }

  Code& insert(size_t at) {
    touch(at, at);
    for (size_t later = size_++; later > at; --later) codes_[later] = codes_[later - 1];
    return renew(at);
  }

  void erase(size_t at) {
    touch(at, at + 1);
    drop(at);
  }

  void swap(size_t one, size_t other) {
    touch(std::min(one, other), std::max(one, other) + 1);
    std::swap(codes_[one], codes_[other]);
  }

  // So many codes at each end are the scene's.
  size_t first_change = 0;
  size_t kept_end = 0;

 private:
  static constexpr size_t kAtOnce = 4;

  void touch(size_t first, size_t end) {
    first_change = std::min(first_change, first);
    kept_end = std::min(kept_end, size_ - end);
  }

  std::array<const Code*, kCapacity> codes_;
  size_t size_ = 0;
  std::array<Code, 2 * kCapacity> own_;
  size_t used_ = 0;
};

}  // namespace hone::superopt
