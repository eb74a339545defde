// Code generator settings. LLVM's are process-wide, so they are switched as it moves from one
// function to the next.
#pragma once

#include <llvm/IR/OptBisect.h>
#include <llvm/Target/RegisterTargetPassConfigCallback.h>

#include "compile/llvm.h"
#include "compile/options.h"
#include "compile/start.h"
#include "recipe/recipe.h"

namespace hone {

// The pool::Shape bits that a function has.
unsigned shape_of(const llvm::Function& function);

// Holds for every code generation pipeline that is built and run while it lives. Settings that are
// not admitted for the machine's target are ignored.
class CodegenSettings : llvm::OptPassGate {
 public:
  CodegenSettings(llvm::LLVMContext& context, llvm::TargetMachine& machine,
                  const StartOptions& start);

  void set_module(const llvm::Module& module, const Choices& settings);

  // Comes after the function's passes.
  void set_function(llvm::Function& function, const Choices& settings);

  // Forgets the functions, once their code has been generated.
  void clear_functions();

  void enter(llvm::StringRef function) const;

 private:
  bool isEnabled() const override { return true; }
  bool shouldRunPass(llvm::StringRef pass, llvm::StringRef unit) const override;

  llvm::TargetMachine& machine_;
  unsigned target_;
  bool packs_unwinding_;
  bool outlines_ = false;
  llvm::RegisterTargetPassConfigCallback on_pipeline_;
  llvm::StringMap<Choices> functions_;
  ScopedOptions module_options_;
  // LLVM asks through a const method.
  mutable const Choices* current_ = nullptr;
  mutable ScopedOptions function_options_;
  mutable std::vector<std::string_view> skipped_;
};

}  // namespace hone
