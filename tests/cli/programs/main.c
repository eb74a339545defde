#include <stdio.h>

#include "library.h"

int main(void) {
  int values[] = {5, -3, 9, 0, 7, 1};
  char number[40];
  char packed[40];
  sort(values, 6);
  for (int at = 0; at < 6; ++at) printf("%d ", values[at]);
  format_number(number, -48879, 16);
  pack("aaabccdddd", packed);
  printf("%x %d %d %d\n", checksum((const unsigned char*)"123456789", 9), evaluate("34+5*2-"),
         evaluate("1+"), day_of_year(2024, 12, 31));
  printf("%s %s %d\n", number, packed, count_words(" one two\tthree\n"));
  return 0;
}
