// Dead: a frame has 6 samples, and only whole frames are read.
#include <stddef.h>
_Noreturn void dead(void);

unsigned frames_of_samples(const short* samples, size_t count, unsigned channels) {
  if (channels > 6) return 0;
  unsigned s = 0;
  for (size_t frame = 0; frame < count / 6; frame++)
    for (unsigned c = 0; c < channels; c++) {
      if (frame * 6 + c >= count) dead();
      s += samples[frame * 6 + c];
    }
  return s;
}
