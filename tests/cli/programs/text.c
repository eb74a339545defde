#include "library.h"

int format_number(char* out, int value, int base) {
  char digits[33];
  int count = 0;
  int length = 0;
  if (value < 0) out[length++] = '-';
  unsigned rest = value < 0 ? 0u - value : value;
  do {
    const int digit = rest % base;
    digits[count++] = digit < 10 ? '0' + digit : 'a' + digit - 10;
    rest /= base;
  } while (rest != 0);
  while (count > 0) out[length++] = digits[--count];
  out[length] = 0;
  return length;
}

int count_words(const char* text) {
  int words = 0;
  int inside = 0;
  for (; *text != 0; ++text) {
    if (*text == ' ' || *text == '\t' || *text == '\n') {
      inside = 0;
    } else if (!inside) {
      inside = 1;
      ++words;
    }
  }
  return words;
}

int pack(const char* text, char* out) {
  int length = 0;
  for (int at = 0; text[at] != 0;) {
    int run = 1;
    while (run < 9 && text[at + run] == text[at]) ++run;
    if (run > 1) out[length++] = '0' + run;
    out[length++] = text[at];
    at += run;
  }
  out[length] = 0;
  return length;
}
