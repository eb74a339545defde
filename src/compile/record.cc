#include "compile/record.h"

#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/Config/llvm-config.h>
#include <llvm/Support/Process.h>
#include <unistd.h>

#include "compile/arguments.h"
#include "compile/measure.h"
#include "recipe/lock.h"
#include "support/format.h"
#include "support/process.h"

namespace hone {

using llvm::is_contained;
using llvm::StringRef;

namespace {

std::vector<std::string> own_arguments() {
  const std::string text = read_file("/proc/self/cmdline").value_or("");
  std::vector<std::string> arguments;
  for (const StringRef argument :
       llvm::drop_begin(llvm::split(StringRef(text).drop_back(), '\0'))) {
    arguments.push_back(argument.str());
  }
  return expand_response_files(arguments);
}

// Whether a flag makes optimization or code generation write a file of its own.
bool is_side_output(StringRef argument) {
  return is_contained({"-split-dwarf-output", "-opt-record-file", "-stack-usage-file"}, argument) ||
         argument.starts_with("-coverage-notes-file");
}

// Trials read the saved bitcode, and must write nothing beside the user's files.
std::vector<std::string> for_trials(const std::vector<std::string>& arguments) {
  std::vector<std::string> kept;
  // The source file is last.
  for (size_t at = 0; at + 1 < arguments.size(); ++at) {
    const StringRef argument = arguments[at];
    if (is_contained(
            {"-o", "-x", "-dependency-file", "-MT", "-split-dwarf-file", "-split-dwarf-output",
             "-serialize-diagnostic-file", "-opt-record-file", "-stack-usage-file",
             "-header-include-file", "-diagnostic-log-file", "-include-pch", "-include"},
            argument)) {
      ++at;
    } else if (!argument.starts_with("-ftime-trace") && !argument.starts_with("-stats-file") &&
               !argument.starts_with("-coverage-notes-file")) {
      kept.push_back(arguments[at]);
    }
  }
  return kept;
}

// Tells one configuration of a file from another. Paths differ between checkouts, so they are left
// out.
Hash hash_flags(const std::vector<std::string>& arguments) {
  Hash hash = 0;
  for (const std::string& argument : arguments) {
    if (!argument.contains('/')) hash = combine(hash, hash_text(argument));
  }
  return hash;
}

void save(const fs::path& path, std::string_view bytes) {
  must(write_atomically(path, bytes, Durability::None));
}

bool is_whole_program() { return !environment(kProgramVariable).empty(); }

}  // namespace

void must(const Result<>& written) {
  if (written) return;
  print_line(stderr, "hone: {}", written.error().message);
  _exit(static_cast<int>(Exit::Failed));
}

fs::path source_of(const llvm::Module& module) {
  return is_whole_program() ? environment(kProgramVariable) : module.getSourceFileName();
}

Recorder::Recorder(const fs::path& session, const llvm::Module& module,
                   llvm::OptimizationLevel level, Hash input)
    : session_(session) {
  const auto arguments = own_arguments();
  if (const auto flag = std::ranges::find(arguments, "-o"); arguments.end() - flag > 1) {
    object_ = resolved(flag[1]);
  }
  if (const auto flag = std::ranges::find(arguments, "-dependency-file");
      arguments.end() - flag > 1 && flag[1] != "-") {
    record_.dependencies = resolved(flag[1]);
  }
  record_.command = environment(kCommandVariable);
  record_.source = resolved(source_of(module));
  record_.folder = resolved(".");
  record_.arguments = for_trials(arguments);
  record_.outputs = {object_};
  if (const std::string output = environment(kOutputVariable); !output.empty()) {
    record_.outputs.push_back(resolved(output));
  }
  record_.target = module.getTargetTriple().str();
  record_.llvm = LLVM_VERSION_STRING;
  if (!is_whole_program())
    record_.source_hash = hash_source(read_file(record_.source).value_or(""));
  record_.flags = hash_flags(record_.arguments);
  record_.input = input;
  record_.floats = floats_in(module);
  for (const llvm::Function& function : module) {
    if (function.hasLinkOnceLinkage()) record_.mergeable.insert(function.getName().str());
  }

  if (level == llvm::OptimizationLevel::O0) {
    record_.skipped = "it is compiled without optimization; add -Oz or -O3 to the build's flags";
  } else if (!is_contained(arguments, "-emit-obj")) {
    record_.skipped = "clang does not compile it straight to an object file";
  } else {
    std::string bitcode;
    llvm::raw_string_ostream stream(bitcode);
    llvm::WriteBitcodeToFile(module, stream, /*ShouldPreserveUseListOrder=*/true);
    record_.id = combine(hash_text(bitcode), hash_text(llvm::join(record_.arguments, "\n")));
    record_.has_side_outputs = llvm::any_of(arguments, is_side_output);
    record_.bitcode = session_file(session, record_.id, kBitcode);
    if (!is_file(record_.bitcode)) save(record_.bitcode, bitcode);
  }
}

Recorder::~Recorder() {
  if (record_.skipped.empty()) {
    // Without an object the compile has failed, or it was a probe that writes to /dev/null.
    const std::string bytes = read_file(object_).value_or("");
    const auto object = measure_object(bytes);
    if (!object) return;
    record_.object = *object;
    record_.seconds = static_cast<double>(std::clock() - began_) / CLOCKS_PER_SEC;
    const fs::path first = session_file(session_, record_.id, kFirstObject);
    if (is_file(session_ / kKeepingObjects) && !is_file(first)) {
      save(first, bytes);
      save(fs::path(first).replace_extension(kFirstDependencies),
           read_file(record_.dependencies).value_or(""));
    }
  }
  must(is_whole_program() ? write_message(fs::path(object_).parent_path() / kProgramRecord, record_)
                          : save_record(session_, record_));
}

}  // namespace hone
