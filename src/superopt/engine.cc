#include "superopt/engine.h"

#include "term/operations.h"

namespace hone::superopt {
namespace {

using term::kLanes;
using Word = uint64_t;

template <class Operation>
inline void each_lane(Operation operation, const Word* __restrict first,
                      const Word* __restrict second, const Word* __restrict third,
                      Word* __restrict results, const std::array<Word, 4>& masks) {
  for (size_t lane = 0; lane < kLanes; ++lane) {
    results[lane] = masks[3] & term::invoke(operation, first[lane] & masks[0],
                                            second[lane] & masks[1], third[lane] & masks[2]);
  }
}

inline bool run_one(const Code& code, Rows& rows, Row*& next) {
  const Kernel& kernel = *code.kernel;
  std::array<const Row*, kMaxKernelRows> own;
  own[0] = rows[kOnes];
  size_t count = 1;
  for (const uint8_t cell : code.first_inputs) own[count++] = rows[cell];
  for (; count <= kernel.input_count; ++count)
    own[count] = rows[code.cell(kernel.inputs[count - 1])];
  for (const Kernel::Step& step : std::span(kernel.steps, kernel.step_count)) {
    const auto row = [&](size_t at) { return own[step.operands[at].row]->data(); };
    const auto mask = [&](size_t at) {
      return step.operands[at].mask & code.values[step.operands[at].operand];
    };
    term::with_operation({step.op, step.width, step.count, {}, step.value}, step.from,
                         [&](auto operation) {
                           each_lane(operation, row(0), row(1), row(2), next->data(),
                                     {mask(0), mask(1), mask(2), term::ones(step.width)});
                         });
    own[count++] = next++;
  }
  rows[code.cell(kernel.first_output.spot)] = own[kernel.first_output.row];
  for (const auto& [spot, row] : std::span(kernel.outputs + 1, kernel.output_count - 1))
    rows[code.cell(spot)] = own[row];
  if (kernel.fault == 0) return true;
  rows[kFaults] = own[kernel.fault];
  Word faults = 0;
  for (const Word fault : *own[kernel.fault]) faults |= fault;
  return faults == 0;
}

inline bool run(std::span<const Code* const> codes, const Rows& before, Rows& rows, Row*& next,
                const Row* end) {
  constexpr size_t kPiece = 4;
  static_assert(kRows % kPiece == 0);
#pragma GCC unroll 64
  for (size_t at = 0; at < kRows; at += kPiece) copy_pointers<kPiece>(&before[at], &rows[at]);
  Row* free = next;
  for (const Code* code : codes) {
    if (free + kMaxKernelRows > end || !run_one(*code, rows, free)) return false;
  }
  next = free;
  return true;
}

inline uint64_t penalty(const Row& row, const Want& want, uint64_t limit) {
  const auto sum = [&](uint64_t mask, auto count) {
    Word total = 0;
    for (size_t lane = 0; lane < kLanes; ++lane)
      total += count((row[lane] ^ (*want.row)[lane]) & mask);
    return total;
  };
  const auto bits = [](Word wrong) { return static_cast<Word>(__builtin_popcountll(wrong)); };
  const Word fixed = want.mask & ~want.varying;
  const Word least =
      want.per_test * sum(want.mask, [](Word wrong) { return static_cast<Word>(wrong != 0); });
  if (least == 0 || least > limit) return least;
  return least + (want.per_varying_bit * sum(want.varying, bits)) +
         (fixed == 0 ? 0 : want.per_fixed_bit * sum(fixed, bits));
}

// The attributes choose the instruction set for all that is inlined.
#define HONE_ENGINE(...)                                                               \
  Engine {                                                                             \
    [](std::span<const Code* const> codes, const Rows& before, Rows& rows, Row*& next, \
       const Row* end) __attribute__((flatten __VA_OPT__(, target(__VA_ARGS__)))) {    \
      return run(codes, before, rows, next, end);                                      \
    },                                                                                 \
        [](const Row& row, const Want& want, uint64_t limit)                           \
            __attribute__((flatten __VA_OPT__(, target(__VA_ARGS__)))) {               \
              return penalty(row, want, limit);                                        \
            }                                                                          \
  }

Engine best_engine() {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx512vpopcntdq"))
    return HONE_ENGINE("avx512f,avx512dq,avx512cd,avx512vl,avx512bw,avx512vpopcntdq,bmi2");
  if (__builtin_cpu_supports("x86-64-v3")) return HONE_ENGINE("avx2,bmi2,lzcnt");
#endif
  return HONE_ENGINE();
}

}  // namespace

const Engine& engine() {
  static const Engine best = best_engine();
  return best;
}

}  // namespace hone::superopt
