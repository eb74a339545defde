#include "abis.h"

namespace hone::backend {

std::unique_ptr<Abi> make_abi(std::string_view target, const machine::Convention& convention) {
  static const std::map<std::string_view, MakeAbi*> makers = {{"x86-64", make_x86_64_abi},
                                                              {"aarch64", make_aarch64_abi},
                                                              {"ppc64le", make_ppc64le_abi},
                                                              {"iloc", make_iloc_abi}};
  return makers.at(target)(convention);
}

}  // namespace hone::backend
