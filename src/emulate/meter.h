// Time under an emulator is not the machine's. So qemu counts how often each block of code runs,
// and LLVM's model of the CPU says how long the block takes.
#pragma once

#include <map>

#include "support/files.h"

namespace hone {

// Seconds, by a file's path and an offset in it.
using Samples = std::map<std::string, std::map<uint64_t, double>>;

// A modelled second is so many cycles.
inline constexpr double kModelledHertz = 1e9;
inline constexpr const char* kModelledNote =
    "time is modelled, not measured: LLVM's cycles for each block, times how often it runs under "
    "qemu, with 10^9 cycles for a second";

// What the plugin is told.
inline constexpr const char* kMeterFolder = "HONE_METER_FOLDER";
inline constexpr const char* kMeterTriple = "HONE_METER_TRIPLE";
inline constexpr const char* kMeterCpu = "HONE_METER_CPU";

// For one run.
class Meter {
 public:
  static Result<Meter> create(const std::string& triple, const std::string& cpu);

  // To be added to the run's.
  const std::map<std::string, std::string>& environment() const { return environment_; }

  // Of each emulated process that has exited.
  Samples samples() const;

 private:
  explicit Meter(TemporaryFolder folder) : folder_(std::move(folder)) {}

  TemporaryFolder folder_;
  std::map<std::string, std::string> environment_;
};

double total_of(const Samples& samples);

}  // namespace hone
