#include "compile/options.h"

#include <llvm/Support/ErrorHandling.h>

#include "support/text.h"

namespace hone {

void ScopedOptions::set(std::string_view assignments) {
  for (const llvm::StringRef assignment : words(assignments)) {
    const auto [name, value] = assignment.split('=');
    llvm::cl::Option* option = llvm::cl::getRegisteredOptions().lookup(name);
    if (option != nullptr && option->getNumOccurrences() > 0) continue;
    if (option == nullptr || option->addOccurrence(0, name, value)) {
      llvm::reportFatalUsageError("hone: this LLVM does not take the option " + assignment);
    }
    changed_.push_back(option);
  }
}

void ScopedOptions::restore() {
  for (llvm::cl::Option* option : changed_) option->reset();
  changed_.clear();
}

}  // namespace hone
