#include "prove/confirm.h"

#include <algorithm>
#include <bit>
#include <set>

#include "machine/interpreter.h"
#include "support/progress.h"

namespace hone::prove {
namespace {

using machine::Touch;
using term::kMaxWidth;
using term::Op;

struct Run {
  machine::State state;
  std::string fault = {};
  std::vector<std::pair<Touch, size_t>> touched = {};  // In the heap, and by which line.

  bool reaches(uint64_t address, bool as_store) const {
    return std::ranges::any_of(touched, [&](const auto& each) {
      return address - each.first.address < each.first.bytes && (each.first.is_store || !as_store);
    });
  }
};

class Confirmer {
 public:
  Confirmer(Start& start, const std::array<const Execution*, 2>& executions,
            decide::Assignment assignment)
      : start_(start),
        task_(start.task),
        executions_(executions),
        assignment_(std::move(assignment)) {
    for (const auto& [address, byte] : assignment_.bytes) initial_.memory.store(address, 1, byte);
    for (const Term cell : start.cells) initial_.cells.push_back(value(cell));
    for (const auto& [offset, slot] : start.slots)
      initial_.memory.store(stack_ + offset, 8, value(slot));
    for (size_t version = 0; version < 2; ++version) {
      symbols_[version].resize(task_.versions[version].listing->symbols.size());
      for (const auto& [symbol, address] : start.addresses[version])
        symbols_[version][symbol] = value(address);
    }
    for (const auto& [address, object] : start.objects)
      placed_.emplace_back(value(address), &object);
  }

  std::optional<Counterexample> counterexample(Term claim) {
    const std::array<Run, 2> runs = {run(0), run(1)};
    if (!runs[0].fault.empty()) return {};
    Counterexample found = {inputs(claim, runs), {}, false, initial_, symbols_[0]};
    if (runs[1].fault.empty()) {
      compare_registers(runs, found.differences);
      compare_memory(runs, found.differences);
    } else {
      found.differences.push_back({"fault", {"none", runs[1].fault}});
      found.breaks_convention = !runs[1].fault.starts_with("traps");
    }
    return found.differences.empty() ? std::nullopt : std::optional(found);
  }

 private:
  uint64_t value(Term term) {
    return assignment_.evaluate(decide::whole(start_.terms, {&term, 1})).back();
  }

  std::pair<uint64_t, const Object*> object_at(uint64_t address) const {
    for (const auto& [first, object] : placed_) {
      if (address - first < std::max<uint64_t>(object->size, object->any().is_defined ? 1 : 256))
        return {address - first, object};
    }
    return {0, nullptr};
  }

  std::string name_at(uint64_t address) const {
    const auto [offset, object] = object_at(address);
    if (object == nullptr) return "";
    return offset == 0 ? object->any().name : formatted("{}+{}", object->any().name, offset);
  }

  std::string place_text(uint64_t address) const {
    const std::string name = name_at(address);
    return formatted("{:#x}{}", address, name.empty() ? "" : " (" + name + ")");
  }

  void add_constants(size_t version, machine::Memory& memory) const {
    for (const auto& [first, object] : placed_) {
      const size_t owner = object->symbols[version] == nullptr ? 1 - version : version;
      const machine::Symbol& symbol = *object->symbols[owner];
      for (size_t at = 0; symbol.constant && at < symbol.size; ++at)
        memory.store(first + at, 1, (*symbol.constant)[at]);
      for (const machine::Patch& patch : symbol.patches) {
        memory.store(first + patch.offset, patch.bytes,
                     integer_value(patch.value, kMaxWidth, symbols_[owner]) -
                         machine::integer_value({0, patch.minus}, kMaxWidth, symbols_[owner]));
      }
    }
  }

  // What is wrong with an access, if anything.
  std::string note(const Touch& touch, size_t line, uint64_t stack, Run& run) const {
    const auto [offset, object] = object_at(touch.address);
    if (const auto distance = static_cast<int64_t>(touch.address - stack_);
        !task_.is_region && distance >= -kMaxFrameBytes && start_.is_own(distance))
      return touch.address < stack - start_.convention.red_zone ? "reaches below the red zone" : "";
    if (object != nullptr && object->any().constant && offset + touch.bytes <= object->size)
      return touch.is_store ? "writes to a constant" : "";
    run.touched.emplace_back(touch, line);
    return "";
  }

  std::optional<size_t> line_at(size_t version, uint64_t address) const {
    for (const auto& [symbol, term] : start_.addresses[version]) {
      const auto& line = task_.versions[version].listing->symbols[symbol].line;
      if (line && symbols_[version][symbol] == address) return line;
    }
    return {};
  }

