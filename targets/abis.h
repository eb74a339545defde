// What each folder here defines, and what they share.
#pragma once

#include "backend/abi.h"

namespace hone::backend {

using MakeAbi = std::unique_ptr<Abi>(const machine::Convention& convention);

MakeAbi make_x86_64_abi, make_aarch64_abi, make_ppc64le_abi, make_iloc_abi;

// A slot with the argument registers that the named arguments leave over. The offsets are those of
// the first register of each kind.
Ref save_unnamed(Builder& builder, const machine::Convention& convention,
                 const machine::Placer& named, Ref entry, int64_t integers, int64_t vectors);

}  // namespace hone::backend
