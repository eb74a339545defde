#include "compile/arguments.h"

#include <algorithm>

#include "support/files.h"

namespace hone {
namespace {

constexpr int kMaxResponseDepth = 32;

// A file that cannot be read, or that includes itself, is left for clang to report.
void expand(const std::vector<std::string>& arguments, std::vector<std::string>& open,
            std::vector<std::string>& result) {
  for (const std::string& argument : arguments) {
    const bool nested = argument.starts_with('@') && is_file(argument.substr(1)) &&
                        open.size() < kMaxResponseDepth &&
                        std::ranges::find(open, argument) == open.end();
    const auto text = nested ? read_file(argument.substr(1)) : bad_input("");
    if (!text) {
      result.push_back(argument);
      continue;
    }
    open.push_back(argument);
    expand(split_arguments(*text), open, result);
    open.pop_back();
  }
}

}  // namespace

std::vector<std::string> split_arguments(std::string_view text) {
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  std::vector<std::string> result(1);
  char quote = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    const char byte = text[at];
    if (byte == '\\' && at + 1 < text.size()) {
      result.back() += text[++at];
    } else if (quote == 0 && (byte == '"' || byte == '\'')) {
      quote = byte;
    } else if (quote != 0 && byte == quote) {
      quote = 0;
    } else if (quote != 0 || !std::string_view(" \t\r\n").contains(byte)) {
      result.back() += byte;
    } else if (!result.back().empty()) {
      result.emplace_back();
    }
  }
  if (result.back().empty()) result.pop_back();
  return result;
}

std::vector<std::string> unchecked(std::vector<std::string> flags) {
  if (flags.empty()) return flags;
  flags.insert(flags.begin(), "--start-no-unused-arguments");
  flags.emplace_back("--end-no-unused-arguments");
  return flags;
}

std::vector<std::string> expand_response_files(const std::vector<std::string>& arguments) {
  std::vector<std::string> open;
  std::vector<std::string> result;
  expand(arguments, open, result);
  return result;
}

}  // namespace hone
