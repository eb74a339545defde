// Usage: program TEXT FONT...
// Sets the start of the text in each font at several sizes, with kerning and subpixel positions,
// then bakes an oversampled atlas of Latin, Greek and Cyrillic.
#include <stb/stb_truetype.h>

#include "common.h"

enum { kLetters = 3000, kGlyphSide = 256, kAtlasSide = 1024, kAtlasLetters = 0x460 };

static uint64_t set_text(uint64_t sum, const stbtt_fontinfo* font, const uint8_t* text,
                         float height) {
  static uint8_t bitmap[kGlyphSide * kGlyphSide];
  float scale = stbtt_ScaleForPixelHeight(font, height);
  float x = 0;
  for (int i = 0; i < kLetters; i++) {
    int letter = text[i] < ' ' ? ' ' : text[i];
    float shift = x - (float)(int)x;
    int left;
    int top;
    int right;
    int bottom;
    stbtt_GetCodepointBitmapBoxSubpixel(font, letter, scale, scale, shift, 0, &left, &top, &right,
                                        &bottom);
    int width = right - left;
    int rows = bottom - top;
    require(width <= kGlyphSide && rows <= kGlyphSide, "a glyph", "is too large");
    stbtt_MakeCodepointBitmapSubpixel(font, bitmap, width, rows, width, scale, scale, shift, 0,
                                      letter);
    sum = mix_bytes(sum, bitmap, (size_t)width * rows);
    int advance;
    stbtt_GetCodepointHMetrics(font, letter, &advance, NULL);
    advance += stbtt_GetCodepointKernAdvance(font, letter, text[i + 1]);
    x = text[i] == '\n' ? 0 : x + (scale * (float)advance);
  }
  return sum;
}

static uint64_t bake_atlas(uint64_t sum, const char* path, Bytes file) {
  static uint8_t atlas[kAtlasSide * kAtlasSide];
  static stbtt_packedchar places[kAtlasLetters];
  stbtt_pack_context packer;
  require(stbtt_PackBegin(&packer, atlas, kAtlasSide, kAtlasSide, 0, 1, NULL), path, "no atlas");
  stbtt_PackSetOversampling(&packer, 2, 2);
  int packed = stbtt_PackFontRange(&packer, file.data, 0, 16, ' ', kAtlasLetters, places);
  stbtt_PackEnd(&packer);
  return mix_bytes(mix(sum, packed), atlas, sizeof atlas);
}

int main(int count, char** paths) {
  static const float heights[] = {12, 16, 24, 40, 72};
  require(count > 2, paths[0], "needs a text and a font");
  keep_heap();
  Bytes text = read_file(paths[1]);
  require(text.size > kLetters * COUNT(heights), paths[1], "is too short");
  for (int i = 2; i < count; i++) {
    Bytes file = read_file(paths[i]);
    stbtt_fontinfo font;
    require(stbtt_InitFont(&font, file.data, 0), paths[i], "is not a font");
    uint64_t sum = 0;
    for (int h = 0; h < COUNT(heights); h++) {
      sum = set_text(sum, &font, text.data + (h * kLetters), heights[h]);
    }
    print_sum(paths[i], bake_atlas(sum, paths[i], file));
    free(file.data);
  }
  free(text.data);
}
