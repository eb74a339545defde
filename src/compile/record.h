// What a compile leaves in the session folder for `hone tune`.
#pragma once

#include <ctime>

#include "compile/fusion.h"

namespace hone {

// Ends the process if something could not be written.
void must(const Result<>& written);

// The source file, or what stands for it in a whole program.
fs::path source_of(const llvm::Module& module);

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
  void note_change() { record_.is_changed = true; }
  FusionWatch& fusion() { return fusion_; }

 private:
  fs::path session_;
  std::string object_;
  Record record_;
  FusionWatch fusion_{record_.floats};
  std::clock_t began_ = std::clock();
};

}  // namespace hone
