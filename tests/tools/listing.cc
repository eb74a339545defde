// hone-listing FILE [TRIPLE]: prints each instruction in a file of assembly, after a + if the
// description has it and a - if not.
#include <algorithm>
#include <ranges>

#include "assembly/assembler.h"
#include "support/format.h"

namespace hone {
namespace {

Result<> list(const std::string& file, const assembly::Cpu& cpu) {
  const auto description = HONE_TRY(machine::load_target(cpu.triple));
  const auto assembler = HONE_TRY(assembly::Assembler::create(cpu));
  const auto listing = HONE_TRY(assembler.read(*description, HONE_TRY(read_file(file)), file));
  std::vector<std::string> names(listing.symbols.size());
  std::ranges::transform(listing.symbols, names.begin(), &machine::Symbol::name);
  for (const machine::Line& line : listing.lines) {
    if (line.instruction) print_line("+ {}", print(*line.instruction, names));
    if (!line.instruction && !line.is_end) print_line("- {}", line.text);
  }
  return {};
}

}  // namespace
}  // namespace hone

int main(int count, char** arguments) {
  const auto done = count == 2 || count == 3
                        ? hone::list(arguments[1], {count == 3 ? arguments[2]
                                                               : hone::assembly::host_cpu().triple})
                        : hone::bad_input("usage: hone-listing FILE [TRIPLE]");
  if (!done) hone::print_line(stderr, "{}", done.error().message);
  return done ? 0 : static_cast<int>(done.error().exit);
}
