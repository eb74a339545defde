// A machine, as its description gives it: registers, kinds of operand, instructions and the calling
// convention. The interpreter, the emulator and the prover know nothing else about it.
#pragma once

#include <deque>
#include <map>
#include <mutex>
#include <optional>
#include <regex>

#include "machine/effects.h"
#include "machine/language/families.h"

namespace hone::machine {

// The state is a row of cells. A register takes one for every 64 bits, and a feature of the CPU
// takes one that no instruction writes.
using Cell = uint16_t;

struct View {
  Cell first = 0;       // Of the first register.
  uint16_t stride = 1;  // Cells in a register.
  uint16_t low = 0;
  uint16_t width = 0;
  bool zeroes = false;                  // Whether a write clears the rest of the register.
  std::vector<std::string> names;       // Empty for a register that has no such part.
  std::vector<std::string> texts = {};  // As instructions have them.

  size_t index(Cell cell) const { return (cell - first) / stride; }
};

struct Register {
  const View* view = nullptr;
  Cell cell = 0;

  const std::string& name() const { return view->names[view->index(cell)]; }
  const std::string& text() const { return view->texts[view->index(cell)]; }
};

struct Type;
class Formula;

// Fixed text, and then perhaps an operand. If that has its usual value, both may be left out.
struct Piece {
  std::string text;
  int operand = -1;
  std::optional<int64_t> usual = {};
};

// An instruction, or one alternative of a pattern.
struct Form {
  Position at;
  std::vector<std::pair<std::string, const Type*>> operands;
  std::vector<std::string> features;
  std::vector<Piece> pieces;
  Syntax meaning;
  size_t variants = 1;  // Ways to choose alternatives for the patterns among the operands.
  unsigned cycles = 1;  // Until its results are ready, on a machine that LLVM has no model of.
};

struct Type {
  std::string name;
  std::optional<View> view = {};
  std::vector<Form> alternatives = {};  // Of a pattern.
  // An integer is in one of the ranges, or is a symbol's address plus a constant if it may be.
  unsigned width = 0;
  std::vector<std::pair<__int128, __int128>> ranges = {};
  bool may_be_symbol = false;
  bool may_have_offset = true;
  size_t variants = 1;
  std::shared_ptr<const Formula> condition = {};  // What else must hold of an integer.
  size_t reach = 0;  // A label is at most so many instructions away, unless this is 0.
};

// Whether the value, which is cut to the type's width, is one of its integers.
bool fits(const Type& type, uint64_t value);

// An instruction with one alternative chosen for each pattern, so that only registers and integers
// are left as operands.
class Shape {
 public:
  std::vector<const Form*> forms;  // The instruction's, and then the alternatives, depth first.
  std::vector<const Type*> operands;
  std::vector<Piece> pieces;
  const class Description* description = nullptr;

  const Effects& effects() const;
  std::vector<std::string> features() const;
  bool has_vectors() const;  // Or reals: operands in the registers that these are passed in.
  std::string name() const;  // The text, with types in place of operands.

 private:
  mutable std::once_flag once_;
  mutable std::unique_ptr<Effects> effects_;
};

struct Convention {
  Register stack;
  uint64_t stack_alignment = 1;  // Before a call.
  uint64_t red_zone = 0;
  uint64_t return_address_bytes = 0;  // What a call pushes.
  uint64_t lowest_address = 0;        // An access below it traps.
  std::vector<Register> arguments;
  std::vector<Register> vector_arguments;
  std::vector<Register> results;
  std::vector<Register> vector_results;
  std::vector<Register> saved;
  Register link;            // Where a call leaves its return address, if not on the stack.
  Register result_address;  // If the address for a result in memory comes here, it is not returned.
  uint64_t argument_runs = 0;
  uint64_t argument_area = 0;
  std::shared_ptr<const Formula> float_form;  // The 64 bits that a register has for a float.
  uint64_t argument_bits = 0;                 // What a narrower integer is extended to.
  uint64_t result_bits = 0;
  std::string wide_vectors;       // The feature without which a vector register holds 128 bits.
  uint64_t distinct_results = 0;  // No instruction writes one register through two operands.
  // For rewrites in LLVM's code.
  std::string status;            // As LLVM prints the register that has all flags.
  std::vector<Register> unread;  // Flags that no instruction reads.
  // For the code generator.
  std::vector<Register> allocated;  // The first are used first.
  std::vector<Register> scratch;    // Any rule may change these.
  Register frame_pointer;
  Register base_pointer;   // Keeps the frame's address while the stack pointer moves.
  Register jump_register;  // Holds the target of a tail call. Without one there are none.
};

// Turns what other assemblers accept into what LLVM's does.
struct Respelling {
  std::string mnemonic;
  std::regex operands;
  std::string line;
};

class Description {
 public:
  // Checks the declarations. An instruction's meaning is checked when it is first used.
  static Result<std::unique_ptr<Description>> load(const fs::path& file, const Reader& read);

  // Checks every meaning.
  Result<> check() const;

  // Made when first asked for. Safe to call from several threads.
  const std::deque<Shape>& shapes(size_t instruction) const;

  std::optional<Register> find_register(std::string_view name) const;

  bool is_flag(size_t cell) const { return cell_widths[cell] < 8; }
  bool is_vector(const View& view) const {
    return !convention.vector_arguments.empty() &&
           convention.vector_arguments[0].view->first == view.first;
  }

  std::string triple;
  std::string register_prefix;
  std::vector<Respelling> respellings;
  Convention convention;
  std::vector<uint8_t> cell_widths;
  std::map<std::string, Cell, std::less<>> features;
  std::map<std::string, Register, std::less<>> registers;
  std::map<std::string, Type, std::less<>> types;
  std::map<std::string, Syntax, std::less<>> functions;
  std::vector<Form> instructions;
  std::multimap<std::string, size_t, std::less<>> by_mnemonic;
  std::vector<Syntax> selection;  // The declarations that are for the code generator.

 private:
  mutable std::mutex mutex_;
  mutable std::map<size_t, std::deque<Shape>> shapes_;
};

// The built-in description for an architecture as LLVM names it, or the one in `file` if that is
// not empty, which is checked whole.
Result<std::unique_ptr<Description>> load_target(std::string_view architecture,
                                                 const fs::path& file = {});

// A user's file, which may include the built-in ones by their paths from targets/.
Result<std::unique_ptr<Description>> load_file(std::string_view architecture, const fs::path& file);

// Reads a file that is built in, by its path from the root of the source.
Result<std::string> read_built_in(const fs::path& path);

// One that is beside the built-in description.
Result<std::string> built_in_file(std::string_view architecture, const std::string& name);

}  // namespace hone::machine
