#include "superopt/runner.h"

namespace hone::superopt {
namespace {

// It leads from code that keeps its values in the frame to code that keeps them in registers.
constexpr float kFramePenalty = 0.3F;

}  // namespace

Runner::Runner(const Suite& suite, const Tests& tests, Goal goal, Workspace& workspace)
    : suite(suite),
      tests(tests),
      goal(goal),
      workspace(workspace),
      writable_(suite.subject.writable | kMemory) {
  for (const Output& output : suite.layout.outputs) outputs |= cell_bit(output.cell);
  for (const Span& span : suite.layout.spans) private_ |= span.is_private ? span.cells() : 0;
}

bool Runner::admit_access(Code& code) const {
  const Opcode& opcode = *code.opcode;
  if (!suite.layout.allows(code.place, opcode.access_bytes, opcode.stores)) return false;
  const Cells memory = memory_of(code);
  if (opcode.stores) code.writes |= memory | overlaps_of(code);
  if ((memory & private_) != 0 && goal != Goal::Size) code.share += kFramePenalty;
  return true;
}

Cells Runner::overlaps_of(const Code& code) const {
  return (memory_of(code) & tests.overlapping) == 0
             ? 0
             : tests.overlapping & ~suite.layout.span_at(code.place).cells();
}

std::optional<Cells> Runner::settle(Program& program, Cells live) const {
  for (size_t at = program.size(); at-- > 0;) {
    Code& code = program[at];
    if (!admit(code)) return {};
    if ((code.writes & live) == 0) {
      program.erase(program.begin() + static_cast<ptrdiff_t>(at));
      continue;
    }
    if (!bind(code, code.writes & live)) return {};
    live = (live & ~code.writes) | code.reads;
  }
  return live;
}

bool Runner::run(const Program& program, Rows& rows, Row*& next, const Row* end) {
  std::array<const Code*, kMaxLength> codes;
  std::ranges::transform(program, codes.begin(), [](const Code& code) { return &code; });
  return engine().run({codes.data(), program.size()}, rows, rows, next, end);
}

std::optional<size_t> Runner::first_difference(const Rows& rows, const Block& block) const {
  for (size_t index = 0; const auto [cell, mask] : suite.layout.outputs) {
    const Row& wanted = block.wanted(index++);
    for (size_t lane = 0; lane < term::kLanes; ++lane) {
      if ((((*rows[cell])[lane] ^ wanted[lane]) & mask) != 0) return lane;
    }
  }
  return {};
}

std::optional<size_t> Runner::failure(const Program& program, const Block& block) const {
  Rows rows = block.start();
  Row* next = workspace.scratch.get();
  if (run(program, rows, next, next + Workspace::kRowsInArena))
    return first_difference(rows, block);
  const Row& faults = *rows[kFaults];
  return (std::ranges::find_if(faults, std::identity()) - faults.begin()) % term::kLanes;
}

bool Runner::passes(Program program) const {
  return settle(program, outputs) && std::ranges::none_of(tests.blocks, [&](const auto& block) {
           return failure(program, *block).has_value();
         });
}

float Runner::estimate(Codes codes) const {
  Schedule schedule;
  float sum = 0;
  for (const Code* code : codes) {
    schedule.add(code->reads, code->writes, code->opcode->cost);
    sum += code->share;
  }
  return sum + Price(0, 0, schedule.cycles()).rank(goal);
}

// Integers of one length are taken to be encoded alike.
int Runner::bytes_of(const Code& code) const {
  const Opcode& opcode = *code.opcode;
  Hash key = opcode.index;
  for (size_t at = 0; at < opcode.count; ++at) {
    const Slot& slot = opcode.slots[at];
    const int64_t value =
        slot.registers != 0 ? 0 : term::as_signed(code.values[at], slot.type->width);
    const uint64_t length =
        (std::bit_width(static_cast<uint64_t>(value < 0 ? ~value : value)) + 8) / 8;
    key = (key * 251) + (value >= -1 && value <= 1 ? code.values[at] & 0x7f : 0x80 + length);
  }
  const auto [known, is_new] = workspace.bytes.try_emplace(key);
  if (is_new) {
    const auto cost = suite.subject.repertoire->assembler.cost(suite.layout.instruction(code));
    known->second = cost ? static_cast<int>(cost->bytes) : -1;
  }
  return known->second;
}

float Runner::rank(Codes codes) const {
  float sum = estimate(codes);
  for (const Code* code : codes) {
    const int bytes = bytes_of(*code);
    if (bytes < 0) return INFINITY;
    sum += Price(0, bytes).rank(goal) - Price(0, usual_bytes(*code)).rank(goal);
  }
  return sum;
}

}  // namespace hone::superopt
