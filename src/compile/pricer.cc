#include "compile/pricer.h"

#include <llvm/IR/DiagnosticHandler.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <unistd.h>

#include "compile/inlining.h"
#include "recipe/pool.h"

namespace hone {

using namespace llvm;

namespace {

constexpr size_t kSnapshotInstructions = 1'000'000;
// What a module takes beside its instructions, in instructions.
constexpr size_t kSnapshotOverhead = 50;
// For a warning, such as of a large frame, and for a new symbol: the program may not have it, or
// may have to link a library's worth of code for it.
constexpr uint64_t kPenalty = 1000;

struct CountWarnings : DiagnosticHandler {
  explicit CountWarnings(uint64_t& count) : count(count) {}

  bool handleDiagnostics(const DiagnosticInfo& info) override {
    if (info.getSeverity() == DS_Error) _exit(1);
    if (info.getSeverity() == DS_Warning) ++count;
    return true;
  }

  uint64_t& count;
};

std::span<const SiteId> sites_of(uint32_t function, std::span<const SiteId> inlined) {
  return std::ranges::equal_range(inlined, function, {}, [](const SiteId& id) { return id[0]; });
}

// Identifies a function together with all that is inlined into it. Callees come first in `inlined`.
Hash expansion_key(const Survey& survey, uint32_t function, std::span<const SiteId> inlined) {
  DenseMap<uint32_t, Hash> keys;
  for (const auto& [caller, site] : inlined) {
    if (caller > function) break;
    const uint32_t callee = survey[caller].sites[site].callee;
    const Hash key = combine(combine(keys.lookup(caller), site), keys.lookup(callee));
    keys[caller] = key;
  }
  return combine(keys.lookup(function), function);
}

}  // namespace

Pricer::Pricer(const Module& unit, const Survey& survey, const std::set<std::string>& linkable,
               TargetMachine& machine, PassRunner& runner, CodegenSettings& settings)
    : unit_(unit),
      survey_(survey),
      linkable_(linkable),
      runner_(runner),
      settings_(settings),
      emitter_(machine) {
  unit.getContext().setDiagnosticHandler(std::make_unique<CountWarnings>(warnings_));
  for (const auto& [place, facts] : enumerate(survey)) places_[facts.name] = place;
}

Hash Pricer::state_of(const Isolated& code, uint32_t function) {
  const Hash state = combine(hasher_(*code.function), function);
  if (!shapes_.contains(state)) shapes_[state] = shape_of(*code.function);
  return state;
}

const Pricer::Snapshot* Pricer::recall(Hash key) {
  const auto found = snapshot_index_.find(key);
  if (found == snapshot_index_.end()) return nullptr;
  snapshots_.splice(snapshots_.begin(), snapshots_, found->second);
  return &snapshots_.front();
}

const Pricer::Snapshot& Pricer::remember(Hash key, Hash state, Isolated code) {
  const size_t instructions = code.function->getInstructionCount() + kSnapshotOverhead;
  snapshot_instructions_ += instructions;
  snapshots_.push_front(
      {.key = key, .state = state, .instructions = instructions, .code = std::move(code)});
  snapshot_index_[key] = snapshots_.begin();
  return snapshots_.front();
}

const Pricer::Snapshot& Pricer::expanded(uint32_t function, std::span<const SiteId> inlined) {
  const Hash key = expansion_key(survey_, function, inlined);
  if (const Snapshot* known = recall(key)) return *known;
  const FunctionFacts& facts = survey_[function];
  Isolated code = Isolated::of(*unit_.getFunction(facts.name));
  InlinedCalls calls;
  for (const SiteId& id : sites_of(function, inlined)) {
    const Site& site = facts.sites[id[1]];
    auto& ordinals = calls[survey_[site.callee].name];
    if (ordinals.empty()) code.import(expanded(site.callee, inlined).code);
    ordinals.push_back(site.ordinal);
  }
  if (!calls.empty()) {
    inline_calls(*code.function, calls, runner_);
    code.drop_unused();
  }
  const Hash state = state_of(code, function);
  return remember(key, state, std::move(code));
}

std::optional<Price> Pricer::price(const PriceRequest& request) {
  // Snapshots go only here, so that they stay put for the length of a trial.
  while (snapshot_instructions_ > kSnapshotInstructions) {
    snapshot_instructions_ -= snapshots_.back().instructions;
    snapshot_index_.erase(snapshots_.back().key);
    snapshots_.pop_back();
  }

  // The function is in `state` once the `owed` passes have run on `code`, or else on `nearest`.
  const Snapshot* nearest = &expanded(request.function, request.inlined);
  Isolated code;
  Choices owed;
  Hash state = nearest->state;
  const auto catch_up = [&] {
    const bool from_snapshot = !code.module;
    if (from_snapshot) {
      code = nearest->code.copy();
      order_use_lists(*code.function);
    }
    runner_.run(*code.function, owed);
    // Where one trial leaves the known path, its neighbours are likely to.
    if (from_snapshot && !owed.empty()) remember(state, state, code.copy());
    owed.clear();
  };

  Choices effective;
  for (const uint16_t pass : request.passes) {
    const Hash before = state;
    if (const auto known = transitions_.find(combine(before, pass)); known != transitions_.end()) {
      state = known->second;
      if (state != before) owed.push_back(pass);
      if (const Snapshot* snapshot = state != before ? recall(state) : nullptr) {
        nearest = snapshot;
        code = {};
        owed.clear();
      }
    } else {
      catch_up();
      runner_.run(*code.function, pass);
      state = state_of(code, request.function);
      transitions_[combine(before, pass)] = state;
    }
    if (state != before) effective.push_back(pass);
  }

  Choices settings = request.settings;
  std::erase_if(settings, [&](uint16_t setting) {
    return (pool::function_settings()[setting].needs & ~shapes_[state]) != 0;
  });
  const Hash key = combine_all(combine(state, ~Hash{0}), settings);
  if (!prices_.contains(key)) {
    catch_up();
    prices_[key] = emit(std::move(code), settings);
  }
  std::optional<Price> price = prices_[key];
  if (price) price->effective = std::move(effective);
  return price;
}

std::optional<Price> Pricer::emit(Isolated code, const Choices& settings) {
  code.drop_unused();
  Price price;
  price.settings = settings;
  for (const Function& other : *code.module) {
    const auto place = places_.find(other.getName());
    if (place != places_.end() && !other.use_empty()) price.references.push_back(place->second);
  }
  settings_.set_function(*code.function, settings);
  const uint64_t warned = warnings_;
  const auto object = emitter_.measure(*code.module);
  settings_.clear_functions();
  if (!object) return {};
  price.size = object->size - object->shared + (kPenalty * (warnings_ - warned));
  for (const std::string& symbol : object->undefined) {
    const GlobalValue* known = unit_.getNamedValue(symbol);
    const bool defined = known != nullptr && !known->isDeclaration();
    if (!defined && !linkable_.contains(symbol)) price.size += kPenalty;
  }
  return price;
}

}  // namespace hone
