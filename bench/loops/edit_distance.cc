// Levenshtein distances between all pairs of DNA strings, each with a full table of vectors.
// tune: 30 300 1
// time: 42 350 2

#include <algorithm>
#include <cinttypes>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

static uint32_t next_random(uint64_t& state) {
  state = state * 6364136223846793005u + 1442695040888963407u;
  return static_cast<uint32_t>(state >> 32);
}

int edit_distance(const std::string& a, const std::string& b) {
  std::vector<std::vector<int>> table(a.size() + 1, std::vector<int>(b.size() + 1));
  for (size_t i = 0; i <= a.size(); ++i) table[i][0] = static_cast<int>(i);
  for (size_t j = 0; j <= b.size(); ++j) table[0][j] = static_cast<int>(j);
  for (size_t i = 1; i <= a.size(); ++i) {
    for (size_t j = 1; j <= b.size(); ++j) {
      const int cost = a[i - 1] == b[j - 1] ? 0 : 1;
      table[i][j] =
          std::min({table[i - 1][j] + 1, table[i][j - 1] + 1, table[i - 1][j - 1] + cost});
    }
  }
  return table[a.size()][b.size()];
}

int main(int argc, char** argv) {
  if (argc != 4) {
    std::fprintf(stderr, "usage: %s STRINGS LENGTH SEED\n", argv[0]);
    return 2;
  }
  const int count = std::atoi(argv[1]);
  const int length = std::atoi(argv[2]);
  uint64_t seed = std::strtoull(argv[3], nullptr, 10);

  std::vector<std::string> strings(count);
  for (auto& text : strings) {
    text.resize(length + next_random(seed) % 20);
    for (char& base : text) base = "ACGT"[next_random(seed) >> 30];
  }

  uint64_t result = 0;
  for (int i = 0; i < count; ++i)
    for (int j = i + 1; j < count; ++j)
      result = (result ^ edit_distance(strings[i], strings[j])) * 0x100000001b3;
  std::printf("%016" PRIx64 "\n", result);
  return 0;
}
