#include "assembly/source.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/BinaryFormat/Magic.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/StringSaver.h>

#include <regex>
#include <set>

#include "assembly/signature.h"
#include "support/format.h"
#include "support/process.h"

namespace hone::assembly {
namespace {

constexpr size_t kNamesShown = 8;
constexpr size_t kMaxAssemblyBytes = 256 << 20;

// What clang prints. If it fails, that is the error.
Result<std::string> run_clang(std::vector<std::string> arguments, const fs::path& folder) {
  const Command clang = {.arguments = std::move(arguments), .log = folder / "log"};
  const int status = HONE_TRY(run_to_end(clang));
  if (status != 0) return bad_input("{}", complaint_of(clang, status));
  return read_file(clang.log);
}

bool answers_to(const std::string& symbol, const std::string& name) {
  static const std::regex rust_hash("::h[0-9a-f]{16}$");
  std::string plain = llvm::demangle(symbol);
  if (plain == name) return true;
  if (llvm::ItaniumPartialDemangler parts;
      !parts.partialDemangle(symbol.c_str()) && parts.isFunction()) {
    const std::unique_ptr<char, decltype(&std::free)> found(parts.getFunctionName(nullptr, nullptr),
                                                            std::free);
    plain = found.get();
  }
  return ("::" + std::regex_replace(plain, rust_hash, "")).ends_with("::" + name);
}

Result<Function> find_function(machine::Listing listing, const fs::path& file,
                               const std::string& name) {
  std::vector<std::string> all;
  std::vector<std::string> wanted;
  for (const machine::Symbol& symbol : listing.symbols) {
    if (symbol.line && !symbol.name.starts_with('.')) all.push_back(symbol.name);
  }
  const bool is_exact = std::ranges::count(all, name) != 0;
  std::ranges::copy_if(all, std::back_inserter(wanted), [&](const std::string& symbol) {
    return is_exact ? symbol == name : answers_to(symbol, name);
  });
  if (wanted.size() > 1)
    return bad_input("{}: '{}' names several functions; give one of {}", file.string(), name,
                     join(wanted, ", "));
  if (wanted.empty()) {
    const std::string others = formatted(
        "it has {}{}", join(std::span(all).first(std::min(all.size(), kNamesShown)), ", "),
        all.size() > kNamesShown ? " and more" : "");
    return bad_input("{}: there is no code for '{}'; {}", file.string(), name,
                     all.empty() ? "the file has no plain function in an executable section; an "
                                   "unused static or inline one is left out"
                                 : others);
  }
  const size_t entry =
      std::ranges::find(listing.symbols, wanted[0], &machine::Symbol::name)->line.value_or(0);
  return Function{std::move(listing), entry, wanted[0]};
}

// Makes the lines of a file of IR the lines of its code.
void add_lines(llvm::Module& module, const llvm::AsmParserContext& lines, const std::string& name) {
  llvm::StripDebugInfo(module);
  llvm::DIBuilder builder(module);
  llvm::DIFile* file = builder.createFile(name, "");
  builder.createCompileUnit(llvm::DISourceLanguageName(llvm::dwarf::DW_LANG_C), file, "", false, "",
                            0, "", llvm::DICompileUnit::LineTablesOnly);
  for (llvm::Function& function : module) {
    const auto start = lines.getFunctionLocation(&function);
    if (function.isDeclaration() || !start) continue;
    const unsigned first = start->Start.Line + 1;
    function.setSubprogram(builder.createFunction(
        file, function.getName(), "", file, first, builder.createSubroutineType({}), first,
        llvm::DINode::FlagZero, llvm::DISubprogram::SPFlagDefinition));
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
      const unsigned line =
          lines.getInstructionLocation(&instruction).value_or(*start).Start.Line + 1;
      instruction.setDebugLoc(
          llvm::DILocation::get(module.getContext(), line, 0, function.getSubprogram()));
    }
  }
  builder.finalize();
  if (llvm::getDebugMetadataVersionFromModule(module) == 0)
    module.addModuleFlag(llvm::Module::Warning, "Debug Info Version", llvm::DEBUG_METADATA_VERSION);
}

Result<std::unique_ptr<llvm::Module>> parse_ir(std::string_view text, const std::string& name,
                                               llvm::LLVMContext& context,
                                               llvm::AsmParserContext* lines) {
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  llvm::SMDiagnostic error;
  auto module = llvm::parseIR({text, name}, error, context, {}, lines);
  if (!module)
    return bad_input("{}:{}:{}: {}", name, std::max(1, error.getLineNo()), error.getColumnNo() + 1,
                     error.getMessage().str());
  std::string faults;
  if (llvm::raw_string_ostream stream(faults); llvm::verifyModule(*module, &stream))
    return bad_input("{}: {}", name, llvm::StringRef(faults).rtrim().str());
  return module;
}

void inspect(const llvm::Function& typed, const fs::path& file, Function& function) {
  for (const llvm::Instruction& instruction : llvm::instructions(typed)) {
    const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
    function.has_inline_assembly |= call != nullptr && call->isInlineAsm();
    const llvm::Value* pointer = llvm::getLoadStorePointerOperand(&instruction);
    const bool is_local =
        pointer != nullptr && llvm::isa<llvm::AllocaInst>(llvm::getUnderlyingObject(pointer));
    if (is_local || (!instruction.isVolatile() && !instruction.isAtomic())) continue;
    const llvm::DebugLoc& at = instruction.getDebugLoc();
    function.obstacle =
        formatted("{}:{}: a volatile or atomic access", file.string(), at ? at.getLine() : 0);
    return;
  }
}

class Loader {
 public:
  Loader(const Toolchain& toolchain, const fs::path& file, const fs::path& folder,
         const std::vector<std::string>& flags)
      : toolchain_(toolchain), file_(file), folder_(folder), flags_(flags) {}

