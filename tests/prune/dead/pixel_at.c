// Dead: 16-bit sides cannot wrap a 32-bit product, so y*width+x < width*height.
#include <stdint.h>
_Noreturn void dead(void);

uint8_t pixel_at(const uint8_t* image, uint16_t width, uint16_t height, uint16_t x, uint16_t y) {
  if (x >= width || y >= height) return 0;
  uint32_t at = (uint32_t)y * width + x;
  if (at >= (uint32_t)width * height) dead();
  return image[at];
}
