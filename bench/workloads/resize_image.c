// Usage: program PERCENT,PERCENT,... PPM...
// Scales each picture to each size, in linear and in sRGB space.
#include <stb/stb_image_resize.h>

#include "picture.h"

static uint64_t resize(uint64_t sum, const char* path, Picture in, int percent) {
  int width = in.width * percent / 100;
  int height = in.height * percent / 100;
  size_t size = (size_t)width * height * kChannels;
  uint8_t* out = malloc(size);
  int done =
      stbir_resize_uint8(in.pixels, in.width, in.height, 0, out, width, height, 0, kChannels);
  require(done, path, "cannot be resized");
  sum = mix_bytes(sum, out, size);
  done = stbir_resize_uint8_srgb(in.pixels, in.width, in.height, 0, out, width, height, 0,
                                 kChannels, STBIR_ALPHA_CHANNEL_NONE, 0);
  require(done, path, "cannot be resized");
  sum = mix_bytes(sum, out, size);
  free(out);
  return sum;
}

int main(int count, char** arguments) {
  keep_heap();
  for (int i = 2; i < count; i++) {
    Picture in = read_picture(arguments[i]);
    uint64_t sum = 0;
    for (char* next = arguments[1]; *next; next += *next == ',') {
      int percent = (int)strtol(next, &next, 10);
      require(percent > 0, arguments[1], "is not a list of percentages");
      sum = resize(sum, arguments[i], in, percent);
    }
    print_sum(arguments[i], sum);
    free(in.file.data);
  }
}
