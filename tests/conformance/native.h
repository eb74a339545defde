// Runs samples on the real CPU.
#pragma once

#include "samples.h"

namespace hone::conformance {

// Where the sample with this index has its instruction.
constexpr uint64_t stub_address(size_t index) {
  return HONE_STUBS + (HONE_STUB_BYTES * (index + 1));
}

// A record for each state of each sample, in order.
Result<std::vector<uint64_t>> run_natively(std::span<const Sample> samples,
                                           const assembly::Assembler& assembler,
                                           const fs::path& probe);

}  // namespace hone::conformance
