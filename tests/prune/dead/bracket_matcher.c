// Dead: at most one bracket is opened for each character.
_Noreturn void dead(void);

int bracket_matcher(const char* text, int* open, int n) {
  int top = 0;
  for (int i = 0; i < n; i++) {
    switch (text[i]) {
      case '(':
      case '[':
        if (top >= n) dead();
        open[top++] = i;
        break;
      case ')':
      case ']':
        if (top == 0) return i;
        --top;
        break;
    }
  }
  return -top;
}
