// Where a program spends its time, by the kernel's timer. It needs no hardware counters.
#pragma once

#include <map>
#include <span>
#include <vector>

#include "emulate/meter.h"

namespace hone {

// Samples the programs that this thread starts while the object lives.
class Sampler {
 public:
  // Samples nothing where the system does not allow it.
  explicit Sampler(double period_seconds);
  Sampler(const Sampler&) = delete;
  Sampler& operator=(const Sampler&) = delete;
  ~Sampler();

  // Must be called every few hundredths of a second.
  void drain();
  Samples samples() const;

 private:
  struct Mapping {
    uint32_t process;
    uint64_t address;
    uint64_t length;
    uint64_t offset;
    std::string path;
  };

  void take(uint32_t type, std::string_view record);

  double period_;
  std::vector<std::pair<Descriptor, char*>> buffers_;
  std::vector<Mapping> mappings_;
  std::map<std::pair<uint32_t, uint64_t>, uint64_t> hits_;  // By process and address.
};

// Seconds by function, from one program's samples. None for a stripped program.
std::map<std::string, double> by_function(const fs::path& program,
                                          const std::map<uint64_t, double>& samples);

}  // namespace hone
