// A module as a program for the simulator. docs/iloc.md gives the form.
#include <llvm/Analysis/ConstantFolding.h>

#include "expand/expansion.h"
#include "expand/generate.h"
#include "support/progress.h"

namespace hone::expand {

using namespace llvm;
using backend::Symbol;

namespace {

constexpr size_t kNumbersInLine = 12;

std::string directive_for(uint64_t bytes) {
  return std::array{".byte", ".half", ".word", ".long"}[std::countr_zero(bytes)];
}

std::string checked(const std::string& name) {
  if (name.empty() || isDigit(name[0]) || any_of(name, [](char byte) {
        return isASCII(byte) && !isAlnum(byte) && !StringRef("_.$").contains(byte);
      }))
    throw Unsupported(formatted("'{}' cannot be a name in ILOC", printable(name)));
  return name;
}

std::string value_text(const Constant& constant, const DataLayout& layout) {
  GlobalValue* global = nullptr;
  APInt offset;
  if (const auto* integer = dyn_cast<ConstantInt>(&constant))
    return toString(integer->getValue(), 10, integer->getBitWidth() > 1);
  if (const auto* real = dyn_cast<ConstantFP>(&constant))
    return toString(real->getValue().bitcastToAPInt(), 10, true);
  if (IsConstantOffsetFromGlobal(const_cast<Constant*>(&constant), global, offset, layout))
    return "@" + checked(symbol_name(*global)) +
           (offset.isZero() ? "" : formatted("{:+}", offset.getSExtValue()));
  const auto* expression = dyn_cast<ConstantExpr>(&constant);
  if (expression != nullptr && expression->isCast())
    return value_text(*expression->getOperand(0), layout);
  if (expression == nullptr || expression->getOpcode() != Instruction::Sub)
    throw Unsupported("a global has an unusual initial value");
  const std::string subtracted = value_text(*expression->getOperand(1), layout);
  if (subtracted.find_first_of("+-") != std::string::npos)
    throw Unsupported("a global has an unusual initial value");
  return value_text(*expression->getOperand(0), layout) + "-" + subtracted;
}

class DataWriter {
 public:
  DataWriter(const DataLayout& layout, std::string& text) : layout_(layout), text_(text) {}

  void write(const GlobalVariable& global) {
    text_ += formatted("\n  .align {}\n{}:", layout_.getPreferredAlign(&global).value(),
                       checked(symbol_name(global)));
    put(*global.getInitializer(), 0);
    pad(std::max<uint64_t>(layout_.getTypeAllocSize(global.getValueType()), 1));
    text_ += '\n';
  }

 private:
  void pad(uint64_t offset) {
    if (offset > written_) text_ += formatted("\n  .space {}", offset - written_);
    if (offset > written_) count_ = kNumbersInLine;
    written_ = offset;
  }

  void put(const Constant& constant, uint64_t offset) {
    Type* type = constant.getType();
    if (constant.isNullValue() || isa<UndefValue>(constant)) return;
    if (type->isAggregateType() || type->isVectorTy()) {
      const StructLayout* fields =
          type->isStructTy() ? layout_.getStructLayout(cast<StructType>(type)) : nullptr;
      for (unsigned at = 0; const Constant* member = constant.getAggregateElement(at); ++at)
        put(*member,
            offset + (fields != nullptr ? fields->getElementOffset(at)
                                        : at * layout_.getTypeAllocSize(member->getType())));
      return;
    }
    const uint64_t bytes = layout_.getTypeStoreSize(type);
    if (!std::has_single_bit(bytes) || bytes > 8) {
      const auto* integer = dyn_cast<ConstantInt>(&constant);
      if (integer == nullptr) refuse(*type);
      for (uint64_t at = 0; at < bytes; ++at)
        put(*ConstantInt::get(type->getContext(),
                              integer->getValue().zext(8 * bytes).extractBits(8, 8 * at)),
            offset + at);
      return;
    }
    pad(offset);
    const bool goes_on = std::exchange(last_bytes_, bytes) == bytes && count_ < kNumbersInLine;
    count_ = goes_on ? count_ + 1 : 1;
    text_ += (goes_on ? ", " : "\n  " + directive_for(bytes) + " ") + value_text(constant, layout_);
    written_ += bytes;
  }

  const DataLayout& layout_;
  std::string& text_;
  uint64_t written_ = 0;
  uint64_t last_bytes_ = 0;
  size_t count_ = 0;
};

void add_function(const Function& function, const backend::Code& code, size_t& labels,
                  std::string& text) {
  std::vector<std::string> names;
  std::vector<bool> is_used(code.symbols.size());
  for (const machine::Operand& operand : code.operands) {
    if (operand.symbol != machine::kNoSymbol) is_used[operand.symbol] = true;
  }
  text += '\n';
  for (const auto [index, symbol] : enumerate(code.symbols)) {
    const bool is_odd = symbol.kind == Symbol::Kind::Slot && any_of(symbol.name, [](char byte) {
                          return !isAlnum(byte) && byte != '_' && byte != '.';
                        });
    names.push_back(symbol.name.empty() || is_odd ? formatted(".L{}", labels++)
                                                  : "@" + checked(symbol.name));
    if (symbol.kind == Symbol::Kind::Slot && is_used[index])
      text += formatted("{} = {}\n", names.back(), symbol.offset);
  }
  text += checked(symbol_name(function)) + ":\n" + print(code, names);
  for (const auto [index, symbol] : enumerate(code.symbols)) {
    if (symbol.kind != Symbol::Kind::Table) continue;
    text += names[index] + ":\n";
    for (const Index label : symbol.labels)
      text += formatted("  .word {}-{}\n", names[label], names[index]);
  }
}

}  // namespace

Result<std::string> program_text(const Module& module, const Codes& codes) {
  std::string text = formatted("// {}\n", printable(module.getSourceFileName()));
  try {
    if (!module.alias_empty() || !module.getModuleInlineAsm().empty() ||
        module.getNamedGlobal("llvm.global_ctors") != nullptr ||
        module.getNamedGlobal("llvm.global_dtors") != nullptr)
      throw Unsupported("ILOC has no aliases, constructors or inline assembly");
    size_t labels = 0;
    for (const auto& [function, code] : codes) add_function(*function, code, labels, text);
    for (const GlobalVariable& global : module.globals()) {
      if (global.hasInitializer() && !global.getName().starts_with("llvm."))
        DataWriter(module.getDataLayout(), text).write(global);
    }
  } catch (const Unsupported& why) {
    return failure("{}: {}", printable(module.getSourceFileName()), why.what());
  }
  return text;
}

}  // namespace hone::expand
