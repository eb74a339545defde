// The bytes of a function that depend on which general register each value is in. These are
// estimates, on which no result depends.
#pragma once

#include <llvm/CodeGen/VirtRegMap.h>

#include "instructions.h"

namespace hone::x86 {

// A general register of any width, by its number in an instruction.
using Color = unsigned;
inline constexpr Color kColors = 16;

class RegisterCosts {
 public:
  RegisterCosts(const llvm::MachineFunction& function, const llvm::VirtRegMap& map);

  // The virtual registers that have a general one. A value is an index into these.
  llvm::ArrayRef<llvm::Register> values() const { return values_; }
  Color color(unsigned value) const { return colors_[kColors + value]; }

  // The register of that color that is as wide as `model`. None if that is a high byte.
  llvm::MCRegister like(llvm::MCRegister model, Color color) const;

  bool may_gain(Color first, Color second) const;

  // Gives each of the values the other one of its two colors, if that is shorter and allowed.
  bool swap_if_shorter(llvm::ArrayRef<unsigned> values, Color first, Color second,
                       llvm::function_ref<bool()> is_allowed);

 private:
  // An index into `colors_`: the registers themselves, and then the values.
  using Place = unsigned;
  static constexpr Place kNowhere = ~0U;

  struct Use {
    llvm::SmallVector<Place, 3> places;
    llvm::SmallVector<Place, 2> bytes;  // Those of which one byte is used.
    Place base = kNowhere;
    bool has_index = false;
    bool has_offset = false;
    bool is_copy = false;
    bool is_wide = false;  // It has a REX prefix in any case.
    bool is_shorter_in_rax = false;
    int cost = 0;  // With the colors as they are.
    unsigned visit = 0;
  };

  Place place_of(llvm::Register number) const;
  void add(const llvm::MachineInstr& instruction);
  int cost(const Use& use) const;
  int cost_of_having(Color color) const;

  const llvm::MachineFunction& function_;
  const llvm::TargetRegisterInfo& registers_;
  std::array<llvm::MCRegister, kColors> wholes_;
  llvm::DenseMap<llvm::Register, Place> places_;
  std::vector<llvm::Register> values_;
  std::vector<Color> colors_;
  std::vector<llvm::SmallVector<unsigned, 4>> uses_of_;
  std::vector<Use> uses_;
  std::array<int, kColors> members_ = {};
  unsigned visit_ = 0;
};

}  // namespace hone::x86
