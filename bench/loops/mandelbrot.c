// Escape times of the Mandelbrot set, in a view that the seed shifts a little.
// tune: 900 700 500 1
// time: 1310 950 700 2

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static double uniform(uint64_t* state) {
  *state = *state * 6364136223846793005u + 1442695040888963407u;
  return (double)(*state >> 11) * 0x1p-53;
}

static int escape_time(double cr, double ci, int limit) {
  double zr = 0, zi = 0;
  int count = 0;
  while (count < limit && zr * zr + zi * zi <= 4.0) {
    double real = zr * zr - zi * zi + cr;
    zi = 2 * zr * zi + ci;
    zr = real;
    count++;
  }
  return count;
}

void render(int* counts, int width, int height, double left, double top, double step, int limit) {
  for (int y = 0; y < height; y++)
    for (int x = 0; x < width; x++)
      counts[y * width + x] = escape_time(left + x * step, top - y * step, limit);
}

static uint64_t hash(const int* values, size_t count) {
  uint64_t h = 0xcbf29ce484222325;
  for (size_t i = 0; i < count; i++) h = (h ^ values[i]) * 0x100000001b3;
  return h;
}

int main(int argc, char** argv) {
  if (argc != 5) {
    fprintf(stderr, "usage: %s WIDTH HEIGHT ITERATIONS SEED\n", argv[0]);
    return 2;
  }
  int width = atoi(argv[1]);
  int height = atoi(argv[2]);
  int limit = atoi(argv[3]);
  uint64_t seed = strtoull(argv[4], NULL, 10);

  int* counts = malloc(sizeof(int) * width * height);
  if (!counts) return 1;
  double step = 3.0 / width;
  double left = -2.2 + 0.1 * uniform(&seed);
  double top = step * height / 2 + 0.1 * uniform(&seed);

  render(counts, width, height, left, top, step, limit);

  printf("%016" PRIx64 "\n", hash(counts, (size_t)width * height));
  free(counts);
  return 0;
}
