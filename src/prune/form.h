// A function's conditions, and the integers behind them, in SSA form with pi-nodes. It is a copy,
// so that a function in which nothing is proved stays exactly as it was.
//
// Each edge that leaves a branch is a block of its own, which holds the pi-nodes for that outcome.
// A pi-node is a new name for a value, and replaces it in the blocks that it dominates. Copy
// propagation leads out of the form again: every name has a root, which is the value itself.
//
// What is said of a name holds unless it is poison. That is enough, since a branch on poison has no
// meaning. An undef is taken to be one fixed value, and a freeze may be any.
#pragma once

#include "prune/transfer.h"

namespace hone::prune {

using Id = uint32_t;

enum class Kind : uint8_t {
  Constant,
  Given,  // An argument, a load, or whatever else has no meaning here. Never poison.
  Phi,    // An operand for each predecessor.
  Pi,     // The first operand, which compares so with the second.
  Part,   // The first operand, from which, with the third, the operation gave the second.
  Select,
  Binary,
  Cast,
  Compare,
  Overflows,  // Whether the operation breaks its flag. The third operand is its result.
};

struct Node {
  Kind kind;
  uint8_t width;
  uint8_t code = 0;  // LLVM's opcode or predicate.
  uint8_t flags = 0;
  llvm::SmallVector<Id, 3> operands = {};
  uint64_t value = 0;  // Of a Constant. For a Given, an index. For a Part, which operand it was.
  Id root = 0;
  Id block = 0;
  llvm::Value* origin = nullptr;

  Predicate predicate() const { return static_cast<Predicate>(code); }
  Operation operation() const { return {code, flags}; }
  bool is(unsigned opcode) const {
    return (kind == Kind::Binary || kind == Kind::Cast) && code == opcode;
  }
};

// Blocks are in preorder of the dominator tree, and so are their nodes. Only the header of a loop
// has a predecessor that comes later.
struct Block {
  llvm::BasicBlock* origin;
  llvm::BasicBlock* target = nullptr;  // Of an edge.
  Id dominator = 0;
  Id last_dominated = 0;
  llvm::SmallVector<Id, 2> predecessors = {};
  llvm::SmallVector<Id, 2> successors = {};
  llvm::SmallVector<Id, 1> facts = {};  // The pi-nodes on the edge's condition, or on assumes.
  Id first_node = 0;
  Id end_node = 0;
  bool is_header = false;
  bool passes_check = false;
};

// A condition at the place where it is used.
struct Test {
  enum class Role : uint8_t { Branch, Part, Case, Select };

  Role role;
  Id condition;
  Id block;
  llvm::Instruction* user;
  llvm::Use* use = nullptr;
  std::optional<bool> fails_if = {};  // Only of a check that has no checks as its parts.
  std::array<Id, 2> edges = {};       // Taken if false and if true, or 0.
};

class Form {
 public:
  Form(llvm::Function& function, const llvm::DominatorTree& tree, const llvm::LoopInfo& loops);

  const Node& operator[](Id node) const { return nodes[node]; }
  const Node& root(Id node) const { return nodes[nodes[node].root]; }
  auto nodes_in(Id block) const {
    return llvm::seq(blocks[block].first_node, blocks[block].end_node);
  }
  llvm::SmallVector<Id> phis_in(Id block) const;
  bool dominates(Id block, Id other) const {
    return block <= other && other <= blocks[block].last_dominated;
  }
  bool is_header_phi(Id node) const {
    return nodes[node].kind == Kind::Phi && blocks[nodes[node].block].is_header;
  }

  // The name that the value has at the end of a block.
  Id name_at(Id node, Id block) const;

  std::vector<Block> blocks;
  std::vector<Node> nodes;
  std::vector<Values> givens;
  std::vector<Test> tests;

 private:
  friend class Names;

  // For each root, its changes of name: from which block on, and to what.
  llvm::DenseMap<Id, llvm::SmallVector<std::pair<Id, Id>, 4>> history_;
};

std::vector<Block> split_edges(llvm::Function& function, const llvm::DominatorTree& tree,
                               const llvm::LoopInfo& loops);

}  // namespace hone::prune
