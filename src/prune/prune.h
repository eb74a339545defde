// Dead-branch elimination, as LLVM passes. Three provers share one form with pi-nodes, and each is
// asked what the ones before it left open. Two more passes copy code in which a test can go.
#pragma once

#include <llvm/Passes/PassBuilder.h>

#include "recipe/stages.h"

namespace hone::prune {

struct StagesParser : llvm::cl::parser<std::string> {
  using parser::parser;

  // True after an error. LLVM picks a parser by its type, and this hides the plain one's.
  // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method)
  static bool parse(llvm::cl::Option& option, llvm::StringRef /*name*/, llvm::StringRef text,
                    std::string& value) {
    value = text;
    return !parse_stages(text, ',') && option.error(kStagesHelp);
  }
};

// The type of kStagesOption, which exists where the plugin is loaded.
using StagesOption = llvm::cl::opt<std::string, false, StagesParser>;

// Lets pipelines name `hone-ranges`, `hone-abcd`, `hone-solve`, `hone-split` and `hone-version`,
// and `hone-prune` for them all, or `hone-prune<ranges;abcd;trace>` for some.
void register_passes(llvm::PassBuilder& builder);

}  // namespace hone::prune
