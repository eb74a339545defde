// Only the format strings are chosen here: vformat and what it calls come from the unit.
#include <fmt/core.h>

#include <cmath>
#include <stdexcept>
#include <string>
#include <system_error>

#include "common.h"

namespace fmt {
inline namespace v9 {
// From format.h, which would bring this file its own copies of the unit's templates.
std::system_error vsystem_error(int error_code, string_view format, format_args arguments);
void report_system_error(int error_code, const char* message) noexcept;

// The unit leaves these two to the library. This locale groups digits, which "C" does not.
namespace detail {
template <typename Char>
struct thousands_sep_result {
  std::string grouping;
  Char thousands_sep;
};

template <typename Char>
auto thousands_sep_impl(locale_ref) -> thousands_sep_result<Char> {
  return {"\3\2", '.'};
}
template auto thousands_sep_impl<char>(locale_ref) -> thousands_sep_result<char>;

template <typename Char>
Char decimal_point_impl(locale_ref) {
  return ',';
}
template char decimal_point_impl<char>(locale_ref);
}  // namespace detail
}  // namespace v9
}  // namespace fmt

namespace {

template <typename... Values>
void Print(const std::string& format, Values... values) {
  try {
    puts(fmt::vformat(format, fmt::make_format_args(values...)).c_str());
  } catch (const std::runtime_error& error) {
    puts(error.what());
  }
}

std::string Pick(std::initializer_list<const char*> choices) {
  return choices.begin()[draw() % choices.size()];
}

template <typename Value>
void PrintAnyhow(Value value, std::initializer_list<const char*> types, bool with_precision) {
  std::string format = "{0:" + Pick({"", "", "<", "*^", "é>"});
  format += Pick({"", "", "", "", "+", " ", "#", "0", "+#0"});
  format += Pick({"", "", "7", "30", "{1}"});
  if (with_precision) format += Pick({"", "", ".0", ".3", ".25", ".{1}"});
  format += Pick({"", "", "", "", "L"});
  Print(format + Pick(types) + "} {0}", value, 12);
}

}  // namespace

int main() {
  const auto integers = {"", "d", "x", "X", "o", "b", "B"};
  const auto reals = {"", "", "e", "E", "f", "g", "G", "a"};
  const double specials[] = {0, -0.0, 0.5, 1e16, 1024, 9.9999, 5e-324, INFINITY, NAN};
  for (int i = 0; i < 2000; i++) {
    const long long number = static_cast<int>(draw()) * (1LL << i % 31);
    PrintAnyhow(static_cast<int>(number), integers, false);
    PrintAnyhow(static_cast<unsigned>(number), integers, false);
    PrintAnyhow(number, integers, false);
    PrintAnyhow(static_cast<unsigned long long>(number), integers, false);
    PrintAnyhow(static_cast<__int128>(number) * 0x123456789abcdef, integers, false);
    PrintAnyhow(static_cast<unsigned __int128>(number), integers, false);
    PrintAnyhow(draw_double(), reals, true);
    PrintAnyhow(std::ldexp(static_cast<float>(number), i % 200 - 170), reals, true);
    PrintAnyhow(draw_double() / 3.0L, reals, true);
    PrintAnyhow(specials[i % COUNT(specials)], reals, true);
    PrintAnyhow(i % 2 == 0, {"", "s", "d"}, false);
    PrintAnyhow(static_cast<char>(1 + i % 127), {"", "c", "?", "x"}, false);
    PrintAnyhow("a\t\"b\" 漢字 😀 \xff \u200b", {"", "s", "?"}, true);
    PrintAnyhow(std::string(i % 600, 'x'), {"", "s", "?"}, true);
    PrintAnyhow(reinterpret_cast<const void*>(number), {"", "p"}, false);
  }
  for (const char* format : {"{}", "{{{}}}", "{", "}", "{2}", "{}{0}", "{:q}", "{:{}}", "{name:>4}",
                             "{other}", "{:99999999999}", "{:.}", "{0:{name}}"}) {
    Print(format, 1.5, fmt::arg("name", 8));
  }
  fmt::print("{} {}\n", "printed",
             fmt::vsystem_error(2, "file {}", fmt::make_format_args(1)).what());
  fmt::report_system_error(13, "reported");
}
