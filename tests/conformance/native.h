// Runs samples on the real CPU, or under qemu.
#pragma once

#include "samples.h"
#include "support/files.h"
#include "support/process.h"
#include "support/targets.h"

namespace hone::conformance {

// Where the sample with this index has its instruction.
constexpr uint64_t stub_address(size_t index) {
  return HONE_STUBS + (HONE_STUB_BYTES * (index + 1));
}

// A program with the target's probe and a stub for each sample.
class Runner {
 public:
  static Result<Runner> create(const targets::Entry& target, const fs::path& probe);

  // A record for each state of each sample, in order.
  Result<std::vector<uint64_t>> run(std::span<const Sample> samples,
                                    const assembly::Assembler& assembler) const;

 private:
  Runner(TemporaryFolder folder, std::string probe)
      : folder_(std::move(folder)), probe_(std::move(probe)) {}

  TemporaryFolder folder_;
  std::string probe_;
  std::vector<std::string> clang_;
  std::vector<std::string> emulator_;
};

}  // namespace hone::conformance
