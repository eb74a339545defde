#include "support/format.h"

namespace hone {

std::string format_erased(std::string_view format, std::format_args arguments) {
  return std::vformat(format, arguments);
}

void print_text(std::FILE* file, std::string_view text) {
  std::fwrite(text.data(), 1, text.size(), file);
}

}  // namespace hone
