#include "backend/backend.h"

namespace hone::backend {

Result<Target> Target::load(std::string_view name, const fs::path& description) {
  const targets::Entry* entry = targets::find(name);
  if (entry == nullptr)
    return bad_input("Hone has no code generator for {}; it has {}", name, targets::names());
  auto loaded = HONE_TRY(description.empty() ? machine::Description::load(
                                                   formatted("targets/{}/rules.hone", entry->name),
                                                   machine::read_built_in)
                                             : machine::load_file(entry->name, description));
  std::unique_ptr<Rules> rules = HONE_TRY(Rules::create(std::move(loaded)));
  std::unique_ptr<Abi> abi = make_abi(entry->name, rules->description().convention);
  return Target{*entry, std::move(rules), std::move(abi)};
}

Result<Order> Target::order(const std::string& source) const {
  Order order = written_order(*rules);
  if (source == "reversed") std::ranges::reverse(order);
  if (source == "alphabetical")
    std::ranges::sort(order, {},
                      [&](Index rule) { return std::string_view(rules->all[rule].name); });
  if (source.empty() || source == "written" || source == "reversed" || source == "alphabetical")
    return order;
  const auto text =
      source == "small" ? machine::built_in_file(name, "small.order") : read_file(source);
  if (!text) return bad_input("{}", text.error().message);
  return parse_order(*rules, name, *text, source);
}

}  // namespace hone::backend
