// Hone's code generator on a module. LLVM still writes the data, the sections and the symbols, and
// compiles the functions that Hone does not.
#pragma once

#include <llvm/IR/LegacyPassManager.h>

#include "backend/backend.h"
#include "backend/settings.h"
#include "expand/llvm.h"

namespace hone::expand {

// A function that has this is Hone's to compile, and its value names the order of the rules.
inline constexpr const char* kAttribute = "hone-backend";

using Codes = llvm::MapVector<const llvm::Function*, backend::Code>;

// Holds the description and the orders, which are loaded when first needed.
class Backend {
 public:
  explicit Backend(backend::Settings settings) : settings(std::move(settings)) {}

  bool wants(const llvm::Function& function) const;

  // The bodies of the functions that it compiles become empty, and keep the place for their code.
  Result<Codes> compile(llvm::Module& module, const llvm::TargetMachine& machine);

  // Ruins the module.
  Result<> write(llvm::Module& module, Codes& codes, llvm::TargetMachine& machine,
                 llvm::CodeGenFileType type, llvm::raw_pwrite_stream& output) const;

  backend::Settings settings;
  std::map<std::string, backend::Order> orders;  // By source. That of the settings is "".

 private:
  Result<const backend::Target*> target_for(const llvm::Triple& triple);

  std::optional<backend::Target> target_;
};

// LLVM's code generator as clang sets it up. One serves for many modules.
class Pipeline : llvm::legacy::PassManager {
 public:
  Pipeline(llvm::TargetMachine& machine, llvm::raw_pwrite_stream& output,
           llvm::CodeGenFileType type);

  // Ruins the module, and frees the lines of the codes.
  Result<> run(llvm::Module& module, Codes& codes);

 private:
  class Filler;

  void add(llvm::Pass* pass) override;

  llvm::TargetMachine& machine_;
  Filler* filler_ = nullptr;  // LLVM's printer owns it.
};

// Returns false, with the module as good as before, if no function is Hone's.
Result<bool> generate(Backend& backend, llvm::Module& module, llvm::TargetMachine& machine,
                      llvm::CodeGenFileType type, llvm::raw_pwrite_stream& output);

// The whole module, for the simulator.
Result<std::string> program_text(const llvm::Module& module, const Codes& codes);

}  // namespace hone::expand
