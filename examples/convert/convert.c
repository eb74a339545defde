// Converts a picture to the format that the output's extension names.
#include <stb/stb_image.h>
#include <stb/stb_image_write.h>
#include <stdio.h>
#include <string.h>

enum { kChannels = 3, kJpegQuality = 90 };

static int save(const char* path, int width, int height, const stbi_uc* pixels) {
  const char* extension = strrchr(path, '.');
  if (!extension) return 0;
  if (!strcmp(extension, ".bmp")) return stbi_write_bmp(path, width, height, kChannels, pixels);
  if (!strcmp(extension, ".tga")) return stbi_write_tga(path, width, height, kChannels, pixels);
  if (!strcmp(extension, ".png")) return stbi_write_png(path, width, height, kChannels, pixels, 0);
  if (strcmp(extension, ".jpg")) return 0;
  return stbi_write_jpg(path, width, height, kChannels, pixels, kJpegQuality);
}

int main(int count, char** arguments) {
  if (count != 3) {
    fputs("usage: convert INPUT OUTPUT.{bmp,jpg,png,tga}\n", stderr);
    return 2;
  }
  int width, height;
  stbi_uc* pixels = stbi_load(arguments[1], &width, &height, NULL, kChannels);
  if (!pixels) {
    fprintf(stderr, "%s: %s\n", arguments[1], stbi_failure_reason());
    return 1;
  }
  const int saved = save(arguments[2], width, height, pixels);
  if (!saved) fprintf(stderr, "%s: cannot write this file or format\n", arguments[2]);
  stbi_image_free(pixels);
  return !saved;
}
