#include <nlohmann/json.hpp>

#include "driver.h"

static uint64_t convert(std::string_view text) {
  const auto packed = nlohmann::json::to_cbor(nlohmann::json::parse(text));
  return mix_range(mix_range(0, packed), nlohmann::json::from_cbor(packed).dump(2));
}

int main(int argc, char** argv) { return for_each_file(argc, argv, convert); }
