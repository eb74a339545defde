#ifndef LIBRARY_H
#define LIBRARY_H

unsigned checksum(const unsigned char* bytes, int count);
void sort(int* values, int count);
int evaluate(const char* program);
int day_of_year(int year, int month, int day);

int format_number(char* out, int value, int base);
int count_words(const char* text);
int pack(const char* text, char* out);

#endif
