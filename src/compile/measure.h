#pragma once

#include <optional>

#include "compile/protocol.h"

namespace hone {

// Nothing if the bytes are neither an object file nor a program.
std::optional<ObjectFacts> measure_object(std::string_view bytes);

}  // namespace hone
