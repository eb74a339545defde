// Dead: from + k and to - k stay inside from..to, which is inside the text.
_Noreturn void dead(void);

int palindrome_slice(const char* text, int n, int from, int to) {
  if (from < 0 || to >= n || from > to) return 0;
  for (int k = 0; k < (to - from + 1) / 2; k++) {
    if (from + k >= n || to - k < 0) dead();
    if (text[from + k] != text[to - k]) return 0;
  }
  return 1;
}
