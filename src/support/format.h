// std::format, compiled once. Every file that calls it directly takes GCC four seconds longer.
#pragma once

#include <cstdio>
#include <format>
#include <string>

namespace hone {

std::string format_erased(std::string_view format, std::format_args arguments);

template <class... Args>
std::string formatted(std::format_string<Args...> format, Args&&... args) {
  return format_erased(format.get(), std::make_format_args(args...));
}

// A failure to write shows in the file's error flag.
void print_text(std::FILE* file, std::string_view text);

template <class... Args>
void print_line(std::FILE* file, std::format_string<Args...> format, Args&&... args) {
  print_text(file, formatted(format, std::forward<Args>(args)...) + '\n');
}

template <class... Args>
void print_line(std::format_string<Args...> format, Args&&... args) {
  print_line(stdout, format, std::forward<Args>(args)...);
}

std::string join(const auto& items, std::string_view separator) {
  std::string text;
  for (std::string_view before; const auto& item : items) {
    text += formatted("{}{}", before, item);
    before = separator;
  }
  return text;
}

}  // namespace hone
