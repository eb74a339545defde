#include "prove/start.h"

#include <algorithm>
#include <bit>
#include <regex>

namespace hone::prove {
namespace {

using machine::kNoSymbol;
using machine::Symbol;
using term::kMaxWidth;
using term::Op;

constexpr uint64_t kUsualStack = 0x7fff'0000'0000;
constexpr uint64_t kMaxAlignment = 4096;
constexpr int kMaxNesting = 4;
constexpr size_t kMaxObjectsApart = 32;

// A function's static variable is `f.count` to clang and `count.0` to gcc.
std::string plain_name(const machine::Listing& listing, const Symbol& symbol) {
  const auto stripped = [](const Symbol& each) {
    static const std::regex decorated(R"(([^.]+)\.\d+|[^.]+\.([^.]+))");
    std::smatch parts;
    if (each.is_global || !each.is_defined || each.line ||
        !std::regex_match(each.name, parts, decorated))
      return each.name;
    return "." + parts.str(1) + parts.str(2);
  };
  const std::string name = stripped(symbol);
  const bool is_alone =
      name == symbol.name || std::ranges::count(listing.symbols, name, stripped) == 1;
  return is_alone ? name : symbol.name;
}

const Symbol* find_named(const machine::Listing& listing, const std::string& name) {
  const auto found = std::ranges::find(listing.symbols, name, &Symbol::name);
  return found == listing.symbols.end() ? nullptr : &*found;
}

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
  cells[convention.stack.cell] = stack;
}

Term Start::aligned(uint64_t alignment, std::optional<uint64_t> usual_value) {
  const unsigned zeros = std::countr_zero(std::min(alignment, kMaxAlignment));
  const Term rest = terms.variable(kMaxWidth - zeros);
  if (usual_value) usual[rest] = *usual_value >> zeros;
  return zeros == 0 ? rest : terms.concat(terms.constant(zeros, 0), rest);
}

void Start::add_input(const machine::Port& port) {
  const Term value = port.alignment > 1 ? aligned(port.alignment, {}) : terms.variable(port.width);
  const Term extended = terms.extend(port.is_signed ? Op::SExt : Op::ZExt, value,
                                     std::max(port.width, port.extended_to));
  const auto offset = static_cast<int64_t>(port.offset);
  if (!port.cell) slot(offset);
  Term& home = port.cell ? cells[*port.cell] : slots[offset];
  home = terms.insert(home, port.low, extended);
  inputs.push_back(port.cell == convention.stack.cell ? terms.extract(stack, port.low, port.width)
                                                      : value);
  if (port.is_restrict && restricted_.size() < kMaxWidth - 2)
    restricted_.emplace(value, (2 * kFromConstant) << restricted_.size());
}

Term Start::slot(int64_t offset) {
  if (!slots.contains(offset)) slots[offset] = terms.variable(kMaxWidth);
  return slots[offset];
}

// Constants without a global name are the same if they hold the same.
std::string Start::key_of(size_t version, uint32_t index, int depth) {
  const machine::Listing& listing = *task.versions[version].listing;
  const Symbol& symbol = listing.symbols[index];
  const bool is_label = symbol.line && !symbol.is_function && !symbol.is_global;
  if (is_label || (symbol.constant && depth > kMaxNesting))
    return fmt::format("own {} {}", version, index);
  if (!symbol.constant) return "named " + plain_name(listing, symbol);
  std::string key = fmt::format("constant {} {} {}", symbol.is_global ? symbol.name : "",
                                symbol.size, *symbol.constant);
  for (const machine::Patch& patch : symbol.patches) {
    const auto part = [&](uint32_t other) {
      return other == kNoSymbol || other == index ? 0 : address_of(version, other, depth + 1);
    };
    key += fmt::format(" {} {} {} {} {} {} {}", patch.offset, patch.bytes, patch.value.value,
                       part(patch.value.symbol), part(patch.minus), patch.value.symbol == index,
                       patch.minus == index);
  }
  return key;
}

Term Start::address_of(size_t version, uint32_t index, int depth) {
  if (addresses[version].contains(index)) return addresses[version][index];
  const machine::Listing& others = *task.versions[1 - version].listing;
  const Symbol& symbol = task.versions[version].listing->symbols[index];
  const Symbol* namesake = symbol.name.starts_with('.') ? nullptr : find_named(others, symbol.name);
  // A replacement may name the original's constant, and leave defining it to that file.
  if (version == 1 && !symbol.is_defined && namesake != nullptr && namesake->constant)
    return addresses[1][index] = address_of(0, namesake - others.symbols.data());
  std::string key = key_of(version, index, depth);
  if (addresses[version].contains(index)) return addresses[version][index];
  while (by_key_.contains(key) && objects[by_key_[key]].symbols[version] != nullptr) key += '\'';
  const auto shared = by_key_.find(key);
  if (shared != by_key_.end() &&
      (!symbol.constant || symbol.alignment == objects[shared->second].alignment)) {
    objects[shared->second].symbols[version] = &symbol;
    return addresses[version][index] = shared->second;
  }
  Object object = {{}, symbol.size, symbol.alignment};
  object.symbols[version] = &symbol;
  if (namesake != nullptr && !symbol.constant && !namesake->constant) {
    object.size = std::max(object.size, namesake->size);
    object.alignment = std::max(object.alignment, namesake->alignment);
  }
  const Term address = aligned(object.alignment, next_address_);
  next_address_ += (object.size + (2 * kMaxAlignment)) & -kMaxAlignment;
  if (shared != by_key_.end()) twins.push_back(terms.equal(address, shared->second));
  by_key_.emplace(key, address);
  objects.emplace(address, object);
  return addresses[version][index] = address;
}

Term Start::integer(size_t version, machine::Operand operand, unsigned width) {
  if (operand.symbol == kNoSymbol) return terms.constant(width, operand.value);
  const Term sum = terms.with_constant(Op::Add, address_of(version, operand.symbol), operand.value);
  if (width == kMaxWidth) return sum;
  // The linker refuses an address that does not fit.
  const Term narrow = terms.extract(sum, 0, width);
  given.push_back(terms.with_constant(Op::Below, sum, uint64_t{1} << width));
  terms.equate(terms.extend(Op::ZExt, narrow, kMaxWidth), sum);
  return narrow;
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
