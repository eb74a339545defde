// A 5x5 Gaussian blur of an RGB image held in a struct, clamped at the edges.
// tune: 900 700 5 1
// time: 1210 830 9 2

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct {
  int width, height, channels;
  unsigned char* pixels;
} Image;

static const int weights[5][5] = {
    {1, 4, 6, 4, 1}, {4, 16, 24, 16, 4}, {6, 24, 36, 24, 6}, {4, 16, 24, 16, 4}, {1, 4, 6, 4, 1},
};

static uint32_t next_random(uint64_t* state) {
  *state = *state * 6364136223846793005u + 1442695040888963407u;
  return (uint32_t)(*state >> 32);
}

static int clamp(int value, int low, int high) {
  if (value < low) return low;
  if (value > high) return high;
  return value;
}

void blur(const Image* in, Image* out) {
  for (int y = 0; y < in->height; y++) {
    for (int x = 0; x < in->width; x++) {
      for (int c = 0; c < in->channels; c++) {
        int sum = 0;
        for (int dy = -2; dy <= 2; dy++) {
          for (int dx = -2; dx <= 2; dx++) {
            int row = clamp(y + dy, 0, in->height - 1);
            int column = clamp(x + dx, 0, in->width - 1);
            sum +=
                weights[dy + 2][dx + 2] * in->pixels[(row * in->width + column) * in->channels + c];
          }
        }
        out->pixels[(y * out->width + x) * out->channels + c] = (unsigned char)((sum + 128) / 256);
      }
    }
  }
}

static uint64_t hash(const unsigned char* values, size_t count) {
  uint64_t h = 0xcbf29ce484222325;
  for (size_t i = 0; i < count; i++) h = (h ^ values[i]) * 0x100000001b3;
  return h;
}

int main(int argc, char** argv) {
  if (argc != 5) {
    fprintf(stderr, "usage: %s WIDTH HEIGHT PASSES SEED\n", argv[0]);
    return 2;
  }
  int width = atoi(argv[1]);
  int height = atoi(argv[2]);
  int passes = atoi(argv[3]);
  uint64_t seed = strtoull(argv[4], NULL, 10);

  size_t size = (size_t)width * height * 3;
  Image image = {width, height, 3, malloc(size)};
  Image scratch = {width, height, 3, malloc(size)};
  if (!image.pixels || !scratch.pixels) return 1;
  for (size_t i = 0; i < size; i++) image.pixels[i] = (unsigned char)(next_random(&seed) >> 24);

  for (int pass = 0; pass < passes; pass++) {
    blur(&image, &scratch);
    Image blurred = scratch;
    scratch = image;
    image = blurred;
  }

  printf("%016" PRIx64 "\n", hash(image.pixels, size));
  free(image.pixels);
  free(scratch.pixels);
  return 0;
}
