// This folder transforms loops for speed: it reorders, specializes and guards them.
//
// Each change of order is one transformation: a group of consecutive
// iterations of a loop, its lanes, goes through the loop's body together. No value is computed
// differently, so floating-point results keep every bit. What dependence analysis cannot settle at
// compile time is checked before each group, and the loop as it was takes the rest.
#pragma once

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/PassManager.h>

namespace hone::loops {

enum class Manner : uint8_t {
  Vector,  // One lane of a vector each, under masks where they part.
  Jam,     // One copy of each statement each: unroll-and-jam.
  Strip,   // A new innermost loop around each statement: fission, tiling and interchange.
};

struct Grouping {
  Manner manner;
  unsigned lanes;
};

// The loop must be in simplified and LCSSA form. False if it cannot be grouped so. Either way the
// function's analyses are out of date afterwards, and it needs cleaning up, SROA first.
bool group_iterations(llvm::Loop& loop, Grouping grouping, llvm::FunctionAnalysisManager& analyses);

// Lets a loop that only searches skip, a vector at a time, the iterations that find nothing.
bool scan_ahead(llvm::Loop& loop, unsigned lanes, llvm::FunctionAnalysisManager& analyses);

// Adds a version without the tests of the counter that nearly always go one way.
bool split_off_borders(llvm::Loop& loop, llvm::FunctionAnalysisManager& analyses);

// Adds a version that keeps variables in registers, for when no pointer in the loop comes near
// them.
bool isolate_variables(llvm::Loop& loop, llvm::FunctionAnalysisManager& analyses);

// A value that sets the loop's inner counts or strides, from the most telling down; or null.
llvm::Value* find_parameter(llvm::Loop& loop, unsigned rank,
                            llvm::FunctionAnalysisManager& analyses);

// Adds a version for when such an input has one value.
bool specialize(llvm::Loop& loop, llvm::Value* input, uint64_t value);

// Lets the greatest of some floating-point magnitudes be found in any order.
bool compare_magnitudes_as_integers(llvm::Function& function);

// Makes the square roots in a loop pure, and sets errno after it if any of them would have.
bool defer_errno(llvm::Loop& loop, llvm::FunctionAnalysisManager& analyses);

}  // namespace hone::loops
