#include "cli/machine/ports.h"

namespace hone {

void add_registers(CLI::App& command, Registers& registers) {
  const auto add = [&](const char* option, std::optional<std::string>& names, const char* help) {
    command.add_option_function<std::string>(
        option, [&names](const std::string& text) { names = text; }, help);
  };
  add("--in", registers.in, "For assembly: the arguments, as in edi,esi");
  add("--out", registers.out, "For assembly: the results, as in eax; '' for none");
}

Result<GivenPorts> ports_given(const machine::Description& description,
                               const Registers& registers) {
  GivenPorts given;
  for (size_t at = 0; at < given.size(); ++at) {
    const std::optional<std::string>& names = at == 0 ? registers.in : registers.out;
    if (!names) continue;
    const auto ports = ports_named(description, *names);
    if (!ports) return bad_input("{}: {}", at == 0 ? "--in" : "--out", ports.error().message);
    given[at] = *ports;
  }
  return given;
}

}  // namespace hone
