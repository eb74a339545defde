// The size of one function under one recipe. Most trials repeat some of an earlier one's work, so
// each step is remembered by the hash of the IR that it started from.
#pragma once

#include <list>
#include <unordered_map>

#include "compile/emit.h"
#include "compile/fingerprint.h"
#include "compile/isolate.h"
#include "compile/passes.h"
#include "compile/settings.h"

namespace hone {

class Pricer {
 public:
  // `linkable` are the undefined symbols that a function may need. From here on an error in the
  // unit's context ends the process.
  Pricer(const llvm::Module& unit, const Survey& survey, const std::set<std::string>& linkable,
         llvm::TargetMachine& machine, PassRunner& runner, CodegenSettings& settings);

  // Nothing if LLVM refuses the result.
  std::optional<Price> price(const PriceRequest& request);

 private:
  struct Snapshot {
    Hash key;
    Hash state;
    size_t instructions;
    Isolated code;
  };

  // A function with its calls inlined.
  const Snapshot& expanded(uint32_t function, std::span<const SiteId> inlined);
  std::optional<Price> emit(Isolated code, const Choices& settings);

  Hash state_of(const Isolated& code, uint32_t function);
  const Snapshot* recall(Hash key);
  const Snapshot& remember(Hash key, Hash state, Isolated code);

  const llvm::Module& unit_;
  const Survey& survey_;
  const std::set<std::string>& linkable_;
  PassRunner& runner_;
  CodegenSettings& settings_;
  Emitter emitter_;
  FunctionHasher hasher_;
  llvm::StringMap<uint32_t> places_;
  uint64_t warnings_ = 0;

  std::unordered_map<Hash, Hash> transitions_;             // By state and pass.
  std::unordered_map<Hash, std::optional<Price>> prices_;  // By state and settings.
  std::unordered_map<Hash, unsigned> shapes_;              // By state.
  std::list<Snapshot> snapshots_;                          // The latest used is first.
  std::unordered_map<Hash, std::list<Snapshot>::iterator> snapshot_index_;
  size_t snapshot_instructions_ = 0;
};

}  // namespace hone
