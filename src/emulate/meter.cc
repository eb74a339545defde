#include "emulate/meter.h"

#include <fstream>

#include "compile/tools.h"
#include "support/targets.h"

namespace hone {

Result<Meter> Meter::create(const std::string& triple, const std::string& cpu) {
  Meter meter(HONE_TRY(TemporaryFolder::create()));
  std::string plugin = "file=";
  for (const char byte : HONE_TRY(companion("hone-meter.so")).string())
    plugin.append(byte == ',' ? 2 : 1, byte);
  meter.environment_ = {{"QEMU_PLUGIN", plugin},
                        {kMeterFolder, meter.folder_.path()},
                        {kMeterTriple, triple},
                        {kMeterCpu, cpu}};
  return meter;
}

Samples Meter::samples() const {
  Samples samples;
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(folder_.path(), ignored)) {
    std::ifstream lines(entry.path());
    double cycles = 0;
    uint64_t offset = 0;
    for (std::string path; std::getline((lines >> cycles >> offset).ignore(), path);)
      samples[path][offset] += cycles / kModelledHertz;
  }
  return samples;
}

double total_of(const Samples& samples) {
  double total = 0;
  for (const auto& [path, places] : samples) {
    for (const auto& [offset, seconds] : places) total += seconds;
  }
  return total;
}

}  // namespace hone
