#include "compile/compilation.h"

#include <llvm/Analysis/ProfileSummaryInfo.h>
#include <llvm/IR/Verifier.h>
#include <unistd.h>

#include "compile/advisors.h"
#include "compile/branches.h"
#include "compile/copies.h"
#include "compile/counters.h"
#include "compile/emit.h"
#include "compile/fingerprint.h"
#include "compile/machine/passes.h"
#include "compile/replay.h"
#include "compile/server.h"
#include "prune/prune.h"
#include "recipe/lookup.h"
#include "recipe/notes.h"
#include "recipe/pool.h"
#include "support/process.h"

namespace hone {

using namespace llvm;

namespace {

// A recipe that was found with Hone's flags is for other code than one found without them.
Hash with_own_flags(Hash input) {
  if (own_backend().settings.is_on) input = combine(input, hash_text(backend::kOption));
  const cl::Option* option = cl::getRegisteredOptions().lookup(kStagesOption);
  if (option == nullptr) return input;
  const Stages stages =
      parse_stages(*static_cast<const prune::StagesOption*>(option), ',').value_or(Stages());
  for (const auto& [name, is_on] : kStages) {
    if (stages.*is_on && is_on != &Stages::trace) input = combine(input, hash_text(name));
  }
  return input;
}

}  // namespace

// A recipe whose profile is gone is as stale as one whose source has changed.
void Compilation::take(Recipe recipe, const fs::path& lock) {
  if (recipe.profile != 0) {
    Profiles profiles = read_profiles(lock, {recipe.profile});
    if (profiles.empty()) return;
    profile_ = std::move(profiles.begin()->second);
  }
  recipe_ = std::move(recipe);
}

Result<> Compilation::take_from_lock(const fs::path& source, Hash input) {
  for (const fs::path& lock : locks_for(source)) {
    const Lock entries = HONE_TRY(entries_for(lock, source));
    const auto entry = std::ranges::find(entries, input, &Entry::input);
    note_build(lock, entries, entry != entries.end());
    if (entry == entries.end()) continue;
    const Hash text = hash_source(read_file(source).value_or(""));
    if (!entry->program && text != entry->source) note_harmless_edit(lock, *entry, text);
    take(entry->recipe, lock);
    break;
  }
  return {};
}

Result<> Compilation::take_from_session(const fs::path& session, Module& module,
                                        OptimizationLevel level, Hash input) {
  Recorder& recorder = recorder_.emplace(session, module, level, input);
  const Record& record = recorder.record();
  if (!record.skipped.empty()) return {};
  if (auto object = read_file(session_file(session, record.id, kReadyObject))) {
    if (read_file(session_file(session, record.id, kFirstObject)) != *object)
      recorder.note_change();
    ready_object_ = std::move(*object);
    return {};
  }
  if (is_file(session / kCounting)) {
    counts_ = session_file(session, record.id, kCounts);
    recorder.note_change();
    return {};
  }
  if (is_file(session / kHarvesting)) harvest_ = session_file(session, input, kStretches);
  // Candidates are named by their input, which lets the reader skip the others.
  const std::string name = formatted("{:016x}", input);
  const Lock entries = HONE_TRY(
      read_lock(session / kCandidates, [&](std::string_view file) { return file == name; }));
  if (!entries.empty()) take(entries[0].recipe, session / kCandidates);
  if (!recipe_.empty()) recorder.note_change();
  return {};
}

void Compilation::take_from_tuner() {
  const auto message = control_.emplace(Descriptor(kInheritedDescriptor)).receive();
  if (!message) _exit(1);
  setup_ = *message;
  take(setup_.recipe, setup_.lock);
}

bool Compilation::begin(Module& module, OptimizationLevel level) {
  const fs::path source = source_of(module);
  const fs::path session = environment(kSessionVariable);
  const bool is_program = !environment(kProgramVariable).empty();
  if (!environment(kServeVariable).empty()) {
    take_from_tuner();
  } else if ((is_program || is_file(source)) && own_backend().settings.target.empty() &&
             (!session.empty() || !locks_for(source).empty())) {
    const Hash input = with_own_flags(fingerprint(module, level));
    const auto taken = session.empty() ? take_from_lock(source, input)
                                       : take_from_session(session, module, level, input);
    if (!taken) module.getContext().emitError(taken.error().message);
    if (!recipe_.rewrites.empty()) prepare_rewriter(module.getTargetTriple());
  }
  if (is_program && session.empty() && recipe_.empty()) ready_object_ = "";
  const bool fused =
      !counts_.empty() || pool::has(pool::module_settings(), recipe_.settings, "fused");
  if (fused) keep_fused(module);
  if (recipe_.goal == Goal::Speed) {
    if (!recipe_.empty()) speed_ = new SpeedPipeline(module, recipe_.settings);
    return fused;
  }
  start_ = StartOptions(recipe_.start, module);
  start_.prepare(module);
  return fused || start_.minsize;
}

bool Compilation::before_inlining(Module& module, const Pipelines& pipelines) {
  if (counts_.empty() && (speed_ == nullptr || !profile_)) return false;
  preparing_counts_ = true;
  prepare_for_counts(module, pipelines);
  preparing_counts_ = false;
  if (profile_) {
    apply_profile(module, *profile_);
    if (auto* summary = pipelines.modules().getCachedResult<ProfileSummaryAnalysis>(module)) {
      summary->refresh();
    }
    return true;
  }
  const CounterLayout layout = add_counters(module, counts_, counts_.parent_path() / kMappings);
  must(write_message(fs::path(counts_).replace_extension(kCounterLayout), layout));
  // The program runs once, so the time goes to compiling it.
  start_.defer_inlining = true;
  return true;
}

bool Compilation::after_inlining(Module& module, const Pipelines& pipelines) {
  if (speed_ == nullptr) return false;
  if (control_) {
    part_ = Part::serve(*control_, module, pipelines);
    if (!part_->request().is_rest) recipe_.functions = part_->request().functions;
  }
  for (const auto& [name, recipe] : recipe_.functions) {
    Function* function = module.getFunction(name);
    if (function == nullptr || !is_tunable_for_speed(*function)) continue;
    tuning_ = true;
    const bool applied = speed_->tune(*function, recipe, pipelines);
    tuning_ = false;
    if (part_ && (!applied || verifyFunction(*function, &errs()))) _exit(1);
  }
  return true;
}

bool Compilation::runs(StringRef pass, const Function* function) {
  if (ready_object_) return false;
  if (recorder_ && function != nullptr) recorder_->fusion().before(pass, *function);
  if (!counts_.empty()) {
    return !is_contained({"LoopVectorizePass", "SLPVectorizerPass", "LoopUnrollPass", "GVNPass"},
                         pass);
  }
  if (speed_ == nullptr) return start_.runs(pass);
  return tuning_ || ((!part_ || part_->needs(pass, function)) && speed_->runs(pass, function));
}

InlineAdvisor* Compilation::make_advisor(Module& module, FunctionAnalysisManager& analyses,
                                         const InlineParams& params, InlineContext context) const {
  // The user's own profile matches only the early inlining that clang did when it was made.
  if (context.Pass == InlinePass::EarlyInliner ? preparing_counts_ : speed_ != nullptr) {
    return make_speed_advisor(module, analyses, params, context, recipe_.settings);
  }
  return start_.make_advisor(module, analyses, params, context);
}

void Compilation::generate_for_speed(Module& module, TargetMachine& machine) {
  speed_->finish();
  std::vector<std::pair<Function*, const Choices*>> tuned;
  for (const auto& [name, recipe] : recipe_.functions) {
    Function* function = module.getFunction(name);
    if (function != nullptr && is_tunable_for_speed(*function)) {
      tuned.emplace_back(function, &recipe.settings);
    }
  }
  if (part_) part_->cut(module);
  settings_ = new CodegenSettings(module.getContext(), machine, start_);
  for (const auto& [function, settings] : tuned) {
    finish_branches(*function, *settings);
    if (pool::has(pool::function_settings(), *settings, "copies=fields")) copy_by_fields(*function);
    settings_->set_function(*function, *settings);
  }
}

void Compilation::apply_to_code(Module& module, TargetMachine& machine) {
  if (speed_ != nullptr) {
    generate_for_speed(module, machine);
    settings_->set_rewrites({Goal::Speed, recipe_.rewrites, harvest_});
    return;
  }
  if (control_) serve(*control_, setup_, start_, module, machine);
  if (recipe_.empty() && harvest_.empty()) return;
  PassRunner runner(machine);
  start_.finish(module, runner);
  settings_ = new CodegenSettings(module.getContext(), machine, start_);
  apply_recipe(module, recipe_, runner, *settings_);
  settings_->set_rewrites({Goal::Size, recipe_.rewrites, harvest_});
}

bool Compilation::before_code_generation(Module& module, TargetMachine& machine,
                                         CodeGenFileType type, raw_pwrite_stream& output) {
  if (ready_object_) {
    output << *ready_object_;
    return true;
  }
  apply_to_code(module, machine);
  if (type == CodeGenFileType::Null) return false;
  const auto is_written = expand::generate(own_backend(), module, machine, type, output);
  if (!is_written) module.getContext().emitError(is_written.error().message);
  return is_written.value_or(true);
}

}  // namespace hone
