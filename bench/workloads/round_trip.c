// Usage: program FILE...
// Compresses each file to gzip at a fast and at the default level. Each result is expanded several
// times through a small buffer, since data is read more often than it is written.
#include "common.h"
#include "zlib.h"

enum { kGzipWindow = 16 + MAX_WBITS, kMemoryLevel = 8, kReads = 4 };

static Bytes pack(const char* path, Bytes plain, int level) {
  z_stream stream = {.next_in = plain.data, .avail_in = plain.size};
  int status =
      deflateInit2(&stream, level, Z_DEFLATED, kGzipWindow, kMemoryLevel, Z_DEFAULT_STRATEGY);
  require(status == Z_OK, path, "deflate did not start");
  stream.avail_out = deflateBound(&stream, plain.size);
  Bytes packed = {.data = malloc(stream.avail_out)};
  stream.next_out = packed.data;
  require(deflate(&stream, Z_FINISH) == Z_STREAM_END, path, "deflate failed");
  packed.size = (int)stream.total_out;
  deflateEnd(&stream);
  return packed;
}

static void expand(const char* path, Bytes packed, Bytes plain) {
  static uint8_t buffer[1 << 16];
  z_stream stream = {.next_in = packed.data, .avail_in = packed.size};
  int status = inflateInit2(&stream, kGzipWindow);
  while (status == Z_OK) {
    const uint8_t* expected = plain.data + stream.total_out;
    stream.next_out = buffer;
    stream.avail_out = sizeof buffer;
    status = inflate(&stream, Z_NO_FLUSH);
    require(stream.total_out <= (uLong)plain.size, path, "came back longer");
    require(memcmp(buffer, expected, stream.next_out - buffer) == 0, path, "came back changed");
  }
  require(status == Z_STREAM_END && stream.total_out == (uLong)plain.size, path, "inflate failed");
  inflateEnd(&stream);
}

int main(int count, char** paths) {
  static const int levels[] = {Z_BEST_SPEED, Z_DEFAULT_COMPRESSION};
  keep_heap();
  for (int i = 1; i < count; i++) {
    Bytes plain = read_file(paths[i]);
    uint64_t sum = 0;
    for (int l = 0; l < COUNT(levels); l++) {
      Bytes packed = pack(paths[i], plain, levels[l]);
      sum = mix_bytes(sum, packed.data, packed.size);
      for (int read = 0; read < kReads; read++) expand(paths[i], packed, plain);
      free(packed.data);
    }
    print_sum(paths[i], sum);
    free(plain.data);
  }
}
