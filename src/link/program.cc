#include "link/program.h"

#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/Module.h>
#include <llvm/IRReader/IRReader.h>
#include <llvm/Support/SourceMgr.h>
#include <unistd.h>

#include <future>

#include "compile/measure.h"

namespace hone::link {
namespace {

// The level that most of the code was compiled with. A link's own flags often name none.
std::string level_of(const llvm::Module& module) {
  std::map<std::string, size_t> counts = {{"-O2", 0}};
  for (const llvm::Function& function : module) {
    const char* level = function.hasOptSize() ? "-Os" : "-O2";
    if (function.hasMinSize()) level = "-Oz";
    counts[function.hasOptNone() ? "-O0" : level] += function.getInstructionCount();
  }
  return std::ranges::max_element(counts, {}, [](const auto& each) { return each.second; })->first;
}

// Writes the module to `path`, and returns clang's flags for it.
Result<std::vector<std::string>> prepare(const Program& program, const fs::path& path) {
  llvm::LLVMContext context;
  llvm::SMDiagnostic problem;
  const auto module = llvm::parseIRFile(program.bitcode.string(), problem, context);
  if (!module) return failure("its bitcode cannot be read: {}", problem.getMessage().str());
  for (const llvm::Function& function : *module) {
    const llvm::StringRef name = function.getName();
    if (name.starts_with("llvm.type.") || name.starts_with("llvm.public.type."))
      return failure("-fsanitize=cfi and -fwhole-program-vtables need the linker's own optimizer");
  }
  size_t count = 0;
  for (llvm::GlobalValue& global : module->global_values()) {
    // Rust names a constant by its contents, and those may be a path of this machine.
    if (global.hasPrivateLinkage() && !global.hasComdat())
      global.setName("private." + llvm::Twine(count++));
    // A library's member stays in the link, with its constructors, though the last call to it goes.
    const std::string name = global.getName().str();
    if (global.isDeclaration() && global.hasExternalLinkage() && program.archived.contains(name) &&
        name.find_first_of("\"\\\n") == std::string::npos)
      module->appendModuleInlineAsm(formatted(".globl \"{}\"", name));
  }
  module->addModuleFlag(llvm::Module::Max, kProgramFlag, program.finds_all_at_start ? 1 : 0);
  std::string bytes;
  llvm::raw_string_ostream stream(bytes);
  llvm::WriteBitcodeToFile(*module, stream);
  HONE_CHECK(write_atomically(path, bytes));
  std::vector<std::string> flags = {
      "--target=" + module->getTargetTriple().str(),
      module->getPICLevel() == llvm::PICLevel::NotPIC ? "-fno-pic" : "-fPIC",
      "-ffunction-sections",
      "-fdata-sections",
      "-Qunused-arguments",
      "-Wno-override-module"};
  flags.append_range(program.flags);
  const std::string level = level_of(*module);
  if (level != "-O2" || !std::ranges::contains(flags, "-O3")) flags.push_back(level);
  return flags;
}

Result<> compile(const Program& program, const fs::path& object) {
  const fs::path module = object.parent_path() / "program.bc";
  std::vector<std::string> command = {clang_path(Language::C), HONE_TRY(plugin_flag()),
                                      "-fno-integrated-cc1"};
  command.append_range(HONE_TRY(prepare(program, module)));
  command.append_range(std::array<std::string, 4>{"-c", module, "-o", object});
  return run_quietly({.arguments = command, .environment = {{kProgramVariable, program.name}}},
                     object.parent_path());
}

Result<> leave_record(const Program& program, Record record) {
  record.source = resolved(program.name);
  record.outputs = {resolved(program.output)};
  const auto linked = measure_object(read_file(program.output).value_or(""));
  record.object.program = linked ? linked->size : 0;
  return save_record(environment(kSessionVariable), record);
}

}  // namespace

Result<> run(const Command& command) {
  Command shown = command;
  shown.output = STDOUT_FILENO;
  const int status = HONE_TRY(run_to_end(shown));
  if (status == 0) return {};
  return failure("{}", status == 1 ? "" : complaint_of(shown, status));
}

Result<> run_quietly(Command command, const fs::path& folder) {
  command.log = folder / "log";
  const int status = HONE_TRY(run_to_end(command));
  if (status == 0) return {};
  const std::string log = complaint_of(command, status);
  return failure("{}", log.substr(0, log.find('\n')));
}

Result<> build_untuned(const Program& program, const std::string& reason) {
  HONE_CHECK(program.link_as_usual());
  if (environment(kSessionVariable).empty()) {
    print_line(stderr, "hone: {}: built without its recipe, since {}",
               fs::proximate(program.name).string(), reason);
    return {};
  }
  Record record;
  record.skipped = reason;
  return leave_record(program, record);
}

Result<> build(Program program, const fs::path& folder) {
  // A tuner's first build needs both the usual program and the record, so it makes them at once.
  if (const fs::path session = environment(kSessionVariable);
      !session.empty() && is_file(session / kRecording))
    program.link_as_usual = [usual =
                                 std::async(std::launch::async, program.link_as_usual).share()] {
      return usual.get();
    };
  const fs::path object = folder / "program.o";
  if (const auto compiled = compile(program, object); !compiled)
    return build_untuned(program, compiled.error().message);
  const auto message = read_message(folder / kProgramRecord);
  const Record record = message ? message->get<Record>() : Record();
  if (message ? !record.is_changed : fs::is_empty(object)) {
    HONE_CHECK(program.link_as_usual());
  } else if (const auto linked = program.link_with(object); !linked) {
    // The tuner finds the recipe at fault.
    return message ? linked : build_untuned(program, linked.error().message);
  }
  return message ? leave_record(program, record) : Result<>();
}

}  // namespace hone::link
