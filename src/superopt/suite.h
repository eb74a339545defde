// The tests of one subject, in blocks that the engine runs at once.
#pragma once

#include "prove/prove.h"
#include "superopt/kernel.h"
#include "superopt/samples.h"

namespace hone::superopt {

// A test is a lane. Its rows are followed by what each output should be.
struct Block {
  std::vector<Row> rows;

  Rows start() const;
  const Row& wanted(size_t output) const { return rows[kRows + output]; }
  void copy_lane(size_t lane, const Block& from, size_t its_lane);
};

// Copies share their blocks, which never change.
struct Tests {
  std::vector<std::shared_ptr<const Block>> blocks;
  size_t mixed_blocks = 0;     // They come first.
  size_t simple_blocks = 0;    // In each of these, some inputs are always 0 or always 1.
  size_t counterexamples = 0;  // They come last, lane after lane.
  Cells overlapping = 0;       // Cells of memory that share bytes with another span in some test.
};

using Test = std::vector<uint64_t>;

class Suite {
 public:
  // The error says why the search cannot hold the subject.
  static Result<std::unique_ptr<Suite>> create(Subject subject, size_t mixed_blocks,
                                               size_t simple_blocks, uint64_t seed);

  // The subject's path on one input, or that of another version of it, without the making of a
  // frame. It need not be right on all.
  std::optional<Program> trace(const machine::Listing& listing, size_t entry) const;

  std::optional<Test> test_from(const prove::Counterexample& counterexample) const;
  void add(Tests& to, const Test& counterexample) const;

  const Subject subject;
  Layout layout;
  Tests tests;
  Instructions code;  // All of the subject's.
  std::vector<uint64_t> constants;

 private:
  // A span starts at a distance from what a line accesses, or else from the stack pointer.
  struct Anchor {
    std::optional<size_t> line;
    int64_t distance;
  };

  explicit Suite(Subject subject) : subject(std::move(subject)) {}

  Result<> read_code();
  std::optional<Sample> sample(Random& random, const Draw& draw) const;
  Result<> add_tests(size_t count, size_t simple_blocks, Random& random);
  void add_simple_blocks(size_t count, Random& random);
  void add_simple_block(Random& random);
  std::vector<Sample> overlapping_samples(Random& random) const;
  void add_block(std::span<const Test> made);
  Result<> lay_out(std::span<const Sample> samples);
  bool add_span(Anchor anchor, size_t bytes);
  std::optional<uint64_t> address_of(size_t span, const Sample& sample) const;
  std::optional<Test> test_of(const Sample& sample) const;
  Cells overlaps_in(const Test& test) const;
  bool place(Code& code, const Sample& sample, const Sample::Visit& visit, const Test& test,
             bool is_own) const;

  std::vector<Anchor> anchors_;
  std::map<size_t, size_t> places_;  // By line, for the accesses that every test makes.
  Sample first_;
};

// What the code's address is when each register holds this.
uint64_t address_in(const Code& code, const auto& value_of_cell) {
  const machine::Effects& effects = code.opcode->shape->effects();
  std::array<uint64_t, 64> values;
  if (code.opcode->address.back() >= values.size()) return 0;
  for (const term::Term at : code.opcode->address) {
    const term::Node& node = effects.nodes[at];
    if (node.op == term::Op::Variable) {
      const machine::Input& input = effects.inputs[node.value];
      values[at] = input.source == machine::Source::Cell
                       ? value_of_cell(code.cell(Spot::of(input.place)))
                       : code.values[input.place.operand];
    } else {
      values[at] = term::evaluate(node, effects.nodes[node.slots[0]].width, values);
    }
  }
  return values[code.opcode->address.back()];
}

}  // namespace hone::superopt
