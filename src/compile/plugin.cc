// Hone inside stock clang. As the pipeline starts, the plugin chooses a recipe; just before code
// generation it applies it. Without a recipe it changes nothing.
#include <llvm/Plugins/PassPlugin.h>

#include "compile/fingerprint.h"
#include "compile/record.h"
#include "compile/replay.h"
#include "compile/server.h"
#include "recipe/lookup.h"
#include "support/process.h"

namespace hone {
namespace {

const Entry* entry_for(const Lock& entries, Hash input) {
  const auto found = std::ranges::find(entries, input, &Entry::input);
  return found == entries.end() ? nullptr : &*found;
}

Result<Recipe> locked_recipe(const fs::path& source, Hash input) {
  for (const fs::path& lock : locks_for(source)) {
    const Lock entries = HONE_TRY(entries_for(lock, source));
    const Entry* entry = entry_for(entries, input);
    note_build(lock, entries, entry != nullptr);
    if (entry == nullptr) continue;
    const Hash text = hash_source(read_file(source).value_or(""));
    if (text != entry->source) note_harmless_edit(lock, *entry, text);
    return entry->recipe;
  }
  return Recipe{};
}

// Candidates are named by their input, which lets the reader skip the others.
Result<Recipe> candidate_recipe(const fs::path& session, Hash input) {
  const std::string name = fmt::format("{:016x}", input);
  const Lock entries = HONE_TRY(
      read_lock(session / kCandidates, [&](std::string_view file) { return file == name; }));
  return entries.empty() ? Recipe{} : entries[0].recipe;
}

class Compilation {
 public:
  void begin(llvm::Module& module, llvm::OptimizationLevel level) {
    if (!environment(kServeVariable).empty()) {
      control_.emplace(Descriptor(kInheritedDescriptor));
      const auto message = control_->receive();
      if (!message) _exit(1);
      setup_ = *message;
      start_ = StartOptions(setup_.start, module);
      return;
    }
    if (!is_file(module.getSourceFileName())) return;
    const Hash input = fingerprint(module, level);
    const fs::path session = environment(kSessionVariable);
    if (!session.empty()) recorder_.emplace(session, module, level, input);
    auto recipe = session.empty() ? locked_recipe(module.getSourceFileName(), input)
                                  : candidate_recipe(session, input);
    if (!recipe) {
      module.getContext().emitError(recipe.error().message);
      return;
    }
    recipe_ = std::move(*recipe);
    start_ = StartOptions(recipe_.start, module);
  }

  void before_code_generation(llvm::Module& module, llvm::TargetMachine& machine) {
    if (control_) serve(*control_, setup_, start_, module, machine);
    if (recipe_.empty()) return;
    PassRunner runner(machine);
    start_.finish(module, runner);
    // Never destroyed: LLVM's options may be gone before the plugin's statics are.
    settings_ = new CodegenSettings(module.getContext(), machine, start_);
    apply_recipe(module, recipe_, runner, *settings_);
  }

  const StartOptions& start() const { return start_; }

 private:
  Recipe recipe_;
  StartOptions start_;
  CodegenSettings* settings_ = nullptr;
  std::optional<Recorder> recorder_;
  std::optional<Channel> control_;
  Setup setup_;
};

// LLVM's hooks are plain function pointers. A clang process compiles one unit.
Compilation& compilation() {
  static Compilation only;
  return only;
}

struct Begin : llvm::PassInfoMixin<Begin> {
  llvm::OptimizationLevel level;

  llvm::PreservedAnalyses run(llvm::Module& module,
                              llvm::ModuleAnalysisManager& /*analyses*/) const {
    compilation().begin(module, level);
    compilation().start().prepare(module);
    return compilation().start().minsize ? llvm::PreservedAnalyses::none()
                                         : llvm::PreservedAnalyses::all();
  }
  static bool isRequired() { return true; }
};

llvm::InlineAdvisor* make_advisor(llvm::Module& module, llvm::FunctionAnalysisManager& analyses,
                                  llvm::InlineParams params, llvm::InlineContext context) {
  return compilation().start().make_advisor(module, analyses, params, context);
}

void register_hooks(llvm::PassBuilder& builder) {
  builder.registerPipelineStartEPCallback(
      [](llvm::ModulePassManager& pipeline, llvm::OptimizationLevel level) {
        pipeline.addPass(Begin{{}, level});
      });
  builder.registerAnalysisRegistrationCallback([](llvm::ModuleAnalysisManager& analyses) {
    analyses.registerPass([] { return llvm::PluginInlineAdvisorAnalysis(make_advisor); });
  });
  builder.getPassInstrumentationCallbacks()->registerShouldRunOptionalPassCallback(
      [](llvm::StringRef pass, const llvm::Any&) { return compilation().start().runs(pass); });
}

bool before_code_generation(llvm::Module& module, llvm::TargetMachine& machine,
                            llvm::CodeGenFileType /*type*/, llvm::raw_pwrite_stream& /*output*/) {
  compilation().before_code_generation(module, machine);
  return false;  // Clang goes on to generate the code.
}

}  // namespace
}  // namespace hone

extern "C" [[gnu::visibility("default")]] llvm::PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {.APIVersion = LLVM_PLUGIN_API_VERSION,
          .PluginName = "hone",
          .PluginVersion = HONE_VERSION,
          .RegisterPassBuilderCallbacks = hone::register_hooks,
          .PreCodeGenCallback = hone::before_code_generation};
}
