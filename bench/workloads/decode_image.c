// Usage: program IMAGE...
// Decodes each image twice: with the channels that it has, and as RGBA for a texture.
#include <stb/stb_image.h>

#include "common.h"

static uint64_t decode(uint64_t sum, const char* path, Bytes file, int wanted) {
  int width;
  int height;
  int channels;
  uint8_t* pixels = stbi_load_from_memory(file.data, file.size, &width, &height, &channels, wanted);
  require(pixels != NULL, path, stbi_failure_reason());
  sum = mix_bytes(sum, pixels, (size_t)width * height * (wanted ? wanted : channels));
  stbi_image_free(pixels);
  return sum;
}

int main(int count, char** paths) {
  keep_heap();
  for (int i = 1; i < count; i++) {
    Bytes file = read_file(paths[i]);
    uint64_t sum = decode(0, paths[i], file, STBI_default);
    print_sum(paths[i], decode(sum, paths[i], file, STBI_rgb_alpha));
    free(file.data);
  }
}
