// Each gives the first disagreement on a sample, in words.
#pragma once

#include "samples.h"
#include "smt/circuits.h"

namespace hone::conformance {

using Complaint = std::optional<std::string>;

// `records` start with the sample's first. Bits that the description leaves undefined are free.
Complaint interpreter_against_cpu(const Sample& sample, uint64_t address, const uint64_t* records);

// The SMT encoding is checked on the first `solver_states` states.
Complaint emulator_against_others(const Sample& sample, size_t solver_states,
                                  smt::Circuits& circuits);

// LLVM must print the text in a way that the description matches, with the same meaning. Where it
// only swaps operands, for a shorter encoding, the sample becomes what the CPU will run.
Complaint reading_back(Sample& sample, const assembly::Assembler& assembler);

}  // namespace hone::conformance
