// Errors are values. Each carries the text that the user sees and the exit code that goes with it.
#pragma once

#include <expected>
#include <string>
#include <utility>

#include "support/format.h"

namespace hone {

enum class Exit : int { Done = 0, Failed = 1, BadInput = 2, Undecided = 3, Interrupted = 130 };

struct Error {
  std::string message;
  Exit exit = Exit::Failed;
};

template <class T = void>
using Result = std::expected<T, Error>;

template <class... Args>
std::unexpected<Error> failure(std::format_string<Args...> format, Args&&... args) {
  return std::unexpected(Error{formatted(format, std::forward<Args>(args)...), Exit::Failed});
}

template <class... Args>
std::unexpected<Error> bad_input(std::format_string<Args...> format, Args&&... args) {
  return std::unexpected(Error{formatted(format, std::forward<Args>(args)...), Exit::BadInput});
}

}  // namespace hone

// Returns from the calling function with the error of a Result, if it has one.
#define HONE_CHECK(...) \
  if (auto checked = (__VA_ARGS__); !checked) return std::unexpected(checked.error())

// The value of a Result, or a return from the calling function with its error.
#define HONE_TRY(...)                                  \
  ({                                                   \
    auto tried = (__VA_ARGS__);                        \
    if (!tried) return std::unexpected(tried.error()); \
    std::move(*tried);                                 \
  })