  Result<machine::Listing> listing(std::string_view text, Lines lines) const {
    if (text.size() > kMaxAssemblyBytes)
      return bad_input("{}: this is more than 256 MiB of assembly", file_.string());
    return toolchain_.assembler.read(*toolchain_.description, text, file_, lines);
  }

  // Hone's own flags come last, and win.
  Result<std::string> compile(const fs::path& input, const std::vector<std::string>& own) const {
    const fs::path output = folder_ / "output";
    std::vector<std::string> command = {toolchain_.clang};
    std::ranges::copy(toolchain_.flags, std::back_inserter(command));
    command.append_range(flags_);
    std::ranges::copy(own, std::back_inserter(command));
    command.insert(command.end(), {"-w", "-fno-lto", "-o", output, "--", input});
    HONE_CHECK(run_clang(command, folder_));
    return read_file(output);
  }

  Result<Function> compiled(const fs::path& input, const std::string& name) const {
    const std::string assembly = HONE_TRY(compile(input, {"-S"}));
    Function function =
        HONE_TRY(find_function(HONE_TRY(listing(assembly, Lines::Compiled)), file_, name));
    const std::string text =
        HONE_TRY(compile(input, {"-S", "-emit-llvm", kSourceLines, "-fno-discard-value-names"}));
    llvm::LLVMContext context;
    const auto module = HONE_TRY(parse_ir(text, file_, context, nullptr));
    const llvm::Function* typed = module->getFunction(function.symbol);
    if (typed == nullptr) return function;
    inspect(*typed, file_, function);
    const auto interface = interface_of(*typed, toolchain_.description->convention);
    if (interface) {
      function.interface = *interface;
    } else if (function.obstacle.empty()) {
      function.obstacle =
          function.listing.lines[function.entry].where + ": " + interface.error().message;
    }
    return function;
  }

