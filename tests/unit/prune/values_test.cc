// No operation on sets of values loses a result that its members can give.
#include <gtest/gtest.h>
#include <llvm/IR/ConstantFold.h>

#include "prune/transfer.h"
#include "support/random.h"

namespace hone::test {
namespace {

using namespace llvm;
using prune::Values;

constexpr int kCases = 30'000;

// A few members, and a set that was joined from them.
struct Sample {
  Sample(Random& random, unsigned width) : values(Values::none(width)) {
    const auto corner = [&] {
      const APInt near(64, random.pick(std::array<uint64_t, 4>{0, 0, uint64_t{1} << (width - 1),
                                                               random.next()}));
      return (near + random.below(9) - 4).trunc(width);
    };
    const APInt first = corner();
    const uint64_t stride = random.pick(std::array{0, 1, 1, 3, 4, 6});
    for (size_t count = 1 + random.below(6); count-- > 0;) {
      members.push_back(random.chance(0.2) ? corner() : first + (stride * count));
      values = values.join(Values::only(width, members.back().getZExtValue()));
    }
  }

  SmallVector<APInt> members;
  Values values;
};

std::optional<APInt> folded(LLVMContext& context, prune::Operation operation, const APInt& left,
                            const APInt& right) {
  const auto compute = [&](const APInt& one, const APInt& two) -> std::optional<APInt> {
    const auto* result = dyn_cast<ConstantInt>(ConstantFoldBinaryInstruction(
        operation.opcode, ConstantInt::get(context, one), ConstantInt::get(context, two)));
    return result ? std::optional(result->getValue()) : std::nullopt;
  };
  auto result = compute(left, right);
  const unsigned wide = 2 * left.getBitWidth();
  if (!result ||
      ((operation.flags & prune::kNoUnsignedWrap) != 0 &&
       compute(left.zext(wide), right.zext(wide)) != result->zext(wide)) ||
      ((operation.flags & prune::kNoSignedWrap) != 0 &&
       compute(left.sext(wide), right.sext(wide)) != result->sext(wide))) {
    return {};
  }
  return result;
}

unsigned any_width(Random& random) { return random.pick(std::array{1, 3, 4, 8, 32, 63, 64, 64}); }

TEST(Values, ArithmeticForwardsAndBackwards) {
  LLVMContext context;
  Random random(1);
  using enum Instruction::BinaryOps;
  for (int count = 0; count < kCases; ++count) {
    const unsigned width = any_width(random);
    const Sample left(random, width);
    const Sample right(random, width);
    const size_t index = random.below(13);
    const prune::Operation operation = {
        std::array{Add, Sub, Mul, Shl, LShr, AShr, UDiv, SDiv, URem, SRem, And, Or, Xor}[index],
        index < 4 ? static_cast<unsigned>(random.below(4)) : 0};
    const Values results = binary(operation, left.values, right.values);
    const APInt& one = random.pick(left.members);
    const APInt& two = random.pick(right.members);
    const auto result = folded(context, operation, one, two);
    // LLVM folds -1 / -1 at one bit, though it overflows.
    if (!result || (width == 1 && Instruction::isIntDivRem(operation.opcode))) continue;
    ASSERT_TRUE(results.contains(result->getZExtValue()))
        << Instruction::getOpcodeName(operation.opcode) << " i" << width << " "
        << left.values.text() << ", " << right.values.text() << " flags " << operation.flags;
    const Values seen =
        Values::only(width, result->getZExtValue())
            .join(random.chance(0.5) ? Sample(random, width).values : Values::none(width));
    ASSERT_TRUE(
        giving(operation, true, left.values, right.values, seen).contains(one.getZExtValue()))
        << count;
    ASSERT_TRUE(
        giving(operation, false, right.values, left.values, seen).contains(two.getZExtValue()))
        << count;
  }
}

TEST(Values, ComparisonsCastsAndWidening) {
  Random random(2);
  for (int count = 0; count < kCases; ++count) {
    const unsigned width = any_width(random);
    const Sample left(random, width);
    const Sample right(random, width);
    const APInt& one = random.pick(left.members);
    const auto predicate =
        static_cast<CmpInst::Predicate>(CmpInst::FIRST_ICMP_PREDICATE + random.below(10));
    const bool holds = ICmpInst::compare(one, random.pick(right.members), predicate);
    ASSERT_TRUE(compare(predicate, left.values, right.values).contains(holds ? 1 : 0)) << count;
    ASSERT_TRUE(!holds ||
                satisfying(predicate, left.values, right.values).contains(one.getZExtValue()))
        << count;
    ASSERT_TRUE(right.values.widen(right.values.join(left.values), {}).contains(one.getZExtValue()))
        << count;
    const unsigned other = any_width(random);
    if (other == width) continue;
    const unsigned extension = random.chance(0.5) ? Instruction::SExt : Instruction::ZExt;
    const prune::Operation operation = {other < width ? unsigned{Instruction::Trunc} : extension};
    const APInt result =
        operation.opcode == Instruction::SExt ? one.sext(other) : one.zextOrTrunc(other);
    ASSERT_TRUE(prune::cast(operation, left.values, other).contains(result.getZExtValue()))
        << count;
    ASSERT_TRUE(giving(operation, true, left.values, left.values,
                       Values::only(other, result.getZExtValue()))
                    .contains(one.getZExtValue()))
        << count;
  }
}

TEST(Values, KeepHolesBitsAndCongruences) {
  const Values apart = Values::between(32, 0, 15).join(Values::between(32, 100, 115));
  EXPECT_EQ(apart.text(), "{0..15, 100..115}");
  EXPECT_EQ(satisfying(CmpInst::ICMP_UGT, apart, Values::only(32, 30)).text(), "{100..115}");
  EXPECT_EQ(binary({Instruction::Mul}, Values::between(32, 1, 9), Values::only(32, 3)).text(),
            "{3..27}, 0 mod 3");
  const Values thirds =
      binary({Instruction::Mul, prune::kNoUnsignedWrap}, Values::all(8), Values::only(8, 3));
  EXPECT_FALSE(thirds.contains(100));
  EXPECT_TRUE(binary({Instruction::Add}, thirds, Values::only(8, 3)).contains(2))
      << "255 + 3 wraps";
  EXPECT_FALSE(binary({Instruction::And}, Values::all(8), Values::only(8, 0x55)).contains(2));
}

}  // namespace
}  // namespace hone::test
