// Live: n - m wraps when the word is longer than the text.
_Noreturn void live(void);

int substring_longer_word(const char* text, unsigned n, const char* word, unsigned m) {
  if (m < 1) return -1;
  for (unsigned at = 0; at <= n - m; at++) {
    unsigned k = 0;
    for (; k < m; k++) {
      if (at + k >= n) live();
      if (text[at + k] != word[k]) break;
    }
    if (k == m) return at;
  }
  return -1;
}

#ifdef WITNESS
void witness(void) { substring_longer_word("ab", 2, "abcd", 4); }
#endif
