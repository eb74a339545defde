// Each input is read as an ILOC program.
#include "require.h"
#include "simulate/program.h"

namespace hone::fuzz {
namespace {

constexpr const char* kFile = "a.iloc";

// Addresses are written as numbers, so the text needs no data.
std::string text_of(const simulate::Program& program) {
  std::string text;
  for (const machine::Instruction& instruction : program.code) text += print(instruction) + '\n';
  return text;
}

// Its operand cannot be written as a number.
bool has_label(const machine::Instruction& instruction) {
  return std::ranges::any_of(instruction.shape->operands, [](const machine::Type* type) {
    return !type->view && type->ranges.empty();
  });
}

void check(std::string_view text) {
  static const auto iloc =
      machine::Description::load(HONE_ROOT "/targets/iloc/machine.hone", read_file).value();
  auto program = simulate::parse_program(*iloc, text, kFile);
  if (!program) {
    require_a_line(program.error(), kFile, text);
    return;
  }

  require(program->lines.size() == program->code.size(), "each operation has a line");
  require(program->main.value_or(0) <= program->code.size(), "main is in the code");
  require(program->data_end <= simulate::kMemoryBytes, "the data is in memory");
  uint64_t end = simulate::kDataStart;
  for (const auto& [address, bytes] : program->data) {
    require(address >= end, "pieces of data do not overlap");
    end = address + bytes.size();
  }
  require(end <= program->data_end, "the heap starts after the data");

  std::erase_if(program->code, has_label);
  if (program->code.empty()) return;
  const std::string written = text_of(*program);
  const auto again = simulate::parse_program(*iloc, written, kFile);
  require(again && again->code == program->code, "the code survives a write", written);
}

}  // namespace
}  // namespace hone::fuzz

extern "C" int LLVMFuzzerTestOneInput(const char* bytes, size_t size) {
  hone::fuzz::check({bytes, size});
  return 0;
}
