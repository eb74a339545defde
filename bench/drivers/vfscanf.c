#define _GNU_SOURCE
#include "common.h"

// sscanf has its own copy of the scanner, so the text is read as a stream.
static void scan(const char* text, const char* format) {
  _Alignas(8) char fields[3][128] = {{0}};
  FILE* stream = fmemopen((void*)text, strlen(text), "r");
  int count = fscanf(stream, format, fields[0], fields[1], fields[2]);
  printf("%d %ld ", count, ftell(stream));
  print_digest(format, fields, sizeof fields);
  fclose(stream);
}

int main(void) {
  const char* formats[] = {
      "%d %d",    "%i%i%n",      "%u,%x",   "%o %hd", "%lld %llx", "%3d%2ld%hn", "%*d %d%lln",
      "%f %lf",   "%5le%g",      "%Lf%ln",  "%*f %E", "%s %4s",    "%*s %c%3c",  "%*2c%s",
      "%[0-9]%s", "%[^ ,]%*[,]", "%p %%%d", " x%X",   "%ls %lc",   "%D %O",      "%2[]a-f-]%n"};
  const char* words[] = {"0",    "-17",  "+4096", "0x1fA", "0777", "089",   "12345678901234",
                         "3.25", "-.5",  "1e10",  "2E-3",  "1e+",  "0.001", "000.000250e2",
                         "inf",  "-nan", "x",     "0x",    "-",    "abc]",  "INFINITY",
                         "%9",   "infi", "."};
  const char* gaps[] = {" ", ",", "", "\n\t"};
  for (int i = 0; i < 8000; i++) {
    char text[100] = "";
    for (int n = 1 + draw() % 3; n; n--) {
      strcat(text, words[draw() % COUNT(words)]);
      strcat(text, gaps[draw() % COUNT(gaps)]);
    }
    // Wide characters take four bytes of a field each.
    text[30] = 0;
    scan(text, formats[i % COUNT(formats)]);
  }
}
