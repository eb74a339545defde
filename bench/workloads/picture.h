// Reads a binary PPM file, for the drivers that need pixels but are not to time a decoder.
#pragma once

#include "common.h"

enum { kChannels = 3 };

typedef struct {
  Bytes file;
  const uint8_t* pixels;
  int width, height;
} Picture;

static inline Picture read_picture(const char* path) {
  Picture picture = {.file = read_file(path)};
  char* header = (char*)picture.file.data;
  require(strncmp(header, "P6", 2) == 0, path, "is not a PPM file");
  picture.width = (int)strtol(header + 2, &header, 10);
  picture.height = (int)strtol(header, &header, 10);
  int size = picture.width * picture.height * kChannels;
  require(size > 0 && size < picture.file.size, path, "is cut short");
  picture.pixels = picture.file.data + picture.file.size - size;
  return picture;
}
