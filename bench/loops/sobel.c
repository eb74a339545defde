// Sobel edge strength of a grey image held in a struct, column by column as in Matlab.
// tune: 1100 850 50 1
// time: 1430 970 90 2

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

struct image {
  unsigned width, height;
  uint8_t* data;
};

static uint32_t next_random(uint64_t* state) {
  *state = *state * 6364136223846793005u + 1442695040888963407u;
  return (uint32_t)(*state >> 32);
}

static int pixel(const struct image* image, unsigned x, unsigned y) {
  return image->data[y * image->width + x];
}

static void sobel(const struct image* in, struct image* out) {
  for (unsigned x = 1; x + 1 < in->width; x++) {
    for (unsigned y = 1; y + 1 < in->height; y++) {
      int gx = pixel(in, x + 1, y - 1) + 2 * pixel(in, x + 1, y) + pixel(in, x + 1, y + 1) -
               pixel(in, x - 1, y - 1) - 2 * pixel(in, x - 1, y) - pixel(in, x - 1, y + 1);
      int gy = pixel(in, x - 1, y + 1) + 2 * pixel(in, x, y + 1) + pixel(in, x + 1, y + 1) -
               pixel(in, x - 1, y - 1) - 2 * pixel(in, x, y - 1) - pixel(in, x + 1, y - 1);
      int strength = (abs(gx) + abs(gy)) / 3;
      out->data[y * out->width + x] = (uint8_t)(strength > 255 ? 255 : strength);
    }
  }
}

static uint64_t hash(const uint8_t* values, size_t count) {
  uint64_t h = 0xcbf29ce484222325;
  for (size_t i = 0; i < count; i++) h = (h ^ values[i]) * 0x100000001b3;
  return h;
}

int main(int argc, char** argv) {
  if (argc != 5) {
    fprintf(stderr, "usage: %s WIDTH HEIGHT PASSES SEED\n", argv[0]);
    return 2;
  }
  unsigned width = atoi(argv[1]);
  unsigned height = atoi(argv[2]);
  int passes = atoi(argv[3]);
  uint64_t seed = strtoull(argv[4], NULL, 10);

  struct image image = {width, height, calloc(height, width)};
  struct image edges = {width, height, calloc(height, width)};
  if (!image.data || !edges.data) return 1;
  for (unsigned i = 0; i < width * height; i++) image.data[i] = (uint8_t)(next_random(&seed) >> 24);

  for (int pass = 0; pass < passes; pass++) {
    sobel(&image, &edges);
    struct image filtered = edges;
    edges = image;
    image = filtered;
  }

  printf("%016" PRIx64 "\n", hash(image.data, width * height));
  free(image.data);
  free(edges.data);
  return 0;
}
