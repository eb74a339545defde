#include "simulate/simulate.h"

#include "machine/interpreter.h"
#include "simulate/library.h"
#include "support/interrupt.h"
#include "support/progress.h"

namespace hone::simulate {
namespace {

using machine::Cell;
using term::ones;

constexpr uint64_t kOutputPort = -8;
// What a program may keep above where its stack pointer starts.
constexpr uint64_t kAboveStack = 1 << 20;
constexpr uint64_t kOperationsBetweenLooks = 1 << 16;

class Simulator {
 public:
  Simulator(const machine::Description& description, const Program& program, World& world)
      : convention_(description.convention),
        program_(program),
        world_(world),
        cells_(description.cell_widths.size()),
        ready_(cells_.size()),
        place_(program.main.value_or(0)) {
    cells_[convention_.stack.cell] = kMemoryBytes - kAboveStack;
  }

  Result<Outcome> run(uint64_t most_operations) {
    std::vector<uint64_t> values;
    while (place_ < program_.code.size() && !world_.exit_status) {
      if (++made_.operations % kOperationsBetweenLooks == 0 && interrupted()) return interruption();
      if (made_.operations > most_operations)
        throw Fault(formatted("it is still running after {} operations", grouped(most_operations)));
      const machine::Instruction& instruction = program_.code[place_];
      latency_ = instruction.shape->forms[0]->cycles;
      target_.reset();
      execute(instruction, *this, values);
      made_.cycles = std::max(made_.cycles, now_++ + latency_);
      place_ = target_ ? follow(*target_, instruction) : place_ + 1;
    }
    const uint64_t result = cells_[convention_.results[0].cell];
    made_.result = program_.main ? world_.exit_status.value_or(static_cast<int>(result))
                                 : static_cast<int64_t>(result);
    return made_;
  }

  uint32_t line() const { return program_.lines[place_]; }

  uint64_t read(Cell cell) {
    now_ = std::max(now_, ready_[cell]);
    return cells_[cell];
  }

  void write(Cell cell, unsigned low, uint64_t value, unsigned width) {
    cells_[cell] = (cells_[cell] & ~(ones(width) << low)) | (value << low);
    ready_[cell] = now_ + latency_;
  }

  uint64_t load(uint64_t address, unsigned offset, unsigned width) {
    uint64_t value = 0;
    std::memcpy(&value, world_.bytes(address + offset, width / 8).data(), width / 8);
    return value;
  }

  void store(uint64_t address, unsigned offset, uint64_t value, unsigned width) {
    if (address == kOutputPort) {
      world_.print(formatted("{}\n", term::as_signed(value, width)));
    } else {
      std::memcpy(world_.bytes(address + offset, width / 8).data(), &value, width / 8);
    }
  }

  static uint64_t integer(machine::Operand operand, unsigned width) {
    return machine::integer_value(operand, width, {});
  }
  static uint64_t compute(const term::Node& node, unsigned from, std::span<const uint64_t> values) {
    return term::evaluate(node, from, values);
  }
  static uint64_t undefined(unsigned /*width*/) { return 0; }
  static void access(uint64_t /*address*/, unsigned /*bytes*/, bool /*is_store*/) {}
  uint64_t next() const { return kCodeStart + (kInstructionBytes * (place_ + 1)); }

  static void trap(uint64_t holds) {
    if (holds != 0) throw Fault("the operation traps");
  }

  void transfer(uint64_t holds, uint64_t target) {
    if (holds != 0) target_ = target;
  }

 private:
  // Returns the place of the next instruction.
  size_t follow(uint64_t target, const machine::Instruction& instruction) {
    const uint64_t stack = cells_[convention_.stack.cell];
    if (instruction.shape->effects().transfer == machine::Transfer::Call && program_.main &&
        stack < world_.heap_end + kAboveStack)
      throw Fault("the stack is full");
    if (target == 0) return program_.code.size();
    const uint64_t index = (target - kCodeStart) / kInstructionBytes;
    if (target % kInstructionBytes != 0 || index > program_.code.size() + program_.library.size())
      throw Fault(formatted("there is no code at {:#x}", target));
    if (index <= program_.code.size()) return index;
    Call call = {{}, stack};
    for (size_t at = 0; at < call.arguments.size(); ++at)
      call.arguments[at] = read(convention_.arguments[at].cell);
    cells_[convention_.results[0].cell] =
        call_library(program_.library[index - program_.code.size() - 1], world_, call);
    const uint64_t back = cells_[convention_.link.cell];
    return back == 0 ? program_.code.size()
                     : std::min((back - kCodeStart) / kInstructionBytes, program_.code.size());
  }

  const machine::Convention& convention_;
  const Program& program_;
  World& world_;
  std::vector<uint64_t> cells_;
  std::vector<uint64_t> ready_;  // By cell: the cycle from which it can be read.
  uint64_t now_ = 0;
  uint64_t latency_ = 0;
  std::optional<uint64_t> target_;
  Outcome made_;
  size_t place_;
};

}  // namespace

Result<Outcome> run(const machine::Description& description, const Program& program,
                    const std::function<void(std::string_view)>& print, uint64_t most_operations) {
  const machine::Convention& convention = description.convention;
  if (convention.link.view == nullptr || convention.results.empty() ||
      convention.arguments.size() < 3)
    return bad_input("a description for the simulator sets link, results and three arguments");
  World world(program, print);
  Simulator simulator(description, program, world);
  try {
    return simulator.run(most_operations);
  } catch (const Fault& fault) {
    return failure("{}:{}: {}", program.file, simulator.line(), fault.what());
  } catch (const machine::Mistake& mistake) {
    return bad_input("{}", mistake.what());
  }
}

}  // namespace hone::simulate
