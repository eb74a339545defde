// Code generator settings. LLVM's are process-wide, so they are switched as it moves from one
// function to the next.
#pragma once

#include <llvm/IR/OptBisect.h>
#include <llvm/Target/RegisterTargetPassConfigCallback.h>

#include "compile/llvm.h"
#include "compile/options.h"
#include "compile/start.h"
#include "recipe/recipe.h"
#include "support/files.h"

namespace hone {

// The pool::Shape bits that a function has.
unsigned shape_of(const llvm::Function& function);

// The settings of some functions, of which one function's options hold at a time. Settings that are
// not admitted for the target are ignored.
class FunctionSettings {
 public:
  explicit FunctionSettings(const llvm::Triple& triple);

  // Gives the function its attributes at once.
  void add(llvm::Function& function, const Choices& settings);
  const Choices& admitted(const llvm::Function& function) { return functions_[function.getName()]; }
  void clear();

  void enter(llvm::StringRef function);
  bool skips(llvm::StringRef pass) const;

 private:
  unsigned target_;
  llvm::StringMap<Choices> functions_;
  const Choices* current_ = nullptr;
  ScopedOptions options_;
  std::vector<std::string_view> skipped_;
};

struct Rewrites {
  Goal goal = Goal::Size;
  std::set<std::string> rules = {};
  fs::path harvest = {};  // If not empty, it takes the code as it is before them.
};

// Holds for every code generation pipeline that is built and run while it lives. Settings that are
// not admitted for the machine's target are ignored.
class CodegenSettings : llvm::OptPassGate {
 public:
  CodegenSettings(llvm::LLVMContext& context, llvm::TargetMachine& machine,
                  const StartOptions& start);

  void set_module(const llvm::Module& module, const Choices& settings);

  void set_rewrites(Rewrites rewrites) { rewrites_ = std::move(rewrites); }

  // Comes after the function's passes.
  void set_function(llvm::Function& function, const Choices& settings);

  // Forgets the functions, once their code has been generated.
  void clear_functions() { functions_.clear(); }

  void enter(llvm::StringRef function) const { functions_.enter(function); }

 private:
  void add_passes(llvm::TargetPassConfig& config);
  bool isEnabled() const override { return true; }
  bool shouldRunPass(llvm::StringRef pass, llvm::StringRef unit) const override;

  llvm::TargetMachine& machine_;
  unsigned target_;
  StartOptions start_;
  bool outlines_ = false;
  bool orders_arguments_ = false;
  Rewrites rewrites_;
  llvm::RegisterTargetPassConfigCallback on_pipeline_;
  ScopedOptions module_options_;
  mutable FunctionSettings functions_;  // LLVM asks through a const method.
};

}  // namespace hone
