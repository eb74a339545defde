// Usage: program PPM...
// Encodes each picture as PNG, and as JPEG with and without subsampled colour.
#include <stb/stb_image_write.h>

#include "picture.h"

static void consume(void* sum, void* data, int size) {
  *(uint64_t*)sum = mix_bytes(*(uint64_t*)sum, data, size);
}

int main(int count, char** paths) {
  static const int qualities[] = {50, 75, 85, 95};
  keep_heap();
  for (int i = 1; i < count; i++) {
    Picture in = read_picture(paths[i]);
    uint64_t sum = 0;
    int done = stbi_write_png_to_func(consume, &sum, in.width, in.height, kChannels, in.pixels, 0);
    for (int q = 0; done && q < COUNT(qualities); q++) {
      done = stbi_write_jpg_to_func(consume, &sum, in.width, in.height, kChannels, in.pixels,
                                    qualities[q]);
    }
    require(done, paths[i], "cannot be encoded");
    print_sum(paths[i], sum);
    free(in.file.data);
  }
}
