#include "compile/server.h"

#include <llvm/IR/DebugInfo.h>
#include <unistd.h>

#include "compile/inlining.h"
#include "compile/pricer.h"
#include "compile/replay.h"
#include "support/workers.h"

namespace hone {
namespace {

template <class Value>
nlohmann::json or_null(const std::optional<Value>& value) {
  return value ? nlohmann::json(*value) : nlohmann::json();
}

}  // namespace

void serve(const Channel& control, const Setup& setup, const StartOptions& start,
           llvm::Module& module, llvm::TargetMachine& machine) {
  llvm::remove_fatal_error_handler();
  llvm::install_fatal_error_handler([](void*, const char*, bool) { _exit(1); });

  PassRunner runner(machine);
  start.finish(module, runner);
  llvm::StripDebugInfo(module);
  const Survey functions = survey(module, runner);
  control.send(functions);

  CodegenSettings settings(module.getContext(), machine, start);
  Pricer pricer(module, functions, setup.undefined, machine, runner, settings);
  serve_workers(control, [&](const nlohmann::json& request) {
    if (request.contains("function")) return or_null(pricer.price(request));
    const Recipe recipe = request;
    apply_recipe(module, recipe, runner, settings);
    settings.set_rewrites({Goal::Size, recipe.rewrites});
    return or_null(Emitter(machine).measure(module));
  });
}

}  // namespace hone
