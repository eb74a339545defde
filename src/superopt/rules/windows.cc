#include "superopt/rules/windows.h"

namespace hone::superopt {
namespace {

using machine::Bits;
using machine::Instruction;

constexpr size_t kOverlap = 2;
constexpr uint64_t kShortOffset = 40;
constexpr uint64_t kLongOffset = 4000;

bool is_short(uint64_t offset) { return offset + 128 < 256; }

// What it has that another instruction might share: registers, and in the high bits its integers.
Cells ties_of(const Repertoire& repertoire, const Opcode& opcode, const Instruction& instruction) {
  Cells ties = (opcode.fixed_reads | opcode.fixed_writes) & ~repertoire.flags;
  for (size_t at = 0; at < opcode.count; ++at) {
    const uint64_t value = instruction.operands[at].value;
    if (opcode.slots[at].registers != 0) ties |= cell_bit(value);
    if (opcode.slots[at].registers == 0 && opcode.count <= 3 && !opcode.slots[at].is_address)
      ties |= cell_bit(kFirstMemory + (static_cast<uint32_t>(value) % kMaxMemoryCells));
  }
  return ties;
}

// Those in operands that cannot name every register, as of ah.
Cells named_in_part(const Repertoire& repertoire, std::span<const Instruction> code) {
  const machine::View& whole = *repertoire.description.convention.stack.view;
  Cells cells = 0;
  for (const Instruction& instruction : code) {
    for (size_t at = 0; at < instruction.operands.size(); ++at) {
      const auto& view = instruction.shape->operands[at]->view;
      if (view && view->names.size() < whole.names.size())
        cells |= cell_bit(instruction.operands[at].value);
    }
  }
  return cells;
}

class Namer {
 public:
  // The first result register has short encodings, and so stays itself.
  Namer(const Repertoire& repertoire, std::span<const Instruction> code, const Bits& live)
      : repertoire_(repertoire),
        live_(live),
        kept_(pinned_by(code) | named_in_part(repertoire, code) | repertoire.flags |
              cell_bit(repertoire.description.convention.stack.cell) |
              cell_bit(repertoire.description.convention.results[0].cell)),
        free_(repertoire.scalars & ~kept_) {
    made_.live.assign(live.size(), ~uint64_t{0});
    for (size_t cell = 0; cell < live.size(); ++cell) {
      if (has(kept_, cell)) note(cell, cell);
    }
  }

  void add(const Opcode& opcode, Instruction instruction) {
    Hash base = 0;
    for (size_t at = 0; at < opcode.count; ++at) {
      uint64_t& value = instruction.operands[at].value;
      if (opcode.slots[at].registers == 0) continue;
      if (opcode.slots[at].is_address) base = combine(base, value);
      if (!has(kept_, value)) value = name_of(value);
    }
    // Where offsets are short, another one may not fit.
    if (opcode.displacement != kNoOperand &&
        opcode.slots[opcode.displacement].type->may_be_symbol) {
      uint64_t& offset = instruction.operands[opcode.displacement].value;
      const uint64_t usual = is_short(offset) ? kShortOffset : kLongOffset;
      offset += shifts_.try_emplace(base, offset == 0 ? 0 : usual - offset).first->second;
    }
    made_.code.push_back(std::move(instruction));
  }

  // One dead register is offered for the search to use.
  Stretch finish() {
    const bool has_one = live_[repertoire_.description.convention.results[0].cell] == 0;
    for (size_t cell = 0; cell < live_.size() && made_.code.size() > 2 && !has_one; ++cell) {
      if (!has(repertoire_.scalars & ~kept_, cell) || live_[cell] != 0 || names_.contains(cell))
        continue;
      name_of(cell);
      break;
    }
    return std::move(made_);
  }

 private:
  void note(size_t cell, size_t name) {
    const uint64_t all = term::ones(repertoire_.description.cell_widths[cell]);
    made_.live[name] = (live_[cell] & all) == all ? ~uint64_t{0} : live_[cell] & all;
  }

  uint8_t name_of(size_t cell) {
    const auto [known, is_new] = names_.try_emplace(cell, std::countr_zero(free_));
    if (is_new) free_ &= free_ - 1;
    note(cell, known->second);
    return known->second;
  }

  const Repertoire& repertoire_;
  const Bits& live_;
  Cells kept_;
  Cells free_;
  std::map<size_t, uint8_t> names_;
  std::map<Hash, uint64_t> shifts_;
  Stretch made_;
};

bool is_connected(std::span<const Cells> ties, std::span<const Opcode* const> opcodes,
                  Cells flags) {
  Cells reached = ties.back();
  std::vector<bool> is_tied(ties.size());
  is_tied.back() = true;
  for (size_t round = 0; round < 2; ++round) {
    for (size_t at = ties.size() - 1; at-- > 0;) {
      const bool feeds = is_tied[at + 1] &&
                         (opcodes[at]->fixed_writes & opcodes[at + 1]->fixed_reads & flags) != 0;
      if (!feeds && (ties[at] & reached) == 0) continue;
      is_tied[at] = true;
      reached |= ties[at];
    }
  }
  // One that only stands between two others does no harm.
  return is_tied[0] && std::ranges::count(is_tied, false) <= 1;
}

}  // namespace

void add_windows(const Repertoire& repertoire, const Stretch& stretch, double weight,
                 size_t longest, Windows& windows) {
  std::vector<const Opcode*> opcodes;
  std::vector<Cells> ties;
  for (const Instruction& instruction : stretch.code) {
    opcodes.push_back(repertoire.find(*instruction.shape));
    if (opcodes.back() == nullptr) return;
    ties.push_back(ties_of(repertoire, *opcodes.back(), instruction));
  }
  Bits live = stretch.live;
  for (size_t end = stretch.code.size(); end > 0; step_back(stretch.code[--end], live)) {
    for (size_t count = 1; count <= std::min(end, longest); ++count) {
      const size_t first = end - count;
      const bool covers = count == std::min(stretch.code.size(), longest) &&
                          (first == 0 || (stretch.code.size() - end) % (longest - kOverlap) == 0);
      if (!covers && !is_connected(std::span(ties).subspan(first, count),
                                   std::span(opcodes).subspan(first, count), repertoire.flags))
        continue;
      Namer namer(repertoire, std::span(stretch.code).subspan(first, count), live);
      for (size_t at = first; at < end; ++at) namer.add(*opcodes[at], stretch.code[at]);
      Stretch named = namer.finish();
      Hash key = hash_text(
          {reinterpret_cast<const char*>(named.live.data()), sizeof(uint64_t) * named.live.size()});
      for (size_t at = 0; at < count; ++at) {
        key = combine(key, opcodes[first + at]->index);
        for (const machine::Operand& operand : named.code[at].operands)
          key = combine(key, operand.value);
      }
      windows.try_emplace(key, std::move(named)).first->second.weight +=
          weight * static_cast<double>(covers ? count : 1);
    }
  }
}

}  // namespace hone::superopt
