#include "superopt/region.h"

namespace hone::superopt {
namespace {

constexpr size_t kTestBlocks = 2;

// Its symbols are only numbers.
machine::Listing plain_listing(const Instructions& code, size_t symbols) {
  machine::Listing listing;
  for (const machine::Instruction& instruction : code)
    listing.lines.push_back({.text = "", .where = "", .instruction = instruction});
  listing.lines.push_back({.text = "", .where = "", .is_end = true});
  listing.symbols.resize(symbols);
  return listing;
}

size_t symbols_in(const Instructions& code) {
  size_t count = 0;
  for (const machine::Instruction& instruction : code) {
    for (const machine::Operand& operand : instruction.operands)
      count = std::max<size_t>(count, operand.symbol + 1U);
  }
  return count;
}

machine::Bits only(machine::Bits bits, Cells cells) {
  for (size_t cell = 0; cell < bits.size(); ++cell)
    bits[cell] &= has(cells, cell) ? ~uint64_t{0} : 0;
  return bits;
}

}  // namespace

std::optional<Proved> improve_region(const Repertoire& repertoire, const Instructions& code,
                                     const machine::Bits& live, Cells writable,
                                     const Limits& limits, std::span<Workspace> workspaces,
                                     Tally& tally) {
  const Cells written = written_by(code);
  for (size_t cell = 0; cell < live.size(); ++cell) {
    if (live[cell] != 0 && !has(written, cell)) writable &= ~cell_bit(cell);
  }
  const machine::Bits outputs = only(live, written);
  machine::Bits inputs = outputs;
  for (size_t at = code.size(); at-- > 0;) step_back(code[at], inputs);
  const machine::Listing listing = plain_listing(code, symbols_in(code));
  const machine::Interface interface = {ports_of(repertoire.description, inputs),
                                        ports_of(repertoire.description, outputs)};
  const auto suite = Suite::create({&repertoire, &listing, 0, interface, writable | written, true},
                                   kTestBlocks * (1 + (code.size() / 4)), 0, limits.seed);
  const auto start = suite ? (*suite)->trace(listing, 0) : std::nullopt;
  const auto price = price_of(repertoire.assembler, code);
  if (!start || !price) return {};
  std::vector<Proved> found = search(**suite, {}, {*start}, *price, limits, workspaces, tally);
  return found.empty() ? std::nullopt : std::optional(std::move(found.back()));
}

bool replaces(const Repertoire& repertoire, const Instructions& code,
              const Instructions& replacement, const machine::Bits& live, Workspace& workspace,
              double seconds) {
  const size_t symbols = std::max(symbols_in(code), symbols_in(replacement));
  const std::array listings = {plain_listing(code, symbols), plain_listing(replacement, symbols)};
  const auto outputs =
      ports_of(repertoire.description, only(live, written_by(code) | written_by(replacement)));
  const prove::Task task = {&repertoire.description,
                            {{{listings.data(), 0}, {&listings[1], 0}}},
                            {{}, outputs},
                            {},
                            true};
  const auto finding = prove::compare(task, workspace.circuits, {later(Clock::now(), seconds)});
  return finding && !*finding;
}

}  // namespace hone::superopt
