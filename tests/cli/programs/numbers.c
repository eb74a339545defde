// Freestanding, so that it compiles for every target.
#include "library.h"

unsigned checksum(const unsigned char* bytes, int count) {
  unsigned sum = 0xffffffff;
  for (int at = 0; at < count; ++at) {
    sum ^= bytes[at];
    for (int bit = 0; bit < 8; ++bit) sum = sum & 1 ? (sum >> 1) ^ 0xedb88320 : sum >> 1;
  }
  return ~sum;
}

void sort(int* values, int count) {
  for (int gap = count / 2; gap > 0; gap /= 2) {
    for (int next = gap; next < count; ++next) {
      const int value = values[next];
      int at = next;
      for (; at >= gap && values[at - gap] > value; at -= gap) values[at] = values[at - gap];
      values[at] = value;
    }
  }
}

int evaluate(const char* program) {
  int stack[16];
  int depth = 0;
  for (; *program != 0; ++program) {
    if (*program >= '0' && *program <= '9') {
      if (depth == 16) return -1;
      stack[depth++] = *program - '0';
      continue;
    }
    if (depth < 2) return -2;
    const int right = stack[--depth];
    switch (*program) {
      case '+':
        stack[depth - 1] += right;
        break;
      case '-':
        stack[depth - 1] -= right;
        break;
      case '*':
        stack[depth - 1] *= right;
        break;
      case '&':
        stack[depth - 1] &= right;
        break;
      default:
        return -3;
    }
  }
  return depth == 1 ? stack[0] : -4;
}

int day_of_year(int year, int month, int day) {
  const int leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
  for (int past = 1; past < month; ++past) {
    if (past == 2) {
      day += 28 + leap;
    } else {
      day += past == 4 || past == 6 || past == 9 || past == 11 ? 30 : 31;
    }
  }
  return day;
}
