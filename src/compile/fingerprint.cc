#include "compile/fingerprint.h"

#include <llvm/Config/llvm-config.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/Operator.h>

namespace hone {

using namespace llvm;

// Turns IR into a list of words. A portable walk uses no addresses, and skips metadata.
class FunctionHasher::Walker {
 public:
  explicit Walker(bool portable) : portable_(portable) {}

  Hash hash(const Function& function) {
    words_.clear();
    numbers_.clear();
    constants_.clear();
    for (const Argument& argument : function.args()) number(&argument);
    add(type(function.getFunctionType()), attributes(function.getAttributes()),
        function.getCallingConv(), function.getLinkage(), function.isDSOLocal());
    for (const BasicBlock& block : function) {
      add(number(&block));
      for (const Instruction& instruction : block) add_instruction(instruction);
    }
    return XXH3_64bits(words_.data(), words_.size() * sizeof(uint64_t));
  }

  Hash constant(const Constant* value) {
    if (!portable_ && isa<ConstantData>(value)) return address(value);
    if (const auto known = constants_.find(value); known != constants_.end()) return known->second;
    Hash hash = combine(type(value->getType()), value->getValueID());
    if (const auto* global = dyn_cast<GlobalValue>(value)) {
      hash = combine(hash, hash_text(global->getName()));
      // A pass may make a table, whose name says nothing of its contents.
      const auto* table = dyn_cast<GlobalVariable>(global);
      if (!portable_ && table != nullptr && table->hasLocalLinkage()) {
        constants_[value] = hash;
        hash = combine(hash, constant(table->getInitializer()));
      }
    } else if (const auto* integer = dyn_cast<ConstantInt>(value)) {
      hash = bits(hash, integer->getValue());
    } else if (const auto* real = dyn_cast<ConstantFP>(value)) {
      hash = bits(hash, real->getValueAPF().bitcastToAPInt());
    } else if (const auto* data = dyn_cast<ConstantDataSequential>(value)) {
      hash = combine(hash, hash_text(data->getRawDataValues()));
    } else if (!isa<BlockAddress>(value)) {
      hash =
          combine(combine(hash, Operator::getOpcode(value)), value->getRawSubclassOptionalData());
      if (const auto* offset = dyn_cast<GEPOperator>(value)) {
        hash = combine(hash, type(offset->getSourceElementType()));
      }
      for (const Use& part : value->operands())
        hash = combine(hash, constant(cast<Constant>(part)));
    }
    return constants_[value] = hash;
  }

 private:
  static uint64_t address(const void* pointer) { return reinterpret_cast<uintptr_t>(pointer); }

  static Hash bits(Hash seed, const APInt& value) {
    return combine_all(seed, ArrayRef(value.getRawData(), value.getNumWords()));
  }

  template <class... Words>
  void add(Words... words) {
    (words_.push_back(static_cast<uint64_t>(words)), ...);
  }

  // Things are numbered in the order in which the walk first meets them.
  uint64_t number(const void* thing) {
    return numbers_.try_emplace(thing, numbers_.size()).first->second;
  }

  Hash type(const Type* type) {
    if (!portable_) return address(type);
    if (const auto known = texts_.find(type); known != texts_.end()) return known->second;
    Hash hash = combine(type->getTypeID(), type->getPrimitiveSizeInBits().getKnownMinValue());
    if (type->isArrayTy()) hash = combine(hash, type->getArrayNumElements());
    for (const Type* part : type->subtypes()) hash = combine(hash, this->type(part));
    return texts_[type] = hash;
  }

  Hash attributes(const AttributeList& list) {
    if (!portable_ || list.isEmpty()) return address(list.getRawPointer());
    const auto [known, fresh] = texts_.try_emplace(list.getRawPointer(), 0);
    if (fresh) {
      for (const unsigned index : list.indexes()) {
        known->second = combine(known->second, hash_text(list.getAsString(index)));
      }
    }
    return known->second;
  }

  Hash operand(const Value* value) {
    if (const auto* fixed = dyn_cast<Constant>(value)) return constant(fixed);
    if (const auto* text = dyn_cast<InlineAsm>(value)) {
      return portable_ ? hash_text(text->getConstraintString()) : address(text);
    }
    if (const auto* wrapped = dyn_cast<MetadataAsValue>(value)) {
      return portable_ ? 0 : metadata(wrapped->getMetadata());
    }
    return number(value);
  }

