// LLVM's assembler for one CPU. It reads assembly in any spelling, and knows what instructions
// cost.
#pragma once

#include "machine/listing.h"

namespace hone::assembly {

struct Cpu {
  std::string triple;
  std::string name = {};      // The target's plainest, if empty.
  std::string features = {};  // As in "+avx2,-bmi".
};

Cpu host_cpu();

// The first is the front end, through which every instruction goes.
inline constexpr size_t kMaxPorts = 64;

struct Cost {
  unsigned bytes = 0;
  unsigned latency = 0;
  double cycles_apart = 0;  // Between the starts of independent ones: the reciprocal throughput.
  std::vector<std::pair<uint8_t, float>> ports = {};  // For how long it keeps each one busy.
};

// Whose lines a listing names.
enum class Lines : uint8_t { Own, Preprocessed, Compiled };

struct Tools;

class Assembler {
 public:
  static Result<Assembler> create(const Cpu& cpu);

  // By the description's name for it.
  bool has(std::string_view feature) const;

  Result<machine::Listing> read(const machine::Description& description, std::string_view text,
                                const std::string& file, Lines lines = Lines::Own) const;

  // An error if it cannot be encoded. A jump is taken to be near its target.
  Result<Cost> cost(const machine::Instruction& instruction) const;

  // What the assembler makes of the instruction's text. It may choose another form.
  std::optional<machine::Instruction> reread(const machine::Instruction& instruction) const;

  const Tools& tools() const { return *tools_; }

 private:
  explicit Assembler(std::shared_ptr<const Tools> tools) : tools_(std::move(tools)) {}

  std::shared_ptr<const Tools> tools_;
};

}  // namespace hone::assembly
