#include <toml++/toml.h>

#include <sstream>

#include "driver.h"

static uint64_t reformat(std::string_view text) {
  std::ostringstream out;
  out << toml::parse(text);
  return mix_range(0, out.str());
}

int main(int argc, char** argv) { return for_each_file(argc, argv, reformat); }
