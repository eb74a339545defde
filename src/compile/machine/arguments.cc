#include "compile/machine/arguments.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/CodeGen/MachineModuleInfo.h>
#include <llvm/CodeGen/TargetInstrInfo.h>
#include <llvm/CodeGen/TargetLowering.h>
#include <llvm/CodeGen/TargetRegisterInfo.h>
#include <llvm/CodeGen/TargetSubtargetInfo.h>

#include "compile/machine/passes.h"

namespace hone {

using namespace llvm;

namespace {

constexpr size_t kMostMoved = 12;

// A call, and the tokens before it that have yet to be given a place.
struct CallSite {
  MachineInstr* next;  // The first instruction that has one.
  SmallVector<size_t, kMostMoved> waiting;
};

// A piece of two leaves the stack pointer as it was, so only its pop counts, and only as a write.
auto operands_of(const Piece& piece) {
  return piece.size() == 1 ? piece[0]->operands() : piece[piece.size() / 2]->defs();
}

bool writes_memory(const Piece& piece) {
  return piece.size() == 1 && (piece[0]->mayStore() || piece[0]->hasOrderedMemoryRef());
}

bool uses_memory(const Piece& piece) { return piece.size() == 1 && piece[0]->mayLoadOrStore(); }

bool is_unread(const MachineOperand& operand) { return operand.isDef() && operand.isDead(); }

bool must_stay_before(const Piece& first, const Piece& second) {
  if ((writes_memory(first) && uses_memory(second)) ||
      (uses_memory(first) && writes_memory(second)))
    return true;
  const TargetRegisterInfo& registers = *first[0]->getMF()->getSubtarget().getRegisterInfo();
  const auto clashes = [&](const MachineOperand& one, const MachineOperand& other) {
    return one.isReg() && other.isReg() && one.getReg().isValid() && other.getReg().isValid() &&
           (one.isDef() || other.isDef()) && !(is_unread(one) && is_unread(other)) &&
           registers.regsOverlap(one.getReg(), other.getReg());
  };
  return any_of(operands_of(first), [&](const MachineOperand& one) {
    return any_of(operands_of(second),
                  [&](const MachineOperand& other) { return clashes(one, other); });
  });
}

class Ordering {
 public:
  Ordering(ArrayRef<Token> tokens, ArrayRef<Piece> pieces) : tokens_(tokens), pieces_(pieces) {}

  // The sites end alike so far. What most of them could have next comes next in those, and so on.
  void share(std::vector<CallSite> sites) const {
    MapVector<uint32_t, std::vector<std::pair<CallSite*, size_t>>> able;
    for (CallSite& site : sites) {
      for (const size_t token : site.waiting) {
        if (can_be_last(site, token)) able[tokens_[token].text].emplace_back(&site, token);
      }
    }
    auto choices = able.takeVector();
    std::ranges::stable_sort(choices, std::greater(), [&](const auto& choice) {
      return choice.second.size() * (1 + tokens_[choice.second[0].second].bytes);
    });
    for (auto& [text, users] : choices) {
      erase_if(users, [](const auto& user) { return user.first->waiting.empty(); });
      if (users.size() < 2) continue;
      std::vector<CallSite> alike;
      for (const auto& [site, token] : users) {
        if (site->waiting.empty()) continue;
        make_last(*site, token);
        alike.push_back(std::exchange(*site, {}));
      }
      share(std::move(alike));
    }
  }

 private:
  bool can_be_last(const CallSite& site, size_t token) const {
    return none_of(site.waiting, [&](size_t other) {
      return other > token && must_stay_before(pieces_[token], pieces_[other]);
    });
  }

  void make_last(CallSite& site, size_t token) const {
    const Piece& piece = pieces_[token];
    MachineBasicBlock& block = *site.next->getParent();
    // A debugger must not look for a value where it has yet to arrive.
    for (MachineInstr& passed : make_range(piece[0]->getIterator(), site.next->getIterator())) {
      if (passed.isDebugValue()) passed.setDebugValueUndef();
      passed.clearKillInfo();
    }
    for (MachineInstr* instruction : piece) block.splice(site.next, &block, instruction);
    site.next = piece[0];
    erase(site.waiting, token);
  }

  ArrayRef<Token> tokens_;
  ArrayRef<Piece> pieces_;
};

// For LLVM's outliner.
class ArgumentOrderer : public CodePass {
 public:
  ArgumentOrderer() : CodePass(id, "Hone: order arguments") {}

 protected:
  void run(Module& /*module*/, MachineModuleInfo& /*code*/,
           ArrayRef<MachineFunction*> functions) override {
    std::vector<Token> tokens;
    std::vector<Piece> pieces;
    DenseMap<MachineInstr*, uint32_t, MachineInstrExpressionTrait> texts;
    for (MachineFunction* function : functions) {
      if (function->getFunction().hasOptNone() || is_hardened(*function)) continue;
      for (MachineBasicBlock& block : *function) {
        for (MachineInstr& instruction : block) {
          if (instruction.isDebugInstr()) continue;
          tokens.push_back({.role = role_of(instruction), .bytes = 1});
          if (tokens.back().role != Role::Barrier)
            tokens.back().text = texts.try_emplace(&instruction, texts.size()).first->second;
          pieces.push_back({&instruction});
        }
        tokens.emplace_back();
        pieces.emplace_back();
      }
    }
    order_arguments(tokens, pieces);
  }

 private:
  static Role role_of(const MachineInstr& instruction) {
    const TargetSubtargetInfo& target = instruction.getMF()->getSubtarget();
    if (is_marked(instruction) || target.getInstrInfo()->isPredicated(instruction))
      return Role::Barrier;
    if (instruction.isCall()) return Role::Call;
    const bool is_fixed = instruction.getOpcode() <= TargetOpcode::GENERIC_OP_END ||
                          instruction.isPseudo() || instruction.isTerminator() ||
                          instruction.hasUnmodeledSideEffects() || instruction.isNotDuplicable() ||
                          instruction.getFlag(MachineInstr::FrameDestroy) ||
                          instruction.modifiesRegister(
                              target.getTargetLowering()->getStackPointerRegisterToSaveRestore(),
                              target.getRegisterInfo());
    return is_fixed ? Role::Barrier : Role::Plain;
  }

  static inline char id = 0;
};

}  // namespace

Pass* make_argument_orderer() { return new ArgumentOrderer(); }

void order_arguments(ArrayRef<Token> tokens, ArrayRef<Piece> pieces) {
  MapVector<uint32_t, std::vector<CallSite>> by_callee;
  for (const auto [call, token] : enumerate(tokens)) {
    if (token.role != Role::Call) continue;
    CallSite& site = by_callee[token.text].emplace_back(pieces[call][0]);
    for (size_t at = call;
         at > 0 && tokens[at - 1].role == Role::Plain && site.waiting.size() < kMostMoved; --at)
      site.waiting.push_back(at - 1);
  }
  for (auto& [callee, sites] : by_callee) Ordering(tokens, pieces).share(std::move(sites));
}

}  // namespace hone
