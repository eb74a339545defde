// One run of LLVM's parser over one text.
#pragma once

#include <set>

#include "assembly/assembler.h"
#include "assembly/llvm.h"

namespace hone::assembly {

struct Tools {
  const llvm::Target* target = nullptr;
  llvm::Triple triple;
  llvm::MCTargetOptions options;
  std::unique_ptr<llvm::MCRegisterInfo> registers;
  std::unique_ptr<llvm::MCAsmInfo> syntax;
  std::unique_ptr<llvm::MCInstrInfo> instructions;
  std::unique_ptr<llvm::MCSubtargetInfo> cpu;
  std::unique_ptr<llvm::MCInstPrinter> printer;
  std::set<std::string, std::less<>> features;

  // All but its bytes.
  Cost timing(const llvm::MCInst& instruction) const;

  // As LLVM prints it, without a prefix.
  std::string name_of(llvm::MCRegister number) const;
  std::optional<machine::Register> register_of(const machine::Description& description,
                                               llvm::MCRegister number) const;
};

// By the names that descriptions use.
std::set<std::string, std::less<>> features_of(const llvm::MCSubtargetInfo& cpu);

class Session {
 public:
  Session(const Tools& tools, std::string_view text, const std::string& file);
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session() = default;

  // The error is the first that was reported.
  Result<> parse(llvm::MCStreamer& streamer, bool follows_lines = false);

  // The words of the instruction, one space apart.
  std::string print(const llvm::MCInst& instruction) const;

  std::string encode(const llvm::MCInst& instruction);

  const Tools& tools;
  llvm::SourceMgr sources;
  llvm::MCContext context;
  llvm::MCAsmParser* parsing = nullptr;  // While it runs.

 private:
  void report(const llvm::SMDiagnostic& diagnostic);

  std::unique_ptr<llvm::MCObjectFileInfo> sections_;
  std::unique_ptr<llvm::MCCodeEmitter> encoder_;
  std::string error_;
};

// Takes no notice of anything.
class Listener : public llvm::MCStreamer {
 public:
  explicit Listener(Session& session) : MCStreamer(session.context) {
    session.tools.target->createNullTargetStreamer(*this);
  }

  bool emitSymbolAttribute(llvm::MCSymbol* /*symbol*/, llvm::MCSymbolAttr /*attribute*/) override {
    return true;
  }
  void emitCommonSymbol(llvm::MCSymbol* /*symbol*/, uint64_t /*size*/,
                        llvm::Align /*alignment*/) override {}
};

// The one instruction in a text, and its bytes.
Result<std::pair<llvm::MCInst, std::string>> assemble(Session& session);

}  // namespace hone::assembly
