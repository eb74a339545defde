// A function in a module of its own, where it compiles as it would in its unit but costs only its
// own time. All else that it names is declared, with the values of constants on view.
#pragma once

#include "compile/llvm.h"

namespace hone {

struct Isolated {
  std::unique_ptr<llvm::Module> module;
  llvm::Function* function = nullptr;

  // From a function in its unit.
  static Isolated of(const llvm::Function& original);

  Isolated copy() const;

  // Gives the module's declaration of another isolated function its body, to be inlined.
  llvm::Function& import(const Isolated& callee) const;

  // Removes bodies and tables that the function no longer needs.
  void drop_unused() const;
};

}  // namespace hone
