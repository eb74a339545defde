// What each folder here defines.
#pragma once

#include "backend/abi.h"

namespace hone::backend {

using MakeAbi = std::unique_ptr<Abi>(const machine::Convention& convention);

MakeAbi make_x86_64_abi, make_aarch64_abi, make_ppc64le_abi, make_iloc_abi;

}  // namespace hone::backend
