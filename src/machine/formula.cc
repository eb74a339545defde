#include "machine/formula.h"

namespace hone::machine {

Formula::Formula(const Description& description, Form operands, const Syntax& formula)
    : form_(std::move(operands)) {
  form_.meaning = {Kind::Keyword,
                   formula.at,
                   "goto",
                   {call_of(formula.at, "sext", {formula, {Kind::Number, formula.at, "64"}})}};
  shape_.forms = {&form_};
  shape_.description = &description;
  for (const auto& [name, type] : form_.operands) shape_.operands.push_back(type);
}

Formula::Formula(const Description& description, unsigned width, const Syntax& formula)
    : Formula(description, {formula.at, {{"it", &it_}}, {}, {}, {}}, formula) {
  it_.width = width;
}

size_t Formula::operand_of(const term::Node& variable) const {
  const Input& input = shape_.effects().inputs[variable.value];
  if (input.source != Source::Integer) reject(form_.at, "a formula can use only constants");
  return input.place.operand;
}

int64_t Formula::operator()(std::span<const int64_t> values) const {
  const Effects& effects = shape_.effects();
  thread_local std::vector<uint64_t> results;
  results.resize(std::max(results.size(), effects.nodes.size()));
  for (size_t at = 0; at < effects.nodes.size(); ++at) {
    const term::Node& node = effects.nodes[at];
    results[at] = node.op == term::Op::Variable
                      ? values[operand_of(node)] & term::ones(node.width)
                      : term::evaluate(node, effects.nodes[node.slots[0]].width, results);
  }
  return static_cast<int64_t>(results[effects.target]);
}

term::Term Formula::operator()(term::Builder& terms, std::span<const term::Term> values) const {
  std::vector<term::Term> results;
  for (term::Node node : shape_.effects().nodes) {
    for (size_t at = 0; at < node.count; ++at) node.slots[at] = results[node.slots[at]];
    if (node.op == term::Op::Variable) {
      results.push_back(terms.extract(values[operand_of(node)], 0, node.width));
    } else {
      results.push_back(node.op == term::Op::Constant ? terms.constant(node.width, node.value)
                                                      : terms.make(node));
    }
  }
  return results[shape_.effects().target];
}

}  // namespace hone::machine
