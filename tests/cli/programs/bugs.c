// The first argument names a bug to commit, and the second is a number that sets it off.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

__attribute__((noinline)) void fill(char* bytes, int count) {
  for (int at = 0; at < count; ++at) ((volatile char*)bytes)[at] = 'a' + at % 26;
}

__attribute__((noinline)) int overrun_heap(int count) {
  char* bytes = malloc(16);
  fill(bytes, count);
  const int first = bytes[0];
  free(bytes);
  return first;
}

__attribute__((noinline)) int overrun_stack(int count) {
  char bytes[16];
  fill(bytes, count);
  return bytes[0];
}

__attribute__((noinline)) int overrun_copy(int count) {
  char bytes[16];
  memset(bytes, 'a', count);
  return puts(memchr(bytes, 'b', 8) ? "found" : "none");
}

__attribute__((noinline)) int overflow(int count) {
  int product = 1;
  for (int step = 0; step < count; ++step) product *= 3;
  return product;
}

int main(int count, char** arguments) {
  if (count != 3) return 2;
  const int number = atoi(arguments[2]);
  if (strcmp(arguments[1], "heap") == 0) printf("%d\n", overrun_heap(number));
  if (strcmp(arguments[1], "stack") == 0) printf("%d\n", overrun_stack(number));
  if (strcmp(arguments[1], "copy") == 0) overrun_copy(number);
  if (strcmp(arguments[1], "overflow") == 0) printf("%d\n", overflow(number));
  return 0;
}
