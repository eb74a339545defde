// What the drivers share. A driver prints everything that its unit computes, or a digest of it.
#pragma once

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define COUNT(array) ((int)(sizeof(array) / sizeof(*(array))))

// Xorshift. Draw once per statement: the order in which arguments are evaluated is unspecified.
static inline uint32_t draw(void) {
  static uint32_t state = 2463534242u;
  state ^= state << 13;
  state ^= state >> 17;
  state ^= state << 5;
  return state;
}

// A finite double, with an exponent that is ordinary half of the time and anything otherwise.
static inline double draw_double(void) {
  uint64_t exponent = draw() & 1 ? 1003 + draw() % 70 : draw() % 2047;
  uint64_t bits = (uint64_t)(draw() & 0x800fffff) << 32 | exponent << 52;
  if (draw() & 3) bits |= draw();
  double value;
  memcpy(&value, &bits, sizeof value);
  return value;
}

// Prints the FNV-1a hash of the bytes.
static inline void print_digest(const char* label, const void* data, size_t size) {
  uint32_t hash = 2166136261u;
  for (size_t i = 0; i < size; i++) hash = (hash ^ ((const uint8_t*)data)[i]) * 16777619u;
  printf("%s %lu %08lx\n", label, (unsigned long)size, (unsigned long)hash);
}

static inline void print_bits(double value) {
  uint64_t bits;
  memcpy(&bits, &value, sizeof bits);
  printf("%016llx ", (unsigned long long)bits);
}

static inline uint8_t* read_file(const char* path, int* size) {
  FILE* file = fopen(path, "rb");
  if (!file) {
    perror(path);
    exit(1);
  }
  fseek(file, 0, SEEK_END);
  *size = (int)ftell(file);
  rewind(file);
  uint8_t* data = (uint8_t*)calloc(*size + 1, 1);
  *size = (int)fread(data, 1, *size, file);
  fclose(file);
  return data;
}

// Gradients, flat patches and noise, so that filters and run-length coders take every path.
static inline uint8_t* make_picture(int width, int height, int channels) {
  uint8_t* pixels = (uint8_t*)malloc(width * height * channels);
  for (int i = 0; i < width * height * channels; i++) {
    int c = i % channels, x = i / channels % width, y = i / channels / width;
    int patch = (x / 16 + y / 8) % 3;
    pixels[i] = (uint8_t)(patch == 0 ? x * 3 + y * c : patch == 1 ? 60 * c + 40 : (int)draw());
  }
  return pixels;
}
