#include "compile/emit.h"

#include <llvm/IR/Verifier.h>

#include "compile/measure.h"

namespace hone {

using namespace llvm;

namespace {

// NOLINTNEXTLINE(bugprone-throwing-static-initialization): this is how LLVM learns of an option.
cl::list<std::string> backend_option(backend::kOption, cl::desc("Set by hone cc"));

}  // namespace

expand::Backend& own_backend() {
  static expand::Backend only([] {
    backend::Settings settings;
    for (const StringRef word : backend_option) {
      const auto [name, value] = word.split('=');
      settings.is_on |= name == "on";
      for (const auto& [own, member] : backend::kSwitches)
        settings.*member |= name == StringRef(own);
      for (const auto& [own, member] : backend::kValues) {
        if (name == StringRef(own)) settings.*member = value;
      }
    }
    return settings;
  }());
  return only;
}

Emitter::Emitter(TargetMachine& machine)
    : machine_(machine), pipeline_(machine, stream_, CodeGenFileType::ObjectFile) {}

std::optional<ObjectFacts> Emitter::measure(Module& module) {
  if (verifyModule(module)) return {};
  bytes_.clear();
  auto codes = own_backend().compile(module, machine_);
  if (!codes || !pipeline_.run(module, *codes)) return {};
  return measure_object(StringRef(bytes_.data(), bytes_.size()));
}

}  // namespace hone
