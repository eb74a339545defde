// A function among the lines of its file: which are its own, what is live between them, and the
// file's text with some of them replaced.
#pragma once

#include "assembly/source.h"
#include "machine/liveness.h"
#include "superopt/price.h"

namespace hone::superopt {

// Lines that run one after the other, with nothing between them.
struct Region {
  size_t first;
  size_t end;
  machine::Bits live_in;
  machine::Bits live_out;
  bool is_in_loop;
};

struct Edit {
  size_t first;
  size_t end;
  Instructions code;
};

class Body {
 public:
  Body(const machine::Description& description, const assembly::Function& function,
       const machine::Interface& interface);

  // The described ones.
  Instructions instructions(std::span<const Edit> edits = {}) const;
  std::vector<std::string> texts() const;

  // With a guess for those that are not described. Nothing if one cannot be encoded.
  std::optional<Price> price(const assembly::Assembler& assembler) const;

  // Those without jumps, calls or changes to the stack pointer, cut to `most` lines.
  std::vector<Region> regions(size_t most) const;

  // Whether all of it can go: it is in one piece, and no other code leads into it.
  bool can_be_replaced() const;

  // The edits are in order.
  std::string edited(std::span<const Edit> edits) const;

  // Without what described the old frame. `kept` lines stay at its start.
  std::string replaced(size_t kept, const Instructions& code) const;

  // The registers that it may change as far as its callers know. Those in the same file may count
  // on it leaving alone what it does not write now.
  Cells writable = 0;

 private:
  std::vector<size_t> successors(size_t line) const;
  std::vector<machine::Bits> liveness() const;
  std::string text_of(const Instructions& code, size_t line) const;
  void find_callers();

  const machine::Description& description_;
  const machine::Listing& listing_;
  const machine::Interface& interface_;
  size_t first_;
  size_t end_;
  std::vector<size_t> reached_;
  bool has_own_convention_ = false;  // Other code enters it in the middle, or reads its flags.
};

}  // namespace hone::superopt
