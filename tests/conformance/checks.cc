#include "checks.h"

#include <algorithm>
#include <numeric>

#include "machine/emulator.h"
#include "term/builder.h"

namespace hone::conformance {
namespace {

using machine::Cell;
using machine::Outcome;
using machine::State;
using term::Term;

std::string cell_name(const machine::Description& description, Cell cell) {
  for (const auto& [name, where] : description.registers) {
    const machine::View& view = *where.view;
    if (view.width == view.stride * description.cell_widths[where.cell] &&
        static_cast<Cell>(cell - where.cell) < view.stride)
      return view.stride == 1 ? name : formatted("{}.{}", name, cell - where.cell);
  }
  return "a feature";
}

std::string complain(const Sample& sample, const State& state, std::string_view what) {
  const machine::Instruction& instruction = sample.instruction;
  std::string text = formatted("{}: {}\n    given", print(instruction, names()), what);
  for (const machine::Input& input : instruction.shape->effects().inputs) {
    const Cell cell = input.source == machine::Source::Cell ? instruction.cell(input.place) : 0;
    if (cell != 0)
      text += formatted(" {}={:#x}", cell_name(*instruction.shape->description, cell),
                        state.cells[cell]);
  }
  State after = state;
  for (const machine::Touch& touch : interpret(instruction, {kAddresses}, after).touched)
    text += formatted(" [{:#x}]={:#x}", touch.address,
                      state.memory.load(touch.address, std::min(8U, touch.bytes)));
  return text;
}

// As in a record: how it ended, the window, the cells.
std::vector<uint64_t> flattened(const Outcome& outcome, const machine::Memory& memory,
                                std::span<const uint64_t> cells) {
  if (outcome.traps) return {HONE_TRAPPED};
  std::vector<uint64_t> words = {outcome.target ? 1U : 0U};
  words.reserve(1 + HONE_WINDOW_WORDS + cells.size());
  for (uint64_t word = 0; word < HONE_WINDOW_WORDS; ++word)
    words.push_back(memory.load(HONE_WINDOW + (8 * word), 8));
  words.insert(words.end(), cells.begin(), cells.end());
  return words;
}

std::vector<uint64_t> interpreted(const machine::Instruction& instruction, State state,
                                  uint64_t next, uint64_t undefined) {
  const Outcome outcome =
      interpret(instruction, {kAddresses, next, [=] { return undefined; }}, state);
  return flattened(outcome, state.memory, state.cells);
}

// Bits on which the two that are described differ are free.
Complaint compare(const Sample& sample, const State& state, std::span<const uint64_t> described,
                  std::span<const uint64_t> or_else, const uint64_t* found, std::string_view by) {
  for (size_t at = 0; at < described.size(); ++at) {
    const uint64_t free = at < or_else.size() ? described[at] ^ or_else[at] : 0;
    if (((described[at] ^ found[at]) & ~free) == 0) continue;
    std::string what =
        at == 0 ? "the end (1 jumps, 2 traps)" : formatted("word {} of memory", at - 1);
    if (at > HONE_WINDOW_WORDS)
      what = cell_name(*sample.instruction.shape->description, at - 1 - HONE_WINDOW_WORDS);
    return complain(sample, state,
                    formatted("{} is {:#x}, but {:#x} {}", what, described[at], found[at], by));
  }
  return {};
}

// Builds terms as the prover does, with a variable for each cell and each word loaded.
struct Symbolic {
  const machine::Description& description;
  term::Builder terms = {};
  std::map<Term, Cell> inputs = {};
  std::map<Cell, Term> cells = {};
  std::map<Term, std::pair<Term, unsigned>> loads = {};  // The address, and the offset from it.
  std::vector<Term> ends = {};  // Whether it traps, each address, whether it jumps and where.
  std::vector<std::tuple<size_t, unsigned, Term>> stores = {};

  Term read(Cell cell) {
    if (!cells.contains(cell))
      inputs[cells[cell] = terms.variable(description.cell_widths[cell])] = cell;
    return cells[cell];
  }
  Term integer(machine::Operand operand, unsigned width) {
    return terms.constant(width, integer_value(operand, width, kAddresses));
  }
  Term undefined(unsigned width) { return terms.constant(width, 0); }
  Term next() { return terms.constant(term::kMaxWidth, 0); }
  void trap(Term holds) { ends.push_back(holds); }
  void access(Term address, unsigned /*bytes*/, bool /*is_store*/) { ends.push_back(address); }
  void transfer(Term holds, Term target) { ends.insert(ends.end(), {holds, target}); }
  void write(Cell cell, unsigned low, Term value, unsigned /*width*/) {
    cells[cell] = terms.insert(read(cell), low, value);
  }
  void store(Term /*address*/, unsigned offset, Term value, unsigned /*width*/) {
    stores.emplace_back(ends.size() - 1, offset, value);
  }

  Term compute(term::Node node, unsigned /*from*/, std::span<const Term> values) {
    for (size_t at = 0; at < node.count; ++at) node.slots[at] = values[node.slots[at]];
    return terms.make(node);
  }

  Term load(Term address, unsigned offset, unsigned width) {
    return loads.emplace(terms.variable(width), std::pair(address, offset)).first->first;
  }