  Result<Function> from_ir(std::string_view text, const std::string& name) const {
    llvm::LLVMContext context;
    llvm::AsmParserContext lines;
    const auto module = HONE_TRY(parse_ir(text, file_, context, &lines));
    const llvm::Triple wanted(toolchain_.description->triple);
    if (const llvm::Triple& own = module->getTargetTriple();
        !own.empty() && (own.getArch() != wanted.getArch() || !own.isOSBinFormatELF()))
      return bad_input("{}: this is IR for {}, not for {}", file_.string(), own.str(),
                       wanted.str());
    if (llvm::identify_magic(text) != llvm::file_magic::bitcode &&
        std::ranges::contains(flags_, std::string_view(kSourceLines)))
      add_lines(*module, lines, file_);
    std::string lined;
    llvm::raw_string_ostream(lined) << *module;
    HONE_CHECK(write_atomically(folder_ / "lined.ll", lined));
    return compiled(folder_ / "lined.ll", name);
  }

 private:
  const Toolchain& toolchain_;
  const fs::path& file_;
  const fs::path& folder_;
  const std::vector<std::string>& flags_;
};

}  // namespace

Result<Cpu> chosen_cpu(const std::string& clang, const std::vector<std::string>& flags) {
  const TemporaryFolder folder = HONE_TRY(TemporaryFolder::create());
  std::vector<std::string> command = {clang, "-###", "-w", "-S", "-x", "ir", "/dev/null"};
  std::ranges::copy(flags, std::back_inserter(command));
  const std::string printed = HONE_TRY(run_clang(command, folder.path()));
  llvm::BumpPtrAllocator memory;
  llvm::StringSaver saver(memory);
  llvm::SmallVector<const char*> words;
  llvm::cl::TokenizeGNUCommandLine(printed, saver, words);
  Cpu cpu;
  for (size_t at = 1; at < words.size(); ++at) {
    const std::string_view option = words[at - 1];
    if (option == "-triple") cpu.triple = words[at];
    if (option == "-target-cpu") cpu.name = words[at];
    if (option == "-target-feature") cpu.features += std::string(words[at]) + ",";
  }
  return cpu;
}

Result<Toolchain> choose_toolchain(const std::string& clang, const std::vector<std::string>& flags,
                                   const fs::path& description) {
  const Cpu cpu = HONE_TRY(chosen_cpu(clang, flags));
  const llvm::Triple triple(cpu.triple);
  auto machine = HONE_TRY(machine::load_target(triple.getArchName(), description));
  if (triple.isX32() || triple.getEnvironment() == llvm::Triple::GNUILP32)
    return bad_input("Hone has no description of {}", cpu.triple);
  return Toolchain{clang, flags, std::move(machine), HONE_TRY(Assembler::create(cpu))};
}

Result<Function> read_function(const Toolchain& toolchain, std::string_view text,
                               const fs::path& file, const std::string& name) {
  return find_function(HONE_TRY(toolchain.assembler.read(*toolchain.description, text, file)), file,
                       name);
}

Result<Function> load_function(const Toolchain& toolchain, const fs::path& file,
                               const std::string& name, const std::vector<std::string>& flags) {
  const auto text = read_file(file);
  if (!text) return bad_input("{}", text.error().message);
  const TemporaryFolder folder = HONE_TRY(TemporaryFolder::create());
  const Loader loader(toolchain, file, folder.path(), flags);
  const std::string kind = llvm::StringRef(file.extension().string()).lower();
  if (file.extension() == ".S") {
    const std::string expanded = HONE_TRY(loader.compile(file, {"-E"}));
    return find_function(HONE_TRY(loader.listing(expanded, Lines::Preprocessed)), file, name);
  }
  if (kind == ".s" || kind == ".asm")
    return find_function(HONE_TRY(loader.listing(*text, Lines::Own)), file, name);
  if (kind == ".ll" || kind == ".bc") return loader.from_ir(*text, name);
  if (!std::set<std::string_view>{".c", ".cc", ".cpp", ".cxx", ".c++", ".i", ".ii"}.contains(kind))
    return bad_input(
        "{}: expected C or C++ (.c, .cc, .cpp), LLVM IR (.ll, .bc) or assembly (.s, .S)",
        file.string());
  return loader.compiled(file, name);
}

}  // namespace hone::assembly