  // Passes make new distinct nodes for loops and scopes, so those go by their shape.
  Hash metadata(const Metadata* item) {
    const auto* node = dyn_cast_or_null<MDNode>(item);
    if (node == nullptr) return address(item);
    const size_t met = numbers_.size();
    const uint64_t own = number(node);
    if (numbers_.size() > met) {
      for (const MDOperand& part : node->operands()) add(metadata(part));
    }
    return own;
  }

  void add_instruction(const Instruction& instruction) {
    add(number(&instruction), instruction.getOpcode(), type(instruction.getType()),
        instruction.getRawSubclassOptionalData());
    for (const Use& use : instruction.operands()) add(operand(use));
    add_particulars(instruction);
    if (portable_ || !instruction.hasMetadataOtherThanDebugLoc()) return;
    SmallVector<std::pair<unsigned, MDNode*>, 4> attached;
    instruction.getAllMetadataOtherThanDebugLoc(attached);
    for (const auto& [kind, node] : attached) {
      add(kind, kind == LLVMContext::MD_tbaa ? address(node) : metadata(node));
    }
  }

  void add_particulars(const Instruction& instruction) {
    if (const auto* load = dyn_cast<LoadInst>(&instruction)) {
      add(load->getAlign().value(), load->isVolatile(), load->getOrdering());
    } else if (const auto* store = dyn_cast<StoreInst>(&instruction)) {
      add(store->getAlign().value(), store->isVolatile(), store->getOrdering());
    } else if (const auto* offset = dyn_cast<GetElementPtrInst>(&instruction)) {
      add(type(offset->getSourceElementType()));
    } else if (const auto* compare = dyn_cast<CmpInst>(&instruction)) {
      add(compare->getPredicate());
    } else if (const auto* call = dyn_cast<CallBase>(&instruction)) {
      add(attributes(call->getAttributes()), call->getCallingConv(), call->isTailCall());
    } else if (const auto* phi = dyn_cast<PHINode>(&instruction)) {
      for (const BasicBlock* block : phi->blocks()) add(number(block));
    } else if (const auto* slot = dyn_cast<AllocaInst>(&instruction)) {
      add(type(slot->getAllocatedType()), slot->getAlign().value());
    } else if (const auto* choice = dyn_cast<SwitchInst>(&instruction)) {
      for (const auto& arm : choice->cases()) add(constant(arm.getCaseValue()));
    } else if (const auto* shuffle = dyn_cast<ShuffleVectorInst>(&instruction)) {
      add(combine_all(0, shuffle->getShuffleMask()));
    } else if (const auto* extract = dyn_cast<ExtractValueInst>(&instruction)) {
      add(combine_all(0, extract->getIndices()));
    } else if (const auto* insert = dyn_cast<InsertValueInst>(&instruction)) {
      add(combine_all(0, insert->getIndices()));
    } else if (const auto* update = dyn_cast<AtomicRMWInst>(&instruction)) {
      add(update->getOperation(), update->getOrdering());
    }
  }

  bool portable_;
  std::vector<uint64_t> words_;
  DenseMap<const void*, uint64_t> numbers_;
  DenseMap<const Constant*, Hash> constants_;
  DenseMap<const void*, Hash> texts_;
};

FunctionHasher::FunctionHasher() : walker_(std::make_unique<Walker>(/*portable=*/false)) {}

FunctionHasher::~FunctionHasher() = default;

Hash FunctionHasher::operator()(const Function& function) { return walker_->hash(function); }

Hash fingerprint(const Module& module, OptimizationLevel level) {
  FunctionHasher::Walker walker(/*portable=*/true);
  Hash hash = hash_text(LLVM_VERSION_STRING + module.getTargetTriple().str());
  hash = combine_all(hash, std::array<unsigned, 4>{level.getSpeedupLevel(), level.getSizeLevel(),
                                                   module.getPICLevel(), module.getPIELevel()});
  for (const Function& function : module) {
    hash = combine(combine(hash, hash_text(function.getName())), walker.hash(function));
  }
  for (const GlobalVariable& variable : module.globals()) {
    if (variable.hasPrivateLinkage()) continue;
    hash = combine(combine(hash, hash_text(variable.getName())), variable.getLinkage());
    if (variable.hasInitializer()) hash = combine(hash, walker.constant(variable.getInitializer()));
  }
  return hash;
}

}  // namespace hone
