// Usage: program OGG...
// Decodes each file to 16-bit stereo a buffer at a time, as a player does.
#define STB_VORBIS_HEADER_ONLY
#include <stb/stb_vorbis.h>

#include "common.h"

enum { kChannels = 2, kFrames = 4096 };

int main(int count, char** paths) {
  static short samples[kFrames * kChannels];
  keep_heap();
  for (int i = 1; i < count; i++) {
    Bytes file = read_file(paths[i]);
    stb_vorbis* stream = stb_vorbis_open_memory(file.data, file.size, NULL, NULL);
    require(stream != NULL, paths[i], "is not Ogg Vorbis");
    uint64_t sum = 0;
    for (int frames = 1; frames;) {
      frames = stb_vorbis_get_samples_short_interleaved(stream, kChannels, samples, COUNT(samples));
      sum = mix_bytes(sum, samples, sizeof *samples * frames * kChannels);
    }
    print_sum(paths[i], sum);
    stb_vorbis_close(stream);
    free(file.data);
  }
}
