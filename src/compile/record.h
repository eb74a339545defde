// What a compile leaves in the session folder for `hone tune`.
#pragma once

#include <ctime>

#include "compile/fusion.h"

namespace hone {

// Ends the process if it cannot.
void save_message(const fs::path& path, const nlohmann::json& message);

class Recorder {
 public:
  // Saves the module, which no pass has touched yet.
  Recorder(const fs::path& session, const llvm::Module& module, llvm::OptimizationLevel level,
           Hash input);
  Recorder(const Recorder&) = delete;
  Recorder& operator=(const Recorder&) = delete;

  // Runs as clang exits, when the object file is complete.
  ~Recorder();

  const Record& record() const { return record_; }
  FusionWatch& fusion() { return fusion_; }

 private:
  fs::path path_;
  std::string object_;
  Record record_;
  FusionWatch fusion_{record_.floats};
  std::clock_t began_ = std::clock();
};

}  // namespace hone
