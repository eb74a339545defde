// Each input is read as a machine description. The instructions of one that passes are run, written
// and matched.
#include <ranges>

#include "machine/interpreter.h"
#include "require.h"

namespace hone::fuzz {
namespace {

constexpr const char* kFile = "a.hone";
// The others differ only in their operands, and would slow the search.
constexpr size_t kShapesTried = 2;

// The text may match another instruction or none, since a description can be ambiguous.
void try_out(const machine::Shape& shape) {
  machine::Instruction instruction = {&shape, {}};
  for (const machine::Type* type : shape.operands)
    instruction.operands.push_back({type->view ? type->view->first : 0U});
  machine::State state = {std::vector<uint64_t>(shape.description->cell_widths.size())};
  interpret(instruction, {}, state);
  match(*shape.description, print(instruction));
}

void check(std::string_view text) {
  const auto read = [&](const fs::path& path) -> Result<std::string> {
    if (path == kFile) return std::string(text);
    return bad_input("{}: there is no such file", path.string());
  };
  const auto loaded = machine::Description::load(kFile, read);
  if (!loaded) {
    require_a_line(loaded.error(), kFile, text);
    return;
  }
  const machine::Description& description = **loaded;
  if (const auto checked = description.check(); !checked) {
    require_a_line(checked.error(), kFile, text);
    return;
  }
  for (size_t index = 0; index < description.instructions.size(); ++index) {
    for (const machine::Shape& shape : description.shapes(index) | std::views::take(kShapesTried))
      try_out(shape);
  }
}

}  // namespace
}  // namespace hone::fuzz

extern "C" int LLVMFuzzerTestOneInput(const char* bytes, size_t size) {
  hone::fuzz::check({bytes, size});
  return 0;
}
