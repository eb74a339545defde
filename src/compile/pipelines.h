// Runs further passes from within clang's pipeline, on its analyses.
#pragma once

#include "compile/llvm.h"

namespace hone {

class Pipelines {
 public:
  Pipelines(llvm::PassBuilder& builder, llvm::Module& module, llvm::ModuleAnalysisManager& modules)
      : builder_(builder),
        modules_(modules),
        functions_(
            modules.getResult<llvm::FunctionAnalysisManagerModuleProxy>(module).getManager()) {}

  // In the syntax of `opt -passes`.
  template <class Manager>
  Manager parse(llvm::StringRef pipeline) const {
    Manager manager;
    if (auto error = builder_.parsePassPipeline(manager, pipeline)) {
      llvm::reportFatalUsageError(std::move(error));
    }
    return manager;
  }

  // The function may have changed since its analyses were made.
  void run(llvm::Function& function, llvm::StringRef pipeline) const {
    functions_.invalidate(function, llvm::PreservedAnalyses::none());
    parse<llvm::FunctionPassManager>(pipeline).run(function, functions_);
  }

  llvm::ModuleAnalysisManager& modules() const { return modules_; }
  llvm::FunctionAnalysisManager& functions() const { return functions_; }

 private:
  llvm::PassBuilder& builder_;
  llvm::ModuleAnalysisManager& modules_;
  llvm::FunctionAnalysisManager& functions_;
};

}  // namespace hone
