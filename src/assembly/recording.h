// All that LLVM's parser reports of a file, before symbols are resolved.
#pragma once

#include <deque>

#include "assembly/session.h"

namespace hone::assembly {

struct Statement {
  machine::Line line;
  std::optional<llvm::MCInst> instruction = {};
};

struct Section {
  const llvm::MCSectionELF* elf = nullptr;
  bool is_code = false;
  bool is_laid_out = true;
  bool keeps_bytes = false;
  std::vector<Statement> statements = {};
  uint64_t size = 0;
  uint64_t alignment = 1;
  std::string bytes = {};
  std::map<uint64_t, std::pair<const llvm::MCExpr*, unsigned>> patches = {};
  std::map<uint64_t, std::vector<const llvm::MCSymbol*>> labels = {};  // By statement or byte.
};

struct Declared {
  machine::Symbol symbol;
  bool is_weak = false;
  bool is_indirect = false;  // Its code only chooses the function.
  const Section* section = nullptr;
  uint64_t position = 0;
  const llvm::MCExpr* size = nullptr;
};

struct Recording {
  std::deque<Section> sections;
  std::unordered_map<const llvm::MCSymbol*, Declared> symbols;
  std::vector<const llvm::MCSymbol*> aliases;
};

Result<Recording> record(Session& session, const std::string& file, Lines lines);

}  // namespace hone::assembly
