#include "mutate.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <functional>

#include "support/random.h"

namespace hone::test {
namespace {

constexpr auto kPieces = std::to_array<std::string_view>(
    {"\n", "\r", "\t", "  ", "#", "\"", "\\", "\\x00", "\\x2f", "-", "4294967296", "end\n",
     "  END\n", "file \"b.c\"\n", "  function \"\"\n", "=======\n", "    loop 0 isolate\n",
     "\xEF\xBB\xBF"});

// A whole line, with its newline.
std::pair<size_t, size_t> line_around(const std::string& text, size_t at) {
  const size_t begin = at == 0 ? 0 : text.rfind('\n', at - 1) + 1;
  const size_t end = std::min(text.find('\n', at), text.size() - 1) + 1;
  return {begin, end - begin};
}

void mutate(std::string& text, Random& random) {
  if (text.empty()) return;
  const size_t at = random.below(text.size());
  const auto [begin, length] = line_around(text, at);
  const std::string line = text.substr(begin, length);
  const size_t elsewhere = line_around(text, random.below(text.size())).first;
  const auto edits = std::to_array<std::function<void()>>({
      [&] { text[at] = static_cast<char>(random.next()); },
      [&] { text.erase(at, 1 + random.below(8)); },
      [&] { text.resize(at); },
      [&] { text.insert(at, random.pick(kPieces)); },
      [&] { text.insert(begin, random.pick(kPieces)); },
      [&] { text.erase(begin, length); },
      [&] { text.insert(elsewhere, line); },
      [&] { text.replace(begin, length, random.pick(kPieces)); },
      [&] { text[at] = static_cast<char>(std::toupper(static_cast<uint8_t>(text[at]))); },
  });
  random.pick(edits)();
}

}  // namespace

std::string mutated(std::string text, uint64_t seed) {
  Random random(seed);
  for (size_t left = 1 + random.below(3); left > 0; --left) mutate(text, random);
  return text;
}

}  // namespace hone::test