  // By node, for the variables.
  std::vector<uint64_t> values_in(const term::Problem& problem, const State& state,
                                  const Outcome& outcome) {
    std::vector<uint64_t> values;
    for (const Term term : problem.origins) {
      values.push_back(inputs.contains(term) ? state.cells[inputs[term]] : 0);
      if (!loads.contains(term)) continue;
      const auto [address, offset] = loads[term];
      const size_t access = std::find(ends.begin() + 1, ends.end(), address) - ends.begin() - 1;
      values.back() =
          state.memory.load(outcome.touched[access].address + offset, terms.width(term) / 8);
    }
    return values;
  }
};

Complaint solver_against_emulator(const Sample& sample, const machine::Emulator& emulator,
                                  std::span<const std::vector<uint64_t>> emulated,
                                  smt::Circuits& circuits) {
  Symbolic symbolic = {*sample.instruction.shape->description};
  std::vector<Term> asked;
  execute(sample.instruction, symbolic, asked);
  asked = symbolic.ends;
  for (const auto& [end, offset, value] : symbolic.stores) asked.push_back(value);
  for (const auto& [cell, value] : symbolic.cells) asked.push_back(value);
  const term::Problem problem =
      pose(symbolic.terms.pool(), asked, {}, symbolic.terms.pool().size());
  std::vector<std::vector<uint64_t>> inputs(emulated.size());
  for (size_t lane = 0; lane < emulated.size(); ++lane)
    inputs[lane] = symbolic.values_in(problem, sample.states[lane], emulator.outcome(lane));
  const auto results = circuits.evaluate(problem, inputs);
  for (size_t lane = 0; lane < emulated.size(); ++lane) {
    State state = sample.states[lane];
    auto result = results[lane].begin();
    Outcome outcome = {.traps = *result++ != 0, .touched = emulator.outcome(lane).touched};
    for (machine::Touch& touch : outcome.touched) touch.address = *result++;
    if (symbolic.ends.size() > 1 + outcome.touched.size()) {
      if (result[0] != 0) outcome.target = result[1];
      result += 2;
    }
    for (const auto& [end, offset, value] : symbolic.stores)
      state.memory.store(results[lane][end] + offset, symbolic.terms.width(value) / 8, *result++);
    for (const auto& [cell, value] : symbolic.cells) state.cells[cell] = *result++;
    if (outcome != emulator.outcome(lane))
      return complain(sample, sample.states[lane], "the solver finds another end or address");
    if (auto complaint =
            compare(sample, sample.states[lane], emulated[lane], {},
                    flattened(outcome, state.memory, state.cells).data(), "in the solver"))
      return complaint;
  }
  return {};
}

}  // namespace

Complaint interpreter_against_cpu(const Sample& sample, uint64_t address, const uint64_t* records) {
  const auto& inputs = sample.instruction.shape->effects().inputs;
  const bool is_exact =
      std::ranges::count(inputs, machine::Source::Undefined, &machine::Input::source) == 0;
  for (const State& state : sample.states) {
    const auto with = [&](uint64_t undefined) {
      return interpreted(sample.instruction, state, address + sample.bytes, undefined);
    };
    if (auto complaint =
            compare(sample, state, with(0), is_exact ? std::vector<uint64_t>() : with(~uint64_t{0}),
                    records + HONE_END_WORD, "on the CPU"))
      return complaint;
    records += HONE_HEAD_WORDS + HONE_WINDOW_WORDS + state.cells.size();
  }
  return {};
}

Complaint emulator_against_others(const Sample& sample, size_t solver_states,
                                  smt::Circuits& circuits) {
  std::vector<Cell> all(sample.states[0].cells.size());
  std::ranges::iota(all, 0);
  machine::Emulator emulator(*sample.instruction.shape->description, {&sample.instruction, 1},
                             {kAddresses}, all);
  for (size_t lane = 0; lane < term::kLanes; ++lane) {
    for (const Cell cell : all) emulator.before(cell)[lane] = sample.states[lane].cells[cell];
    emulator.memory(lane) = sample.states[lane].memory;
  }
  emulator.run();
  std::vector<std::vector<uint64_t>> emulated;
  for (size_t lane = 0; lane < term::kLanes; ++lane) {
    State state = sample.states[lane];
    const Outcome outcome = interpret(sample.instruction, {kAddresses}, state);
    if (outcome != emulator.outcome(lane))
      return complain(sample, sample.states[lane], "the emulator finds another end or address");
    const std::vector<uint64_t> expected = flattened(outcome, state.memory, state.cells);
    for (const Cell cell : all) state.cells[cell] = emulator.after(cell)[lane];
    emulated.push_back(flattened(outcome, emulator.memory(lane), state.cells));
    if (auto complaint = compare(sample, sample.states[lane], expected, {}, emulated.back().data(),
                                 "in the emulator"))
      return complaint;
  }
  if (solver_states == 0) return {};
  return solver_against_emulator(sample, emulator, std::span(emulated).first(solver_states),
                                 circuits);
}

Complaint reading_back(Sample& sample, const assembly::Assembler& assembler) {
  const auto listing = assembler.read(*sample.instruction.shape->description,
                                      print(sample.instruction, names()) + "\n", "text");
  if (!listing) return listing.error().message;
  const machine::Line& line = listing->lines[0];
  if (!line.instruction)
    return complain(sample, sample.states[0], "LLVM prints it as " + line.text);
  machine::Instruction read = *line.instruction;
  for (machine::Operand& operand : read.operands) {
    if (operand.symbol != machine::kNoSymbol)
      operand.symbol = listing->symbols[operand.symbol].name == names()[0] ? 0 : 1;
  }
  if (read.shape == sample.instruction.shape &&
      std::ranges::is_permutation(read.operands, sample.instruction.operands)) {
    sample.instruction = read;
    return {};
  }
  for (const State& state : sample.states) {
    if (auto complaint = compare(sample, state, interpreted(sample.instruction, state, 0, 0), {},
                                 interpreted(read, state, 0, 0).data(), "in " + line.text))
      return complaint;
  }
  return {};
}

}  // namespace hone::conformance
