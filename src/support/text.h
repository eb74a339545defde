#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace hone {

// The pieces of a text between separators, without the empty ones.
inline std::vector<std::string_view> words(std::string_view text, char separator = ' ') {
  std::vector<std::string_view> result;
  while (!text.empty()) {
    const std::string_view word = text.substr(0, text.find(separator));
    if (!word.empty()) result.push_back(word);
    text.remove_prefix(std::min(text.size(), word.size() + 1));
  }
  return result;
}

inline std::string replaced(std::string text, std::string_view old, std::string_view fresh) {
  for (size_t at = 0; (at = text.find(old, at)) != std::string::npos; at += fresh.size())
    text.replace(at, old.size(), fresh);
  return text;
}

}  // namespace hone
