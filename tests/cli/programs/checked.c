// A check that can be proved, one that a test before its loop rules out, and one that must stay.
#include <stdio.h>
#include <stdlib.h>

static int out[100];

_Noreturn __attribute__((noinline)) static void fail(size_t at) {
  printf("failed at %zu, after writing %d\n", at, out[at - 1]);
  exit(0);
}

int search(const int* sorted, size_t count, int key) {
  size_t low = 0, high = count;
  while (low < high) {
    size_t middle = low + (high - low) / 2;
    if (middle >= count) fail(middle);
    if (sorted[middle] < key)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

__attribute__((noinline)) void fill(int* values, size_t size, size_t first, size_t count) {
  for (size_t i = 0; i < count; i++) {
    if (first + i >= size) fail(first + i);
    values[first + i] = 3 * i + 1;
  }
}

int look_up(const int* values, size_t size, size_t at) {
  if (at >= size) fail(at);
  return values[at];
}

int main(int count, char** arguments) {
  fill(out, atoi(arguments[1]), 10, atoi(arguments[2]));
  printf("%d\n", out[40]);
}
