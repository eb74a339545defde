// The few functions of C's library that the simulator does itself.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>

#include "simulate/program.h"

namespace hone::simulate {

// Ends a run that has gone wrong.
struct Fault : std::runtime_error {
  using std::runtime_error::runtime_error;
};

class World {
 public:
  World(const Program& program, std::function<void(std::string_view)> print);

  // Throws a Fault if they are beyond memory.
  std::span<char> bytes(uint64_t address, uint64_t count);
  std::string_view text_at(uint64_t address);

  std::function<void(std::string_view)> print;
  uint64_t heap_end;
  std::map<uint64_t, uint64_t> blocks;      // The sizes of those in use, by address.
  std::multimap<uint64_t, uint64_t> freed;  // The addresses of the others, by size.
  std::optional<int> exit_status;

 private:
  std::unique_ptr<char, void (*)(void*)> memory_;
};

struct Call {
  std::array<uint64_t, 3> arguments;
  uint64_t stack;  // The variadic arguments are there.
};

bool is_in_library(std::string_view name);
uint64_t call_library(std::string_view name, World& world, const Call& call);

}  // namespace hone::simulate
