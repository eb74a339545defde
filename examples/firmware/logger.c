// Packs frames from a made-up heat sensor as PNG, and checks that they unpack to the same.
#include <stb_image.h>
#include <stb_image_write.h>
#include <stb_sprintf.h>
#include <stdint.h>
#include <string.h>

#include "board.h"

enum { kSide = 32, kFrames = 4 };

struct Packet {
  unsigned char bytes[2 * kSide * kSide];
  int size;
};

static void append(void* context, void* bytes, int size) {
  struct Packet* packet = context;
  memcpy(packet->bytes + packet->size, bytes, size);
  packet->size += size;
}

// Returns the mean.
static double sense(int time, unsigned char* frame) {
  static uint32_t noise = 1;
  int sum = 0;
  for (int at = 0; at < kSide * kSide; ++at) {
    const int x = (at % kSide) - (7 * time);
    const int y = (at / kSide) - 12;
    noise = (noise * 1664525) + 1013904223;
    sum += frame[at] = 20 + (4000 / (20 + (x * x) + (y * y))) + (noise >> 31);
  }
  return (double)sum / (kSide * kSide);
}

int main(void) {
  for (int time = 0; time < kFrames; ++time) {
    unsigned char frame[kSide * kSide];
    const double mean = sense(time, frame);
    struct Packet packet = {.size = 0};
    stbi_write_png_to_func(append, &packet, kSide, kSide, 1, frame, kSide);
    int width = 0;
    int height = 0;
    unsigned char* back = stbi_load_from_memory(packet.bytes, packet.size, &width, &height, 0, 1);
    if (back == NULL || memcmp(back, frame, sizeof frame) != 0) return 1;
    stbi_image_free(back);
    char line[80];
    stbsp_snprintf(line, sizeof line, "frame %d: mean %.3f, %d bytes\n", time, mean, packet.size);
    board_write(line);
  }
  return 0;
}
