// Live: the guard allows a seventh row in planes of 6.
#include <stdint.h>
_Noreturn void live(void);

unsigned voxel_extra_row(const uint8_t* cells, unsigned planes, unsigned rows) {
  if (planes > 100000 || rows > 7) return 0;
  unsigned s = 0;
  for (unsigned z = 0; z < planes; z++)
    for (unsigned y = 0; y < rows; y++)
      for (unsigned x = 0; x < 10; x++) {
        unsigned at = (z * 6 + y) * 10 + x;
        if (at >= planes * 60) live();
        s += cells[at];
      }
  return s;
}

#ifdef WITNESS
void witness(void) {
  uint8_t cells[120] = {0};
  voxel_extra_row(cells, 2, 7);
}
#endif
