// What the fuzzers share. scripts/fuzz builds and runs them.
#pragma once

#include <algorithm>
#include <charconv>
#include <cstdio>
#include <cstdlib>
#include <string_view>

#include "support/result.h"

namespace hone::fuzz {

// LibFuzzer saves the input of a run that aborts.
inline void require(bool holds, std::string_view claim, std::string_view detail = "") {
  if (holds) return;
  std::fputs(formatted("not true: {}\n{}\n", claim, detail).c_str(), stderr);
  std::abort();
}

inline void require_a_line(const Error& error, std::string_view file, std::string_view text) {
  const std::string_view message = error.message;
  require(error.exit == Exit::BadInput, "a refusal is for bad input", message);
  require(message.starts_with(formatted("{}:", file)), "a refusal names the file", message);
  long line = 0;
  std::from_chars(message.begin() + file.size() + 1, message.end(), line);
  require(line >= 1 && line <= std::ranges::count(text, '\n') + 1, "a refusal names a line",
          message);
}

}  // namespace hone::fuzz
