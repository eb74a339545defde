#include "abis.h"

namespace hone::backend {

std::unique_ptr<Abi> make_abi(std::string_view target, const machine::Convention& convention) {
  static const std::map<std::string_view, MakeAbi*> makers = {{"x86-64", make_x86_64_abi},
                                                              {"aarch64", make_aarch64_abi},
                                                              {"ppc64le", make_ppc64le_abi},
                                                              {"iloc", make_iloc_abi}};
  return makers.at(target)(convention);
}

Ref save_unnamed(Builder& builder, const machine::Convention& convention,
                 const machine::Placer& named, Ref entry, int64_t integers, int64_t vectors) {
  const Ref area = builder.slot(
      (8 * std::ssize(convention.arguments)) + (16 * std::ssize(convention.vector_arguments)), 16);
  for (size_t at = named.integers; at < convention.arguments.size(); ++at)
    builder.store(builder.offset(area, integers + static_cast<int64_t>(8 * at)),
                  receive(builder, entry, Type::Int64, convention.arguments[at].cell));
  for (size_t at = named.vectors; at < convention.vector_arguments.size(); ++at)
    builder.store(builder.offset(area, vectors + static_cast<int64_t>(16 * at)),
                  receive(builder, entry, Type::Vector128, convention.vector_arguments[at].cell));
  return area;
}

}  // namespace hone::backend
