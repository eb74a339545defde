// Nodes and facts in words, by the source's names for variables where there is debug information.
#pragma once

#include "prune/encoding.h"

namespace hone::prune {

std::string describe(const Form& form, const Encoding& encoding, Term term);

// Adds the line of the branch or loop that a fact comes from.
std::string located(const Form& form, Id block, const std::string& fact);

void print(const Form& form, const Ranges& ranges, llvm::raw_ostream& output);

}  // namespace hone::prune
