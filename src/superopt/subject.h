// The code that is to be replaced, and how the tests see it.
#pragma once

#include <bitset>

#include "machine/interface.h"
#include "superopt/repertoire.h"

namespace hone::superopt {

struct Subject {
  const Repertoire* repertoire;
  const machine::Listing* listing;
  size_t entry;
  machine::Interface interface;
  Cells writable;  // The registers that a replacement may change.
  // A region ends where its lines do, and knows nothing of the stack or of its symbols.
  bool is_region = false;
};

// Bytes that lie together in every test. They start at a cell.
struct Span {
  uint8_t first;  // Counted through the cells of memory.
  uint8_t bytes;
  bool is_private;

  Cells cells() const { return cell_range(kFirstMemory + (first / 8), (bytes + 7) / 8); }
};

struct Output {
  uint8_t cell;
  uint64_t mask;
};

struct Layout {
  std::vector<Span> spans;
  std::bitset<8 * kMaxMemoryCells> stored;
  std::vector<Output> outputs;
  std::vector<uint64_t> symbols;  // Their addresses. 0 for those that the subject does not name.
  std::vector<std::pair<const machine::Type*, uint32_t>> mentions;  // How it names them.

  const Span& span_at(size_t place) const;
  bool allows(size_t place, size_t bytes, bool is_store) const;

  // The symbol at or near an address.
  std::optional<uint32_t> symbol_at(uint64_t value) const;
  bool admits(const machine::Type& type, uint64_t value) const;
  machine::Instruction instruction(const Code& code) const;
  Instructions instructions(const Program& program) const;
};

// Gives addresses to the symbols in the code. False if there are too many.
bool place_symbols(const Instructions& code, size_t symbols, Layout& layout);

// The instructions as a listing with the subject's symbols.
machine::Listing listing_of(const Subject& subject, const Instructions& code);

}  // namespace hone::superopt
