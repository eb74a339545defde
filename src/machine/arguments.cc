#include "machine/arguments.h"

namespace hone::machine {
namespace {

constexpr int64_t kWord = 8;

}  // namespace

int64_t Placer::take_stack(const Argument& argument, int64_t alignment) {
  const int64_t offset = argument.members == 0 ? end_ : (stack_bytes + alignment - 1) & -alignment;
  end_ = offset + argument.bytes;
  stack_bytes = (end_ + kWord - 1) & -kWord;
  return offset;
}

void Placer::place_in_turn(Argument& argument) {
  const auto& registers =
      argument.is_vector ? convention_->vector_arguments : convention_->arguments;
  size_t& next = argument.is_vector ? vectors : integers;
  const bool is_run = convention_->argument_runs != 0 && !argument.is_copied;
  if (argument.members != 0) {
    if (is_run && !argument.is_vector && argument.alignment > kWord) next += next % 2;
    is_on_stack_ = argument.is_copied || next + argument.members > registers.size();
    if (is_run && is_on_stack_) next = registers.size();
  }
  if (is_on_stack_) {
    argument.offset = take_stack(argument, argument.alignment);
  } else {
    argument.cell = registers[next++].cell;
  }
}

void Placer::place_in_area(Argument& argument) {
  const std::vector<Register>& words = convention_->arguments;
  const auto area = static_cast<int64_t>(convention_->argument_area);
  const int64_t offset =
      take_stack(argument, argument.is_in_array || argument.is_copied ? argument.alignment : kWord);
  size_t word = (offset - area) / kWord;
  integers = std::min<size_t>((stack_bytes - area) / kWord, words.size());
  if (argument.is_vector && vectors < convention_->vector_arguments.size())
    argument.cell = convention_->vector_arguments[vectors++].cell;
  if (!argument.is_vector && !argument.is_copied && word < words.size())
    argument.cell = words[word].cell;
  if (argument.cell && !(argument.is_vector && argument.is_variadic)) return;
  argument.offset = offset;
  for (; word < integers; ++word)
    mirrors[words[word].cell] = area + (kWord * static_cast<int64_t>(word));
}

void Placer::place(Argument& argument) {
  const Register& address = convention_->result_address;
  if (argument.is_result_address && address.view != nullptr &&
      !std::ranges::contains(convention_->arguments, address.cell, &Register::cell)) {
    argument.cell = address.cell;
  } else if (convention_->argument_area != 0) {
    place_in_area(argument);
  } else {
    place_in_turn(argument);
  }
}

}  // namespace hone::machine