  void take_signal(size_t version, size_t line, machine::State& state) {
    for (auto [lost, last] = executions_[version]->lost.equal_range(line); lost != last; ++lost) {
      const auto [offset, junk] = lost->second;
      const unsigned bytes = start_.terms.width(junk) / 8;
      if (stack_ + offset + bytes <=
          state.cells[start_.convention.stack.cell] - start_.convention.red_zone)
        state.memory.store(stack_ + offset, bytes, value(junk));
    }
  }

  std::string fault_of(const machine::Outcome& outcome, size_t line, uint64_t stack,
                       Run& run) const {
    std::string fault = outcome.traps ? "traps" : "";
    for (auto touch = outcome.touched.begin(); touch != outcome.touched.end() && fault.empty();)
      fault = note(*touch++, line, stack, run);
    return fault;
  }

  Run at_end(Run run, const machine::Line& line) const {
    if (!task_.is_region) run.fault = "runs past its end at " + line.where;
    return run;
  }

  Run run(size_t version) {
    const std::vector<machine::Line>& lines = task_.versions[version].listing->lines;
    Run run = {initial_};
    add_constants(version, run.state.memory);
    std::optional<size_t> at = task_.versions[version].entry;
    for (size_t steps = 0; at && steps < lines.size(); ++steps) {
      const machine::Line& line = lines[*at];
      if (!line.instruction) return at_end(std::move(run), line);
      auto [next, end] = executions_[version]->undefined.equal_range(*at);
      const auto undefined = [&] { return next == end ? 0 : value((next++)->second); };
      const uint64_t stack = run.state.cells[start_.convention.stack.cell];
      const machine::Outcome outcome =
          interpret(*line.instruction, {symbols_[version], 0, undefined}, run.state);
      take_signal(version, *at, run.state);
      std::string fault = fault_of(outcome, *at, stack, run);
      const bool returns = outcome.target &&
                           line.instruction->shape->effects().transfer == machine::Transfer::Return;
      at = outcome.target ? line_at(version, *outcome.target) : *at + 1;
      if (returns && outcome.target != value(start_.return_address()))
        fault = "returns to another address";
      if (!returns && !at) fault = "jumps to no label";
      if (!fault.empty()) run.fault = formatted("{} at {}: {}", fault, line.where, line.text);
      if (returns || !fault.empty()) return run;
    }
    return {run.state, "does not return"};
  }

  void compare_registers(const std::array<Run, 2>& runs, std::vector<Difference>& found) const {
    const auto compare = [&](const machine::Port& port, bool may_stay) {
      const auto in = [&](const machine::State& state) {
        return value_text(
            {"", (state.cells[port.cell.value_or(0)] >> port.low) & term::ones(port.width),
             port.width, port.is_real});
      };
      if (in(runs[0].state) != in(runs[1].state) &&
          !(may_stay && in(runs[1].state) == in(initial_)))
        found.push_back({port.name, {in(runs[0].state), in(runs[1].state)}});
    };
    for (const machine::Port& port : task_.interface.outputs) compare(port, false);
    for (const machine::Register& saved : start_.convention.saved) {
      if (task_.is_region) break;
      for (const machine::Port& port :
           ports_of(saved, saved.view->width, saved.name() + ", which the caller keeps"))
        compare(port, true);
    }
    compare(ports_of(start_.convention.stack, kMaxWidth, start_.convention.stack.name())[0], false);
  }

  void compare_memory(const std::array<Run, 2>& runs, std::vector<Difference>& found) const {
    std::set<uint64_t> seen;
    for (const auto& [touch, index] : runs[1].touched) {
      const machine::Line& line = task_.versions[1].listing->lines[index];
      for (unsigned byte = 0; byte < touch.bytes; ++byte) {
        if (runs[0].reaches(touch.address + byte, touch.is_store)) continue;
        found.push_back(
            {"access",
             {"none", formatted("{} {} at {}, in {}: {}", touch.is_store ? "writes" : "reads",
                                counted(touch.bytes, "byte"), place_text(touch.address), line.where,
                                line.text)}});
        break;
      }
    }
    for (const auto& [touch, index] : runs[0].touched) {
      for (unsigned done = 0; touch.is_store && done < touch.bytes; done += 8) {
        const unsigned bytes = std::min(8U, touch.bytes - done);
        const auto in = [&](const Run& run) {
          return value_text({"", run.state.memory.load(touch.address + done, bytes), 8 * bytes});
        };
        if (in(runs[0]) != in(runs[1]) && seen.insert(touch.address + done).second)
          found.push_back(
              {"memory at " + place_text(touch.address + done), {in(runs[0]), in(runs[1])}});
      }
    }
  }

