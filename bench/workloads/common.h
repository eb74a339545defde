// What the speed drivers share. Each prints a checksum of everything that its library computed.
#pragma once

#include <inttypes.h>
#include <malloc.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define COUNT(array) ((int)(sizeof(array) / sizeof(*(array))))

typedef struct {
  uint8_t* data;
  int size;
} Bytes;

static inline void require(int condition, const char* subject, const char* problem) {
  if (condition) return;
  fprintf(stderr, "%s: %s\n", subject, problem);
  exit(1);
}

// Keeps freed memory in the process, so that the time is the library's and not page faults.
static inline void keep_heap(void) {
  mallopt(M_MMAP_MAX, 0);
  mallopt(M_TRIM_THRESHOLD, 1 << 30);
}

// The data is followed by a zero byte.
static inline Bytes read_file(const char* path) {
  FILE* file = fopen(path, "rb");
  require(file != NULL, path, "cannot be opened");
  fseek(file, 0, SEEK_END);
  size_t size = ftell(file);
  fseek(file, 0, SEEK_SET);
  uint8_t* data = (uint8_t*)malloc(size + 1);
  require(data && fread(data, 1, size, file) == size, path, "cannot be read");
  data[size] = 0;
  fclose(file);
  return (Bytes){data, (int)size};
}

// Two cycles a word, since a stronger hash would rival the libraries for time.
static inline uint64_t mix(uint64_t sum, uint64_t word) { return (sum << 7 | sum >> 57) + word; }

static inline uint64_t mix_bytes(uint64_t sum, const void* data, size_t size) {
  const uint8_t* next = (const uint8_t*)data;
  for (uint64_t word; size >= sizeof word; size -= sizeof word, next += sizeof word) {
    memcpy(&word, next, sizeof word);
    sum = mix(sum, word);
  }
  for (; size; size--) sum = mix(sum, *next++);
  return sum;
}

static inline void print_sum(const char* label, uint64_t sum) {
  const char* slash = strrchr(label, '/');
  printf("%016" PRIx64 " %s\n", sum, slash ? slash + 1 : label);
}
