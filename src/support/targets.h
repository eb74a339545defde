// The registry: the only code outside targets/ that names a target.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>

namespace hone::targets {

// Those that recipes tell apart.
enum Kind : uint8_t {
  kX86 = 1,
  kArm = 2,
  kAArch64 = 4,
  kRiscV = 8,
  kWasm = 16,
  kPower = 32,
  kOther = 64
};

// Targets that the differential tests do not run on get passes and few settings.
inline constexpr unsigned kTested = kX86 | kArm | kAArch64 | kRiscV | kWasm;
inline constexpr unsigned kAny = kTested | kPower | kOther;
inline constexpr unsigned kNative = kTested & ~kWasm;
inline constexpr unsigned kTimed = kX86 | kAArch64;
inline constexpr unsigned kDescribed = kX86 | kAArch64 | kPower;
inline constexpr unsigned kWithByteMasks = kX86;  // One instruction finds a byte in a vector.
inline constexpr unsigned kWithOwnPasses = kX86;  // In targets/NAME/passes.

// One that has a folder in targets/.
struct Entry {
  std::string_view name;          // Of its folder.
  std::string_view architecture;  // As a triple starts.
  std::string_view triple;        // For clang.
  std::string_view emulator;      // Runs its programs on other machines. None if Hone simulates it.
  // Starts of LLVM's features. With one of the first, later passes rely on the code as it is. With
  // one of the second, Hone's code generator would use what the build does not allow.
  std::string_view hardening = {};
  std::string_view obstacles = {};

  constexpr bool is_simulated() const { return emulator.empty(); }
};

inline constexpr Entry kAll[] = {
    {"x86-64", "x86_64", "x86_64-linux-gnu", "qemu-x86_64", "+harden-sls +lvi- +seses",
     "+retpoline +soft-float"},
    {"aarch64", "aarch64", "aarch64-linux-gnu", "qemu-aarch64", "+harden-sls +fix-cortex-a53",
     "-neon -fp-armv8 +execute-only +tpidr"},
    {"ppc64le", "powerpc64le", "powerpc64le-linux-gnu", "qemu-ppc64le", "+rop-protect",
     "-vsx -direct-move -power8-vector -hard-float +pcrelative-memops +longcall"},
    {"iloc", "iloc", "x86_64-linux-gnu", ""}};

inline constexpr const Entry& kSimulated = *std::ranges::find_if(kAll, &Entry::is_simulated);

// By its name or a triple. Null if there is none.
constexpr const Entry* find(std::string_view name) {
  const std::string_view start = name.substr(0, name.find('-'));
  const Entry* found = std::ranges::find_if(kAll, [&](const Entry& each) {
    return each.name == name || each.name == start || each.architecture == start;
  });
  return found == std::end(kAll) ? nullptr : found;
}

constexpr Kind kind_of(std::string_view triple) {
  // The tests cover ELF, with the usual size of pointers.
  for (const char* name : {"darwin", "apple", "windows", "uefi", "x32", "ilp32"}) {
    if (triple.contains(name)) return kOther;
  }
  constexpr std::pair<std::string_view, Kind> kStarts[] = {
      {"x86_64-", kX86},  {"thumbv", kArm},     {"aarch64-", kAArch64},  {"riscv32-", kRiscV},
      {"wasm32-", kWasm}, {"ppc64le-", kPower}, {"powerpc64le-", kPower}};
  for (const auto& [start, kind] : kStarts) {
    if (triple.starts_with(start)) return kind;
  }
  return kOther;
}

// The first of the starts, which are between spaces, that a list of features has. Or nothing.
std::string_view first_among(std::string_view starts, std::string_view features);

// Whether its programs run under qemu on this machine.
bool is_emulated(std::string_view triple);

// With commas between them.
std::string names();

}  // namespace hone::targets
