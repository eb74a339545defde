#define _GNU_SOURCE
#include <time.h>

#include "common.h"

static void print_all(const struct tm* time) {
  const char* modifiers[] = {"", "", "E", "O", "0", "+", "06", "+6", "+12"};
  for (const char* letter = "aAbBcCdDeFgGhHIjklmMnpPrRsStTuUVwWxXyYzZ%q"; *letter; letter++) {
    char format[16], text[80];
    sprintf(format, "<%%%s%c>", modifiers[draw() % COUNT(modifiers)], *letter);
    int size = strftime(text, draw() % 8 ? sizeof text : 1 + draw() % 9, format, time);
    printf("%d%.*s", size, size, text);
  }
  putchar('\n');
}

int main(void) {
  const char* zones[] = {"UTC0", "EST5EDT,M3.2.0,M11.1.0", "IST-5:30"};
  for (int i = 0; i < 1200; i++) {
    setenv("TZ", zones[i % COUNT(zones)], 1);
    tzset();
    // Week numbers are at their hardest around the new year.
    time_t seconds = i & 1 ? draw() : i / 8 * 31556952LL + (int)(draw() % 800000) - 400000;
    struct tm time = *localtime(&seconds);
    if (i % 10 == 0) time.tm_year = (int)(draw() % 30000) - 9000;
    print_all(&time);
  }
}
