// Command lines, as clang reads them.
#pragma once

#include <string>
#include <vector>

namespace hone {

// The GNU rules: blanks separate, either quote groups, and a backslash protects the next byte.
std::vector<std::string> split_arguments(std::string_view text);

// Clang does not warn if it has no use for these flags.
std::vector<std::string> unchecked(std::vector<std::string> flags);

// Arguments with each @file replaced by its contents, as clang reads them.
std::vector<std::string> expand_response_files(const std::vector<std::string>& arguments);

}  // namespace hone
