// Makes up single codes and operands that are likely to fit where they go.
#pragma once

#include "superopt/draft.h"

namespace hone::superopt {

// Where a new code goes.
struct Setting {
  size_t at;                    // In the scene.
  uint8_t target;               // The cell that it is to write.
  Cells sources;                // Those that it should rather read.
  Cells busy;                   // Those that must outlive it.
  const Code* model = nullptr;  // Its integer and its address may be taken over.
};

// Each function returns false if it finds nothing that is valid.
class Maker {
 public:
  Maker(const Runner& runner, const Space& space, const Scene& scene, Dice& dice);

  bool make(Code& code, const Setting& setting);
  bool source(Code& code, size_t operand, const Setting& setting);
  bool integer(Code& code, size_t operand, const Code* model);

  // Changes an integer by what the tests say is missing, or by a little.
  bool adjust(Code& code, size_t operand);

  // Chooses a place and an address, and solves for the displacement.
  bool address(Code& code, size_t at, const Code* model);

  // One that may be overwritten, or else any.
  uint8_t spare(Cells among, Cells busy) {
    return dice_.pick_cell((among & ~busy) != 0 ? among & ~busy : among);
  }

 private:
  // Opcodes are drawn some turns ahead, so that they and their kernels are in the cache when used.
  struct Queue {
    const Opcode* const* drawn = nullptr;
    std::array<const Opcode*, 2> ready = {};
  };

  const Opcode* next_opcode(Space::Kind kind);
  bool set(Code& code, size_t operand, uint64_t value) const;
  uint64_t any_integer();
  bool place(Code& code, const Code* model);
  bool address_operands(Code& code, size_t at, const Code* model);
  bool solve(Code& code, size_t at) const;

  const Layout& layout_;
  const Space& space_;
  const Scene& scene_;
  Dice& dice_;
  const Kernels& kernels_;
  std::array<Queue, Space::kKinds> queues_;
};

}  // namespace hone::superopt
