#define TINYOBJLOADER_IMPLEMENTATION
#include <tiny_obj_loader.h>

#include "driver.h"

static uint64_t load(std::string_view text) {
  tinyobj::ObjReader reader;
  require(reader.ParseFromString(std::string(text), ""), "the model", "cannot be parsed");
  uint64_t sum = mix_range(0, reader.GetAttrib().vertices);
  for (const auto& shape : reader.GetShapes()) sum = mix_range(sum, shape.mesh.indices);
  return sum;
}

int main(int argc, char** argv) { return for_each_file(argc, argv, load); }
