// LLVM's instructions as the form's few operations. A pointer is its address.
#pragma once

#include <map>

#include "prune/names.h"

namespace hone::prune {

class Translator {
 public:
  Translator(Form& form, Names& names, const llvm::DataLayout& layout)
      : form_(form), names_(names), layout_(layout) {}

  // 0 for a type that the form cannot hold.
  unsigned width_of(const llvm::Type* type) const;

  // Asks for a value, and for all that it is computed from. This comes before any translation.
  void want(llvm::Value& value);

  // Does nothing unless the instruction is wanted. A phi is left without operands.
  void translate(llvm::Instruction& instruction);

  // The current name.
  Id name(llvm::Value& value);

 private:
  struct Entry {
    unsigned uses = 0;
    Id node = 0;
  };

  llvm::SmallVector<llvm::Value*, 3> inputs_of(llvm::Instruction& instruction) const;
  Id compute(llvm::Instruction& instruction);
  Id arithmetic(llvm::BinaryOperator& instruction);
  Id conversion(llvm::CastInst& instruction);
  Id address(llvm::GetElementPtrInst& instruction);
  Id intrinsic(llvm::IntrinsicInst& call);
  Values known_of(llvm::Instruction& instruction);
  Values entries_of_table(llvm::LoadInst& load);

  Form& form_;
  Names& names_;
  const llvm::DataLayout& layout_;
  llvm::DenseMap<llvm::Value*, Entry> wanted_;
  std::map<std::tuple<llvm::Value*, llvm::Type*, uint64_t, uint64_t>, Values> tables_;
};

}  // namespace hone::prune
