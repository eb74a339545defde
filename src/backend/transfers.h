// A function as register transfers, in SSA form. The expander makes it, the simplifier improves it,
// and the matcher covers it with rules.
#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "backend/operations.h"
#include "machine/description.h"

namespace hone::backend {

// A transfer, and the value that it gives. Zero is none.
using Ref = uint32_t;
using Index = uint32_t;

inline constexpr Index kNone = ~Index{0};

// Thrown where a function is beyond the code generator, and caught where one is begun.
struct Unsupported : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct Transfer {
  Op op;
  Type type = Type::None;
  std::array<Ref, 3> operands = {};
  // A constant with its sign extended, or the number of a symbol, a call or a table of jumps.
  int64_t value = 0;
  uint8_t size = 0;  // The width in mem(a, 32), zext(a, 64) and the like.
  bool is_effect = false;
  bool is_address = false;  // All its uses are as addresses, or as parts of them.
  bool is_passed = false;   // To a block's parameter.
  // A constant, and what is made of constants alone, is in no block, and exists once.
  Index block = kNone;
  uint32_t uses = 0;
  uint32_t epoch = 0;  // How many effects come before it in its block.
  Index place = 0;

  bool floats() const { return block == kNone; }
  bool has_exchange() const { return op == Op::Call || (op >= Op::Entry && op <= Op::TailCall); }
};

struct Edge {
  Index from;
  Index to;
  float frequency;
  std::vector<Ref> arguments = {};  // Zero where any value will do.
  std::vector<Index> labels = {};   // The symbols by which indirect jumps take it.
};

// It ends with its last transfer if that leaves, and otherwise takes its one edge, if it has one.
// A branch takes the first edge if its condition holds.
struct Block {
  float frequency = 1;
  Index loop = kNone;  // The innermost.
  std::vector<Ref> parameters = {};
  std::vector<Ref> transfers = {};
  std::vector<Index> in = {};
  std::vector<Index> out = {};
  std::vector<Index> labels = {};  // Those that no jump takes.
};

struct Loop {
  Index header;
  Index parent;
  unsigned depth;
};

struct Symbol {
  enum class Kind : uint8_t {
    Global,
    Label,
    Bytes,  // A constant, which the name holds.
    Table,  // Of 32-bit distances from itself to labels.
    Slot,   // A name for an offset in the frame.
  };

  Kind kind;
  std::string name = {};  // A label may have none.
  std::vector<Index> labels = {};
  int64_t offset = 0;
};

// The first two symbols stand for where a branch goes.
inline constexpr Index kIfTrue = 0;
inline constexpr Index kIfFalse = 1;

// The registers of a call, a return or the entry.
struct Exchange {
  std::vector<std::pair<Ref, machine::Cell>> given = {};
  std::vector<std::pair<Ref, machine::Cell>> received = {};
};

struct Place {
  const void* file = nullptr;
  uint32_t line = 0;
  uint32_t column = 0;

  bool operator==(const Place&) const = default;
};

class Function {
 public:
  Transfer& operator[](Ref ref) { return transfers[ref]; }
  const Transfer& operator[](Ref ref) const { return transfers[ref]; }

  // These two do not put it into a block.
  Ref add(const Transfer& transfer);
  Ref floating(const Transfer& transfer);

  Ref constant(Type type, int64_t value);
  Ref symbol(Index index) { return floating({Op::Symbol, Type::Int64, {}, index}); }
  Index add_symbol(Symbol symbol);

  std::optional<int64_t> known(Ref ref) const {
    return transfers[ref].op == Op::Constant ? std::optional(transfers[ref].value) : std::nullopt;
  }

  unsigned depth(Index block) const {
    return blocks[block].loop == kNone ? 0 : loops[blocks[block].loop].depth;
  }

  std::string name;
  uint64_t features = 0;  // A bit for each of the description's.
  std::vector<Transfer> transfers = {{Op::Barrier}};
  std::vector<Block> blocks;
  std::vector<Index> order;  // Of the blocks. Only the edges that close a cycle go backwards.
  std::vector<Edge> edges;
  std::vector<Loop> loops;
  std::vector<Symbol> symbols = {{Symbol::Kind::Label}, {Symbol::Kind::Label}};
  std::vector<Exchange> exchanges;
  std::vector<Place> places = {{}};
  std::unordered_map<Ref, Index> slot_names;

  // The frame has, from the lowest address: outgoing arguments, locals, spills, saved registers.
  int64_t outgoing_bytes = 0;
  int64_t local_bytes = 0;
  bool has_calls = false;
  bool moves_stack = false;
  bool keeps_frame_pointer = false;
  bool returns_twice = false;  // It calls setjmp.
  bool is_for_size = false;

 private:
  struct Key {
    uint64_t kind;
    uint64_t operands;
    int64_t value;

    bool operator==(const Key&) const = default;
    size_t operator()(const Key& key) const {
      return ((key.kind << 40) + key.operands + key.value) * 0x9e3779b97f4a7c15 >> 16;
    }
  };

  std::unordered_map<Key, Ref, Key> floating_;
};

}  // namespace hone::backend
