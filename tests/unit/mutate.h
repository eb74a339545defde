// Damage to the text of a stored file, for fuzzing its parser.
#pragma once

#include <cstdint>
#include <string>

namespace hone::test {

// With one to three random edits.
std::string mutated(std::string text, uint64_t seed);

}  // namespace hone::test
