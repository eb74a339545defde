#include <cstdio>

namespace {

struct Guard {
  int level;
  ~Guard() { std::printf("~%d ", level); }
};

struct Problem {
  int code;
};

}  // namespace

int evaluate(const char* text) {
  const Guard guard{1};
  int stack[4];
  int depth = 0;
  for (; *text != 0; ++text) {
    if (*text >= '0' && *text <= '9') {
      if (depth == 4) throw depth;
      stack[depth++] = *text - '0';
      continue;
    }
    if (depth < 2) throw Problem{*text};
    const int right = stack[--depth];
    switch (*text) {
      case '+':
        stack[depth - 1] += right;
        break;
      case '-':
        stack[depth - 1] -= right;
        break;
      case '*':
        stack[depth - 1] *= right;
        break;
      default:
        throw Problem{*text};
    }
  }
  return depth == 1 ? stack[0] : 0;
}

int attempt(const char* text) {
  const Guard guard{2};
  try {
    return evaluate(text);
  } catch (const Problem& problem) {
    if (problem.code == '!') throw;
    return -problem.code;
  } catch (int) {
    return 999;
  }
}

int main() {
  const char* texts[] = {"67*", "4x", "12345", "!"};
  for (const char* text : texts) {
    try {
      std::printf("%d\n", attempt(text));
    } catch (...) {
      std::puts("escaped");
    }
  }
}
