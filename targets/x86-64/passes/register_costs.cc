#include "register_costs.h"

#include <llvm/CodeGen/MachineRegisterInfo.h>
#include <llvm/CodeGen/TargetInstrInfo.h>

namespace hone::x86 {

using namespace llvm;

namespace {

constexpr std::array<StringRef, kColors> kNames = {"RAX", "RCX", "RDX", "RBX", "RSP", "RBP",
                                                   "RSI", "RDI", "R8",  "R9",  "R10", "R11",
                                                   "R12", "R13", "R14", "R15"};
enum : uint8_t { kRax = 0, kRbx = 3, kRsp = 4, kRbp = 5, kR8 = 8, kR12 = 12, kR13 = 13 };

// Costs are in parts of a byte. Of two equal choices all functions should make the same one, so
// that the outliner finds more repeats; these ranks decide.
constexpr int kByte = 32;
constexpr std::array<int, kColors> kRanks = {0, 1, 2, 0, 0, 1, 3, 4, 5, 6, 7, 8, 4, 5, 2, 3};

bool has_rex(StringRef name) {
  for (const StringRef start : {"PUSH", "POP", "CALL", "JMP", "TCRETURN", "MOV32", "MOV64Imm"}) {
    if (name.starts_with(start)) return false;
  }
  return name.contains("64") && !name.contains("64_32");
}

bool is_shorter_in_rax(const MachineInstr& instruction, StringRef name) {
  const StringRef operation = name.take_while(isUpper);
  if (!is_contained({"ADD", "SUB", "AND", "OR", "XOR", "CMP", "TEST", "ADC", "SBB"}, operation) ||
      !name.contains("ri"))
    return false;
  const MachineOperand& number = encoded(instruction).back();
  return operation == "TEST" || name.contains("8ri") || !number.isImm() ||
         !isInt<8>(number.getImm());
}

}  // namespace

RegisterCosts::RegisterCosts(const MachineFunction& function, const VirtRegMap& map)
    : function_(function), registers_(*function.getSubtarget().getRegisterInfo()) {
  for (Color color = 0; color < kColors; ++color) {
    wholes_[color] = register_named(registers_, kNames[color]);
    for (const MCPhysReg part : registers_.subregs_inclusive(wholes_[color])) places_[part] = color;
    colors_.push_back(color);
  }
  const MachineRegisterInfo& info = function.getRegInfo();
  for (unsigned index = 0; index < info.getNumVirtRegs(); ++index) {
    const Register number = Register::index2VirtReg(index);
    if (info.reg_nodbg_empty(number) || !map.hasPhys(number)) continue;
    const Place color = place_of(map.getPhys(number));
    if (color == kNowhere) continue;
    places_[number] = colors_.size();
    values_.push_back(number);
    colors_.push_back(color);
    ++members_[color];
  }
  if (values_.empty()) return;
  uses_of_.resize(colors_.size());
  for (const MachineBasicBlock& block : function) {
    for (const MachineInstr& instruction : block) {
      if (!instruction.isMetaInstruction()) add(instruction);
    }
  }
}

RegisterCosts::Place RegisterCosts::place_of(Register number) const {
  return number.isValid() ? places_.lookup_or(number, kNowhere) : kNowhere;
}

MCRegister RegisterCosts::like(MCRegister model, Color color) const {
  const MCRegister whole = wholes_[place_of(model)];
  if (model == whole) return wholes_[color];
  const unsigned part = registers_.getSubRegIndex(whole, model);
  return registers_.getSubRegIdxOffset(part) == 0 ? registers_.getSubReg(wholes_[color], part)
                                                  : MCRegister();
}

void RegisterCosts::add(const MachineInstr& instruction) {
  const StringRef name = function_.getSubtarget().getInstrInfo()->getName(instruction.getOpcode());
  Use use = {.places = {}, .bytes = {}, .is_wide = has_rex(name)};
  for (const MachineOperand& operand : instruction.operands()) {
    const Place place = operand.isReg() ? place_of(operand.getReg()) : kNowhere;
    if (place == kNowhere) continue;
    if (place < kColors) ++members_[place];
    if (operand.isImplicit()) continue;
    const uint64_t bits =
        operand.getSubReg() != 0
            ? registers_.getSubRegIdxSize(operand.getSubReg())
            : registers_.getRegSizeInBits(operand.getReg(), function_.getRegInfo()).getFixedValue();
    use.places.push_back(place);
    if (bits == 8) use.bytes.push_back(place);
    if (instruction.isCopyLike()) use.is_wide = bits == 64;
  }
  use.is_copy = instruction.isCopyLike() && use.places.size() == 2;
  use.is_shorter_in_rax = is_shorter_in_rax(instruction, name);
  if (const auto address = address_of(instruction); !address.empty() && address[kBase].isReg()) {
    use.base = place_of(address[kBase].getReg());
    use.has_index = address[kIndex].getReg().isValid();
    use.has_offset = !address[kDisplacement].isImm() || address[kDisplacement].getImm() != 0;
    use.is_shorter_in_rax = false;
  }
  for (const Place place : use.places) uses_of_[place].push_back(uses_.size());
  use.cost = cost(use);
  uses_.push_back(std::move(use));
}

int RegisterCosts::cost(const Use& use) const {
  int ranks = 0;
  bool is_extended = any_of(use.bytes, [&](Place place) { return colors_[place] >= kRsp; });
  for (const Place place : use.places) {
    is_extended |= colors_[place] >= kR8;
    ranks += kRanks[colors_[place]];
  }
  if (use.is_copy && colors_[use.places[0]] == colors_[use.places[1]]) return 0;
  // A wide copy between the first eight becomes a push and a pop.
  if (use.is_copy) return (kByte * (is_extended ? 3 : 2)) + ranks;
  int bytes = is_extended && !use.is_wide ? 1 : 0;
  if (use.is_shorter_in_rax && colors_[use.places[0]] == kRax) --bytes;
  const Color base = use.base == kNowhere ? Color{kRax} : colors_[use.base];
  if (base == kR12 ? !use.has_index : (base == kRbp || base == kR13) && !use.has_offset) ++bytes;
  return (kByte * bytes) + ranks;
}

// A push and a pop; or, for the other registers, one more that callers cannot count on.
int RegisterCosts::cost_of_having(Color color) const {
  if (members_[color] == 0) return 0;
  if (color == kRbx || color == kRbp) return 2 * kByte;
  return color >= kR12 ? 4 * kByte : kByte / 2;
}

// One that nothing uses yet must be cheaper in itself.
bool RegisterCosts::may_gain(Color first, Color second) const {
  if (members_[first] == 0) std::swap(first, second);
  if (members_[first] == 0 || first == kRsp || second == kRsp) return false;
  return members_[second] > 0 || second < kR8 || kRanks[second] < kRanks[first] ||
         (first >= kR12 && second < kR12);
}

bool RegisterCosts::swap_if_shorter(ArrayRef<unsigned> values, Color first, Color second,
                                    function_ref<bool()> is_allowed) {
  const auto for_each_use = [&](auto act) {
    ++visit_;
    for (const unsigned value : values) {
      for (const unsigned index : uses_of_[kColors + value]) {
        if (std::exchange(uses_[index].visit, visit_) != visit_) act(uses_[index]);
      }
    }
  };
  const auto swap = [&] {
    for (const unsigned value : values) {
      Color& color = colors_[kColors + value];
      --members_[color];
      color = first + second - color;
      ++members_[color];
    }
  };
  int growth = -cost_of_having(first) - cost_of_having(second);
  swap();
  growth += cost_of_having(first) + cost_of_having(second);
  for_each_use([&](const Use& use) { growth += cost(use) - use.cost; });
  swap();
  if (growth >= 0 || !is_allowed()) return false;
  swap();
  for_each_use([&](Use& use) { use.cost = cost(use); });
  return true;
}

}  // namespace hone::x86
