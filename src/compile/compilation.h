// What Hone does to one unit as clang's pipeline runs. As it starts, a recipe is chosen. Without
// one, a tuner or a flag of Hone's, nothing changes.
#pragma once

#include "compile/parts.h"
#include "compile/record.h"
#include "compile/speed.h"
#include "recipe/profile.h"

namespace hone {

class Compilation {
 public:
  // These three return whether they changed the module.
  bool begin(llvm::Module& module, llvm::OptimizationLevel level);
  bool before_inlining(llvm::Module& module, const Pipelines& pipelines);
  bool after_inlining(llvm::Module& module, const Pipelines& pipelines);

  // True if it has written the object file itself.
  bool before_code_generation(llvm::Module& module, llvm::TargetMachine& machine,
                              llvm::CodeGenFileType type, llvm::raw_pwrite_stream& output);

  // Whether the vectorizer may be given other loops than clang gives it.
  bool changes_loops() const { return speed_ != nullptr || !recipe_.start.empty(); }

  // The function is null for a pass on more than one.
  bool runs(llvm::StringRef pass, const llvm::Function* function);

  llvm::InlineAdvisor* make_advisor(llvm::Module& module, llvm::FunctionAnalysisManager& analyses,
                                    const llvm::InlineParams& params,
                                    llvm::InlineContext context) const;

 private:
  Result<> take_from_lock(const fs::path& source, Hash input);
  Result<> take_from_session(const fs::path& session, llvm::Module& module,
                             llvm::OptimizationLevel level, Hash input);
  void take_from_tuner();
  void take(Recipe recipe, const fs::path& lock);
  void apply_to_code(llvm::Module& module, llvm::TargetMachine& machine);
  void generate_for_speed(llvm::Module& module, llvm::TargetMachine& machine);

  Recipe recipe_;
  std::optional<Profile> profile_;
  StartOptions start_;
  // Never destroyed: LLVM's options may be gone before the plugin's statics are.
  CodegenSettings* settings_ = nullptr;
  SpeedPipeline* speed_ = nullptr;
  bool tuning_ = false;
  bool preparing_counts_ = false;  // The passes that are asked about are a function recipe's own.

  // In a tuner's build.
  std::optional<Recorder> recorder_;
  std::optional<std::string> ready_object_;
  fs::path counts_;
  fs::path harvest_;

  // In a tuner's server.
  std::optional<Channel> control_;
  Setup setup_;
  std::optional<Part> part_;
};

}  // namespace hone
