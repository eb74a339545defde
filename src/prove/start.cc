#include "prove/start.h"

#include <algorithm>
#include <bit>

#include "machine/formula.h"

namespace hone::prove {
namespace {

using term::kMaxWidth;
using term::Op;

constexpr uint64_t kUsualStack = 0x7fff'0000'0000;
constexpr size_t kMaxObjectsApart = 32;

}  // namespace

Start::Start(const Task& task, StackCase stack_case)
    : task(task),
      convention(task.description->convention),
      stack_case(stack_case),
      frame_end(
          static_cast<int64_t>(convention.return_address_bytes + task.interface.stack_bytes)) {
  for (const unsigned width : task.description->cell_widths) cells.push_back(terms.variable(width));
  for (const std::string& feature : task.features)
    cells[task.description->features.at(feature)] = terms.truth(true);
  stack_base = aligned(stack_case.alignment, kUsualStack);
  stack = terms.with_constant(Op::Add, stack_base,
                              stack_case.residue - convention.return_address_bytes);
  for (const machine::Port& port : task.interface.inputs) add_input(port);
  if (!task.is_region) cells[convention.stack.cell] = stack;
}

Term Start::aligned(uint64_t alignment, std::optional<uint64_t> usual_value) {
  const unsigned zeros = std::countr_zero(std::min(alignment, kMaxAlignment));
  const Term rest = terms.variable(kMaxWidth - zeros);
  if (usual_value) usual[rest] = *usual_value >> zeros;
  return zeros == 0 ? rest : terms.concat(terms.constant(zeros, 0), rest);
}

void Start::add_input(const machine::Port& port) {
  const Term value = port.alignment > 1 ? aligned(port.alignment, {}) : terms.variable(port.width);
  const Term extended = port.is_real && port.extended_to != 0
                            ? (*convention.float_form)(terms, {&value, 1})
                            : terms.extend(port.is_signed ? Op::SExt : Op::ZExt, value,
                                           std::max(port.width, port.extended_to));
  const auto offset = static_cast<int64_t>(port.offset);
  if (!port.cell) slot(offset);
  Term& home = port.cell ? cells[*port.cell] : slots[offset];
  home = terms.insert(home, port.low, extended);
  inputs.push_back(port.cell == convention.stack.cell && !task.is_region
                       ? terms.extract(stack, port.low, port.width)
                       : value);
  if (port.is_restrict && restricted_.size() < kMaxWidth - 2)
    restricted_.emplace(value, (2 * kFromConstant) << restricted_.size());
}

Term Start::slot(int64_t offset) {
  if (!slots.contains(offset)) slots[offset] = terms.variable(kMaxWidth);
  return slots[offset];
}

uint64_t Start::origins(Term term) {
  while (origins_.size() <= term) {
    const Term next = origins_.size();
    uint64_t bits = restrict_bit(next) | (next == stack_base ? kFromStack : 0);
    if (const auto object = objects.find(next);
        object != objects.end() && object->second.any().constant)
      bits |= kFromConstant;
    const term::Node node = terms[next];
    for (const Term operand : node.operands()) bits |= origins_[operand];
    // The pieces of an aligned address are made from its variable.
    if (node.op == Op::Concat && terms[node.slots[1]].op == Op::Variable &&
        terms.is(node.slots[0], 0))
      origins_[node.slots[1]] |= bits;
    origins_.push_back(bits);
  }
  return origins_[term];
}

Term Start::are_apart(Term one, uint64_t one_size, Term other, uint64_t other_size) {
  term::Sum distance = terms.sum(one);
  distance.add(terms.sum(other), -1);
  distance.constant += one_size - 1;
  return terms.negate(
      terms.with_constant(Op::Below, terms.total(distance, kMaxWidth), one_size + other_size - 1));
}

std::vector<Term> Start::layout() {
  if (task.is_region) return {};
  const Term frame = terms.with_constant(Op::Add, stack, -kMaxFrameBytes);
  const auto is_placed = [&](Term address, uint64_t size) {
    const Term above = terms.with_constant(Op::Add, address, -convention.lowest_address);
    return terms.with_constant(Op::Below, above, -(convention.lowest_address + size));
  };
  std::vector<Term> claims = {is_placed(frame, kMaxFrameBytes + frame_end)};
  std::vector<std::pair<Term, uint64_t>> taken = {{frame, kMaxFrameBytes + frame_end}};
  for (const auto& [address, object] : objects) {
    if (object.size == 0 || object.any().constant || taken.size() > kMaxObjectsApart) continue;
    claims.push_back(is_placed(address, object.size));
    for (const auto& [other, size] : taken)
      claims.push_back(are_apart(address, object.size, other, size));
    taken.emplace_back(address, object.size);
  }
  return claims;
}

}  // namespace hone::prove
