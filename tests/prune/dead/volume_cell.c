// Dead: 8-bit sides cannot wrap the product, and each coordinate is below its side.
#include <stdint.h>
_Noreturn void dead(void);

int volume_cell(const int* cells, uint8_t nx, uint8_t ny, uint8_t nz, uint8_t x, uint8_t y,
                uint8_t z) {
  if (x >= nx || y >= ny || z >= nz) return 0;
  int at = (z * ny + y) * nx + x;
  if (at >= nx * ny * nz) dead();
  return cells[at];
}
