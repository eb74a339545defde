// The emulator on sequences, and what LLVM says that instructions cost.
#include <gtest/gtest.h>

#include "assembly/assembler.h"
#include "machine/emulator.h"
#include "matched.h"
#include "random_code.h"
#include "random_terms.h"

namespace hone::test {
namespace {

using machine::Cell;
using machine::Instruction;

TEST(Emulator, RunsSequencesAsTheInterpreterDoes) {
  for (uint64_t seed = 0; seed < seeds(150); ++seed) {
    Random random(seed);
    std::vector<Instruction> code;
    while (code.size() < 12) code.push_back(some_instruction(random));
    std::vector<Cell> live;
    for (size_t cell = 0; cell < x86().cell_widths.size(); ++cell) {
      if (random.chance(0.5)) live.push_back(cell);
    }
    machine::Emulator emulator(x86(), code, {}, live);
    std::vector<machine::State> states(term::kLanes);
    for (size_t lane = 0; lane < term::kLanes; ++lane) {
      for (const unsigned width : x86().cell_widths) {
        const uint64_t value = term::corner_value(random, width);
        emulator.before(states[lane].cells.size())[lane] = value;
        states[lane].cells.push_back(value);
      }
    }
    emulator.run();
    for (size_t lane = 0; lane < term::kLanes; ++lane) {
      bool traps = false;
      for (const Instruction& instruction : code)
        traps |= interpret(instruction, {}, states[lane]).traps;
      ASSERT_EQ(emulator.outcome(lane).traps, traps) << "seed " << seed;
      for (const Cell cell : live)
        ASSERT_EQ(emulator.after(cell)[lane], states[lane].cells[cell]) << "seed " << seed;
    }
  }
}

assembly::Cost cost(const char* cpu, const char* text) {
  return assembly::Assembler::create({x86().triple, cpu})->cost(matched(x86(), text)).value();
}

TEST(Cost, IsTheShortestEncoding) {
  EXPECT_EQ(cost("x86-64", "addl $1, %ecx").bytes, 3);
  EXPECT_EQ(cost("x86-64", "addl $1000, %eax").bytes, 5);
  EXPECT_EQ(cost("x86-64", "addl $1000, %r9d").bytes, 7);
  EXPECT_EQ(cost("x86-64", "rep bsfl %edi, %eax").bytes, 4);
  EXPECT_FALSE(assembly::Assembler::create({x86().triple})->cost(matched(x86(), "movb %ah, %sil")));
}

TEST(Cost, ComesFromTheChosenCpu) {
  EXPECT_EQ(cost("skylake", "imull %ecx, %eax").latency, 3);
  EXPECT_EQ(cost("skylake", "addl %ecx, %eax").cycles_apart, 0.25);
  EXPECT_EQ(cost("skylake", "xorl %eax, %eax").latency, 0);
  EXPECT_EQ(cost("skylake", "pdepl %ecx, %edx, %eax").latency, 3);
  EXPECT_GT(cost("znver2", "pdepl %ecx, %edx, %eax").latency, 15);
}

}  // namespace
}  // namespace hone::test
