// The reference: one instruction on one state.
#pragma once

#include <functional>

#include "machine/instruction.h"

namespace hone::machine {

// Bytes that were never written are 0.
class Memory {
 public:
  uint64_t load(uint64_t address, unsigned bytes) const;
  void store(uint64_t address, unsigned bytes, uint64_t value);

 private:
  static constexpr uint64_t kPageBytes = 128;

  std::map<uint64_t, std::array<uint8_t, kPageBytes>> pages_;
};

struct State {
  std::vector<uint64_t> cells;
  Memory memory = {};
};

// What an instruction takes from outside the state.
struct Surroundings {
  std::span<const uint64_t> symbols = {};  // Their addresses.
  uint64_t next = 0;
  std::function<uint64_t()> undefined = [] { return 0; };
  // Called before memory is read or written, for those who make up its bytes as they are needed.
  std::function<void(uint64_t address, unsigned bytes)> reach = [](uint64_t, unsigned) {};
};

struct Touch {
  uint64_t address;
  unsigned bytes;
  bool is_store;

  bool operator==(const Touch&) const = default;
};

struct Outcome {
  bool traps = false;  // The state then means nothing.
  std::optional<uint64_t> target = {};
  std::vector<Touch> touched = {};

  bool operator==(const Outcome&) const = default;
};

Outcome interpret(const Instruction& instruction, const Surroundings& surroundings, State& state);

uint64_t integer_value(Operand operand, unsigned width, std::span<const uint64_t> symbols);

}  // namespace hone::machine
