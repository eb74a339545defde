// The tuner's end of a clang that compiles the parts of one unit.
#pragma once

#include "tune/server.h"

namespace hone {

class PartServer {
 public:
  // Nothing if clang fails with this recipe, or is stopped. The profile is beside `lock`.
  static std::unique_ptr<PartServer> launch(const Record& unit, Recipe recipe, const fs::path& lock,
                                            const Stop& stop);

  PartServer(const Record& unit, Launched launched, fs::path folder);

  const std::vector<HotFunction>& functions() const { return functions_; }

  // From any thread. The file is named after its contents. Nothing if a setting cannot be applied,
  // or the compile fails, is stopped, or takes several times the usual seconds.
  std::optional<fs::path> compile(PartRequest request, const Stop& stop,
                                  std::optional<double> usual_seconds = {}) const;

 private:
  const Record& unit_;
  Launched launched_;
  fs::path folder_;
  std::vector<HotFunction> functions_;
};

// One object file of them all.
std::optional<fs::path> join_parts(const std::vector<fs::path>& parts, const fs::path& folder);

}  // namespace hone
