#include "link/inputs.h"

#include <llvm/BinaryFormat/Magic.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/Module.h>
#include <llvm/Object/Archive.h>
#include <llvm/Object/ArchiveWriter.h>
#include <llvm/Support/TargetSelect.h>

#include <deque>

namespace hone::link {
namespace {

template <class Value>
Result<Value> checked_value(llvm::Expected<Value> value) {
  if (!value) return failure("{}", llvm::toString(value.takeError()));
  return std::move(*value);
}

bool is_bitcode(llvm::StringRef bytes) {
  return llvm::identify_magic(bytes) == llvm::file_magic::bitcode;
}

// A linker merges the modules that have no summary, and keeps even their dead code.
Result<std::string> as_plain_module(llvm::MemoryBufferRef buffer) {
  llvm::LLVMContext context;
  const auto module = HONE_TRY(checked_value(llvm::parseBitcodeFile(buffer, context)));
  // It must be the same in all, and clang sets it by the kind of LTO.
  module->setModuleFlag(llvm::Module::Error, "EnableSplitLTOUnit", 1U);
  std::string bytes;
  llvm::raw_string_ostream stream(bytes);
  llvm::WriteBitcodeToFile(*module, stream);
  return bytes;
}

Result<std::string> archive_of(llvm::ArrayRef<llvm::NewArchiveMember> members) {
  const auto buffer = HONE_TRY(checked_value(llvm::writeArchiveToBuffer(
      members, llvm::SymtabWritingMode::NormalSymtab, llvm::object::Archive::K_GNU,
      /*Deterministic=*/true, /*Thin=*/false)));
  return buffer->getBuffer().str();
}

// An input as each of the two links is to see it.
struct Halves {
  std::string merging;
  std::string native;
};

// Nothing for a library without bitcode.
Result<std::optional<Halves>> split_archive(llvm::MemoryBufferRef buffer,
                                            std::set<std::string>& archived) {
  const auto archive = HONE_TRY(checked_value(llvm::object::Archive::create(buffer)));
  llvm::Error error = llvm::Error::success();
  std::vector<llvm::object::Archive::Child> children;
  for (const auto& child : archive->children(error)) children.push_back(child);
  if (error) return failure("{}", llvm::toString(std::move(error)));
  std::deque<std::string> modules;
  std::vector<llvm::NewArchiveMember> merging;
  std::vector<llvm::NewArchiveMember> native;
  std::set<uint64_t> native_places;
  for (const auto& child : children) {
    llvm::MemoryBufferRef member = HONE_TRY(checked_value(child.getMemoryBufferRef()));
    if (is_bitcode(member.getBuffer())) {
      member = {modules.emplace_back(HONE_TRY(as_plain_module(member))),
                member.getBufferIdentifier()};
    } else {
      native.emplace_back(member);
      native_places.insert(child.getChildOffset());
    }
    merging.emplace_back(member);
  }
  for (const auto& symbol : archive->symbols()) {
    if (native_places.contains(HONE_TRY(checked_value(symbol.getMember())).getChildOffset()))
      archived.emplace(symbol.getName());
  }
  if (modules.empty()) return std::nullopt;
  return Halves{HONE_TRY(archive_of(merging)), HONE_TRY(archive_of(native))};
}

Result<std::optional<Halves>> split(const fs::path& path, std::set<std::string>& archived) {
  const auto file = llvm::MemoryBuffer::getFile(path.string());
  if (!file) return std::nullopt;
  if (is_bitcode((*file)->getBuffer()))
    return Halves{HONE_TRY(as_plain_module(**file)), HONE_TRY(archive_of({}))};
  if (llvm::identify_magic((*file)->getBuffer()) != llvm::file_magic::archive) return std::nullopt;
  return split_archive(**file, archived);
}

// Finds files as ld and lld do.
class Libraries {
 public:
  explicit Libraries(const std::vector<std::string>& command) {
    for (size_t at = 1; at < command.size(); ++at) {
      if (command[at - 1] == "-L") folders_.emplace_back(command[at]);
      if (command[at].size() > 2 && command[at].starts_with("-L"))
        folders_.emplace_back(command[at].substr(2));
    }
  }

  // Arguments come in their order. Empty for one that names no file.
  fs::path file_for(const std::string& argument) {
    const auto is_any = [&](std::initializer_list<std::string_view> flags) {
      return std::ranges::contains(flags, argument);
    };
    if (is_any({"-Bstatic", "-static", "-dn", "-non_shared"})) is_static_.back() = true;
    if (is_any({"-Bdynamic", "-dy", "-call_shared"})) is_static_.back() = false;
    if (argument == "--push-state") is_static_.push_back(is_static_.back());
    if (argument == "--pop-state" && is_static_.size() > 1) is_static_.pop_back();
    if (!argument.starts_with("-l")) return argument.starts_with('-') ? "" : argument;
    for (const fs::path& folder : folders_) {
      const std::string stem = folder / ("lib" + argument.substr(2));
      if (!is_static_.back() && is_file(stem + ".so")) return {};
      fs::path path =
          argument.starts_with("-l:") ? folder / argument.substr(3) : fs::path(stem + ".a");
      if (is_file(path)) return path;
    }
    return {};
  }

 private:
  std::vector<fs::path> folders_;
  std::deque<bool> is_static_ = {false};
};

}  // namespace

fs::path source_of_input(const fs::path& path) {
  const auto file = llvm::MemoryBuffer::getFile(path.string());
  if (!file || !is_bitcode((*file)->getBuffer())) return path;
  llvm::LLVMContext context;
  const auto module = checked_value(llvm::getLazyBitcodeModule(**file, context, true));
  return module ? fs::path((*module)->getSourceFileName()) : path;
}

Result<Inputs> sort_inputs(const std::vector<std::string>& command, const fs::path& folder) {
  // A module's symbols include those of its assembly.
  llvm::InitializeAllTargetInfos();
  llvm::InitializeAllTargetMCs();
  llvm::InitializeAllAsmParsers();
  Inputs inputs = {command, command, 0, {}, {}};
  Libraries libraries(command);
  for (size_t at = 1; at < command.size(); ++at) {
    const fs::path path = libraries.file_for(command[at]);
    if (command[at - 1] == "-o" || !is_file(path)) continue;
    const auto halves = split(path, inputs.archived);
    if (!halves) return failure("{}: {}", path.string(), halves.error().message);
    const std::optional<Halves>& both = *halves;
    if (!both) continue;
    // A linker script may name a library.
    const auto write = [&](const char* half, const std::string& bytes, std::string& argument) {
      const fs::path own = folder / formatted("{}-{}", half, at);
      fs::create_directory(own);
      argument = own / path.filename();
      return write_atomically(argument, bytes, Durability::None);
    };
    HONE_CHECK(write("merging", both->merging, inputs.merging[at]));
    HONE_CHECK(write("native", both->native, inputs.native[at]));
    inputs.originals[inputs.native[at]] = path;
    if (inputs.first_bitcode == 0) inputs.first_bitcode = at;
  }
  return inputs;
}

}  // namespace hone::link
