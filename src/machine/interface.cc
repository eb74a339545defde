#include "machine/interface.h"

#include <algorithm>

#include "machine/formula.h"
#include "support/text.h"

namespace hone::machine {

using term::kMaxWidth;

uint64_t as_held(const Convention& convention, const Port& port, uint64_t value) {
  if (port.is_real && port.extended_to != 0) return (*convention.float_form)(value);
  return port.is_signed ? term::as_signed(value, port.width) : value;
}

std::vector<Port> ports_of(const Register& where, unsigned width, const std::string& name) {
  std::vector<Port> ports;
  for (unsigned done = 0; done < width; done += ports.back().width) {
    const unsigned bit = where.view->low + done;
    const unsigned part = std::min(width - done, kMaxWidth - (bit % kMaxWidth));
    ports.push_back(
        {.name = part == width ? name : formatted("{}[{}:{}]", name, done + part - 1, done),
         .cell = where.cell + (bit / kMaxWidth),
         .low = bit % kMaxWidth,
         .width = part});
  }
  return ports;
}

Interface any_interface(const Convention& convention) {
  const auto whole = [](std::vector<Register> registers, const std::vector<Register>& more) {
    registers.append_range(more);
    std::vector<Port> ports;
    for (const Register& each : registers)
      ports.append_range(ports_of(each, each.view->width, each.name()));
    return ports;
  };
  return {whole(convention.arguments, convention.vector_arguments),
          whole(convention.results, convention.vector_results)};
}

Result<std::vector<Port>> ports_named(const Description& description, std::string_view names) {
  std::string plain(names);
  std::erase(plain, ' ');
  std::vector<Port> ports;
  for (std::string_view name : words(plain, ',')) {
    if (name.starts_with(description.register_prefix))
      name.remove_prefix(description.register_prefix.size());
    const auto found = std::ranges::find_if(description.registers, [&](const auto& each) {
      return std::ranges::equal(each.first, name, [](unsigned char a, unsigned char b) {
        return std::tolower(a) == std::tolower(b);
      });
    });
    if (found == description.registers.end()) return bad_input("'{}' is not a register", name);
    const auto& [proper, where] = *found;
    std::ranges::copy(ports_of(where, where.view->width, proper), std::back_inserter(ports));
  }
  return ports;
}

}  // namespace hone::machine
