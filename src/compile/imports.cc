#include "compile/imports.h"

namespace hone {

using namespace llvm;

namespace {

constexpr unsigned kStubBytes = 16;

}  // namespace

void bind_at_start(Module& program) {
  const TargetLibraryInfoImpl known(program.getTargetTriple());
  const TargetLibraryInfo library(known);
  for (Function& function : program) {
    LibFunc which = NotLibFunc;
    if (function.isDeclaration() && function.hasExternalLinkage() && !function.isDSOLocal() &&
        library.getLibFunc(function, which) && !function.hasNUsesOrMore(kStubBytes))
      function.addFnAttr(Attribute::NonLazyBind);
  }
}

}  // namespace hone
