// What the superoptimizer rests on: liveness, its engine, proofs of regions, and rules.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "../mutate.h"
#include "matched.h"
#include "random_code.h"
#include "random_terms.h"
#include "superopt/region.h"
#include "superopt/rules/generalize.h"
#include "superopt/rules/library.h"
#include "superopt/rules/rewriter.h"
#include "superopt/rules/windows.h"

namespace hone::test {
namespace {

using namespace superopt;
using machine::Bits;
using machine::Instruction;

const Repertoire& repertoire() {
  static const auto assembler =
      assembly::Assembler::create({"x86_64-unknown-linux-gnu", "x86-64-v3"}).value();
  static const Repertoire made(x86(), assembler);
  return made;
}

TEST(Liveness, DeadBitsChangeNothingThatIsLive) {
  const auto& widths = x86().cell_widths;
  for (uint64_t seed = 0; seed < seeds(4000); ++seed) {
    Random random(seed);
    const Instruction instruction = some_instruction(random);
    Bits after;
    for (const unsigned width : widths) after.push_back(term::corner_value(random, width));
    Bits before = after;
    step_back(instruction, before);
    std::array<machine::State, 2> states;
    for (size_t cell = 0; cell < widths.size(); ++cell) {
      states[0].cells.push_back(term::corner_value(random, widths[cell]));
      states[1].cells.push_back(states[0].cells[cell] ^
                                (random.next() & ~before[cell] & term::ones(widths[cell])));
    }
    const machine::Outcome outcome = interpret(instruction, {}, states[0]);
    ASSERT_EQ(outcome, interpret(instruction, {}, states[1])) << print(instruction);
    for (size_t cell = 0; cell < widths.size() && !outcome.traps; ++cell)
      ASSERT_EQ((states[0].cells[cell] ^ states[1].cells[cell]) & after[cell], 0)
          << print(instruction);
    for (const machine::Touch& touch : outcome.touched)
      ASSERT_EQ(states[0].memory.load(touch.address, 8), states[1].memory.load(touch.address, 8));
  }
}

std::string dead_before(const std::string& text) {
  Stretch stretch = parse_stretch(x86(), text).value();
  step_back(stretch.code[0], stretch.live);
  return text_of(x86(), Stretch{{}, stretch.live});
}

TEST(Liveness, FindsWhatIsDead) {
  EXPECT_EQ(dead_before("xorl %eax, %eax"), " if dead CF PF AF ZF SF OF rax");
  EXPECT_EQ(dead_before("incl %ecx"), " if dead PF AF ZF SF OF rcx:ffffffff00000000");
  EXPECT_EQ(dead_before("shll %cl, %eax"), " if dead rax:ffffffff00000000");
  EXPECT_EQ(dead_before("movzbl %ah, %eax"), " if dead rax:ffffffffffff00ff");
}

// The tests hold what the interpreter computes, with memory and with pointers that overlap.
TEST(Engine, AgreesWithTheInterpreter) {
  Workspace workspace;
  size_t compared = 0;
  size_t told_apart = 0;
  for (uint64_t seed = 0; seed < seeds(300); ++seed) {
    Random random(seed);
    machine::Listing listing;
    while (listing.lines.size() < 3) {
      const Instruction instruction = some_instruction(random);
      const bool is_defined = !std::ranges::contains(
          instruction.shape->effects().inputs, machine::Source::Undefined, &machine::Input::source);
      if (is_defined && repertoire().find(*instruction.shape) != nullptr)
        listing.lines.push_back({"", "", instruction});
    }
    listing.lines.push_back({.text = "", .where = "", .is_end = true});
    const auto all = ports_of(x86(), Bits(x86().cell_widths.size(), ~uint64_t{0}));
    const auto suite =
        Suite::create({&repertoire(), &listing, 0, {all, all}, ~Cells{0}, true}, 1, 0, seed);
    auto program = suite ? (*suite)->trace(listing, 0) : std::nullopt;
    if (!program) continue;
    const Runner runner(**suite, (*suite)->tests, Goal::Size, workspace);
    if (Program copy = *program; !runner.settle(copy, runner.outputs)) continue;
    ++compared;
    ASSERT_TRUE(runner.passes(*program))
        << "seed " << seed << ": "
        << text_of(x86(), Stretch{(*suite)->code, Bits(kCells, ~uint64_t{0})});
    program->pop_back();
    told_apart += runner.passes(*program) ? 0 : 1;
  }
  EXPECT_GT(compared, 150);
  EXPECT_GT(told_apart, compared * 3 / 4);
}

bool holds(const std::string& rule) {
  static Workspace workspace;
  return is_proved(repertoire(), parse_rule(x86(), rule).value(), workspace);
}

TEST(Regions, AreProvedForWhatIsLive) {
  EXPECT_TRUE(holds("movl %eax, %ecx => xchgl %ecx, %eax if dead rax"));
  EXPECT_FALSE(holds("movl %eax, %ecx => xchgl %ecx, %eax if dead rax:fffffffffffffffe"));
  EXPECT_TRUE(holds("addl $1, %ecx => incl %ecx if dead CF"));
  EXPECT_FALSE(holds("addl $1, %ecx => incl %ecx"));
  EXPECT_FALSE(holds("movl %ecx, %ecx =>"));
}

TEST(Regions, AssumeNothingOfMemoryOrSymbols) {
  EXPECT_TRUE(
      holds("movl %eax, N0(%rsp); movl N0(%rsp), %ecx => movl %eax, N0(%rsp); movl %eax, %ecx"));
  EXPECT_FALSE(holds("movl %eax, -8(%rsp) =>"));
  EXPECT_FALSE(
      holds("movl %eax, 8(%rsp); movl %edx, (%rbx) => movl %edx, (%rbx); movl %eax, 8(%rsp)"));
  EXPECT_FALSE(holds(
      "movl %eax, N0(%rbx); movl %edx, N1(%rbx) => movl %edx, N1(%rbx); movl %eax, N0(%rbx)"));
  EXPECT_FALSE(holds("movb (%rbx), %al => movl (%rbx), %eax if dead rax:ffffffffffffff00"));
  EXPECT_FALSE(holds("movq $N0, %rax => movl $N0, %eax"));
}

std::string rewritten(const std::string& rule, const std::string& code) {
  Rewriter rewriter(x86(), Goal::Size);
  rewriter.add(rule).value();
  Stretch stretch = parse_stretch(x86(), code).value();
  rewriter.rewrite(repertoire().assembler, stretch);
  stretch.live.assign(stretch.live.size(), ~uint64_t{0});
  return text_of(x86(), stretch);
}

TEST(Rules, ApplyToOtherRegistersWhereTheirConditionHoldsAndTheyGain) {
  const std::string rule = "movl %eax, %ecx => xchgl %ecx, %eax if dead rax";
  EXPECT_EQ(rewritten(rule, "movl %r9d, %eax if dead r9"), "xchgl %eax, %r9d");
  EXPECT_EQ(rewritten(rule, "movl %r9d, %eax if dead r9:ffffffff"), "movl %r9d, %eax");
  EXPECT_EQ(rewritten(rule, "movl %r9d, %eax; incl %r9d if dead r9"), "movl %r9d, %eax; incl %r9d");
  EXPECT_EQ(rewritten(rule, "movl %esi, %edi if dead rsi"), "movl %esi, %edi");
  EXPECT_EQ(rewritten(rule, "movl %eax, %eax if dead rax"), "movl %eax, %eax");
}

TEST(Rules, KeepUnnamedRegistersToThemselves) {
  const std::string rule = "imull %ecx, %eax => imull %ecx if dead PF AF ZF SF rdx";
  EXPECT_EQ(rewritten(rule, "imull %esi, %eax if dead PF AF ZF SF rdx"), "imull %esi");
  EXPECT_EQ(rewritten(rule, "imull %esi, %ebx if dead PF AF ZF SF rdx rax"), "imull %esi, %ebx");
  EXPECT_EQ(rewritten(rule, "imull %esi, %eax if dead PF AF ZF SF rdi"), "imull %esi, %eax");
}

TEST(Rules, BorrowOnlyADeadRegisterAndFitTheirIntegers) {
  const std::string rule =
      "movl $N0, N1(%rbx); movl $N0, N1+8(%rbx) => movl $N0, %ecx; movl %ecx, N1(%rbx); movl %ecx, "
      "N1+8(%rbx) if dead rcx";
  const std::string code = "movl $-7, 4(%rdi); movl $-7, 12(%rdi)";
  EXPECT_EQ(rewritten(rule, code + " if dead rsi"),
            "movl $-7, %esi; movl %esi, 4(%rdi); movl %esi, 12(%rdi)");
  EXPECT_EQ(rewritten(rule, code + " if dead rdi"), code);
  EXPECT_EQ(rewritten(rule, "movl $1, 4(%rdi); movl $2, 12(%rdi) if dead rsi"),
            "movl $1, 4(%rdi); movl $2, 12(%rdi)");
  const std::string far = "leaq 2147483647(%rcx), %rax; leaq 1(%rax), %rax";
  EXPECT_EQ(rewritten("leaq N0(%rcx), %rax; leaq 1(%rax), %rax => leaq N0+1(%rcx), %rax", far),
            far);
}

TEST(Rules, AreMadeAsGeneralAsCanBeProved) {
  Workspace workspace;
  const auto rule = generalize(repertoire(),
                               parse_rule(x86(),
                                          "incl %edx; movq 40(%rbx), %rcx => incl %edx; movl "
                                          "40(%rbx), %ecx if dead CF rax rcx:ffffffffffffff00")
                                   .value(),
                               workspace);
  EXPECT_EQ(rule ? text_of(x86(), *rule) : "",
            "movq N0(%rbx), %rcx => movl N0(%rbx), %ecx if dead rcx:ffffffff00000000");
}

TEST(Windows, KeepTheRegistersOfHighBytes) {
  Windows windows;
  const std::string code = "leal (%r8,%r9), %r10d; leal (%r10,%r11), %esi; movzbl %bh, %edi";
  add_windows(repertoire(), parse_stretch(x86(), code).value(), 1, 5, windows);
  std::vector<std::string> texts;
  for (const auto& [key, window] : windows) texts.push_back(text_of(x86(), window.stretch));
  EXPECT_THAT(texts, testing::Contains(testing::ContainsRegex("leal .*; leal .*; movzbl %bh")));
}

TEST(Rules, TheStarterSetIsProvedAndSurvivesDamage) {
  const superopt::Rules rules = Library(x86(), "size", {}).read();
  ASSERT_GT(rules.size(), 10);
  uint64_t seed = 0;
  for (const std::string& text : rules) {
    EXPECT_TRUE(holds(text)) << text;
    for (size_t round = 0; round < seeds(3); ++round) {
      const auto rule = parse_rule(x86(), mutated(text, ++seed));
      const std::string again = rule ? text_of(x86(), *rule) : text;
      EXPECT_EQ(text_of(x86(), parse_rule(x86(), again).value()), again);
    }
  }
}

}  // namespace
}  // namespace hone::test
