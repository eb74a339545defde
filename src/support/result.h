// Errors are values. Each carries the text that the user sees and the exit code that goes with it.
#pragma once

#include <fmt/core.h>

#include <string>
#include <tl/expected.hpp>
#include <utility>

namespace hone {

enum class Exit : int { Done = 0, Failed = 1, BadInput = 2, Undecided = 3, Interrupted = 130 };

struct Error {
  std::string message;
  Exit exit = Exit::Failed;
};

template <class T = void>
using Result = tl::expected<T, Error>;

template <class... Args>
tl::unexpected<Error> failure(fmt::format_string<Args...> format, Args&&... args) {
  return tl::unexpected(Error{fmt::format(format, std::forward<Args>(args)...), Exit::Failed});
}

template <class... Args>
tl::unexpected<Error> bad_input(fmt::format_string<Args...> format, Args&&... args) {
  return tl::unexpected(Error{fmt::format(format, std::forward<Args>(args)...), Exit::BadInput});
}

}  // namespace hone

// Returns from the calling function with the error of a Result, if it has one.
#define HONE_CHECK(...) \
  if (auto checked = (__VA_ARGS__); !checked) return tl::unexpected(checked.error())

// The value of a Result, or a return from the calling function with its error.
#define HONE_TRY(...)                                 \
  ({                                                  \
    auto tried = (__VA_ARGS__);                       \
    if (!tried) return tl::unexpected(tried.error()); \
    std::move(*tried);                                \
  })