  // Junk is listed where the false claim depends on it.
  void add_junk(Term claim, std::vector<Input>& found) {
    const std::vector<Term> used = decide::whole(start_.terms, {&claim, 1}).origins;
    const auto matters = [&](Term whole) {
      return std::ranges::any_of(decide::whole(start_.terms, {&whole, 1}).origins, [&](Term part) {
        return start_.terms[part].op == Op::Variable && std::ranges::binary_search(used, part) &&
               std::ranges::count(start_.inputs, part) == 0 && (part == whole || value(part) != 0);
      });
    };
    for (const auto& [name, where] : task_.description->registers) {
      const machine::View& view = *where.view;
      if (view.width != view.stride * task_.description->cell_widths[where.cell]) continue;
      for (const machine::Port& port : ports_of(where, view.width, name)) {
        const Term cell = start_.cells[port.cell.value_or(0)];
        if (matters(cell)) found.push_back({port.name, value(cell), port.width});
      }
    }
    for (const auto& [offset, slot] : start_.slots) {
      if (matters(slot)) found.push_back({formatted("stack{:+}", offset), value(slot), kMaxWidth});
    }
    for (size_t version = 0; version < 2; ++version) {
      for (const auto& [line, term] : executions_[version]->undefined) {
        const std::string& where = task_.versions[version].listing->lines[line].where;
        if (std::ranges::binary_search(used, term))
          found.push_back({"undefined after " + where, value(term), start_.terms.width(term)});
      }
      for (const auto& [line, lost] : executions_[version]->lost) {
        const auto [offset, junk] = lost;
        const std::string name = formatted("stack{:+}, from a signal after {}", offset,
                                           task_.versions[version].listing->lines[line].where);
        if (std::ranges::binary_search(used, junk))
          found.push_back({name, value(junk), start_.terms.width(junk)});
      }
    }
  }

  std::vector<Input> inputs(Term claim, const std::array<Run, 2>& runs) {
    std::vector<Input> found;
    for (size_t at = 0; at < start_.inputs.size(); ++at) {
      const machine::Port& port = task_.interface.inputs[at];
      found.push_back(
          {port.name, value(start_.inputs[at]), port.width, port.is_real, port.is_signed});
    }
    add_junk(claim, found);
    std::set<uint64_t> seen;
    for (const Run& run : runs) {
      for (const auto& [touch, line] : run.touched) {
        for (unsigned done = 0; done < touch.bytes; done += 8) {
          const uint64_t address = touch.address + done;
          const unsigned bytes = std::min(8U, touch.bytes - done);
          const uint64_t held = initial_.memory.load(address, bytes);
          bool is_new = false;
          for (unsigned byte = 0; byte < bytes; ++byte)
            is_new |= seen.insert(address + byte).second;
          if (is_new && (!touch.is_store || held != 0))
            found.push_back({name_at(address), held, 8 * bytes, false, false, address});
        }
      }
    }
    return found;
  }

  Start& start_;
  const Task& task_;
  std::array<const Execution*, 2> executions_;
  decide::Assignment assignment_;
  uint64_t stack_ = value(start_.stack);
  machine::State initial_;
  std::array<std::vector<uint64_t>, 2> symbols_;
  std::vector<std::pair<uint64_t, const Object*>> placed_;
};

}  // namespace

std::string value_text(const Input& value) {
  const std::string hex = formatted("{:#x}", value.value);
  if (value.is_real && value.width == 32)
    return formatted("{} ({})", hex, std::bit_cast<float>(static_cast<uint32_t>(value.value)));
  if (value.is_real) return formatted("{} ({})", hex, std::bit_cast<double>(value.value));
  const int64_t number =
      term::as_signed(value.value, value.is_signed || value.width >= 32 ? value.width : kMaxWidth);
  return std::abs(number / 10) < 10'000 && (number < 0 || number > 9)
             ? formatted("{} ({})", hex, number)
             : hex;
}

std::optional<Counterexample> confirm(Start& start,
                                      const std::array<const Execution*, 2>& executions,
                                      decide::Assignment assignment, Term claim) {
  for (const auto& [variable, value] : start.usual) assignment.values.try_emplace(variable, value);
  return Confirmer(start, executions, std::move(assignment)).counterexample(claim);
}

}  // namespace hone::prove
