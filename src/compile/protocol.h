// What `hone` and its plugin inside clang tell each other. This header needs no LLVM.
#pragma once

#include <array>
#include <nlohmann/json.hpp>
#include <set>

#include "compile/session.h"
#include "compile/tools.h"
#include "recipe/recipe.h"
#include "support/hash.h"

namespace hone {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(FunctionRecipe, inlined, passes, settings, loops)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Recipe, start, settings, functions, goal, profile, rewrites)

// Outliners number their functions after this name. They are reported as one.
inline constexpr std::string_view kOutlinedName = "OUTLINED_FUNCTION";

struct ObjectFacts {
  uint64_t size = 0;    // Text plus data.
  uint64_t shared = 0;  // The part that a unit has once, however many functions need it.
  std::set<std::string> undefined;
  std::map<std::string, uint64_t> functions;
  uint64_t program = 0;  // For a whole program that has been linked, the size of that file.
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ObjectFacts, size, shared, undefined, functions, program)

// What a unit's floating-point results depend on.
enum class Floats : uint8_t {
  Exact,
  Fused,  // On its multiply-adds staying fused.
  Loose,  // On how it is optimized, as its flags allow.
};

// One compile in a recorded build: a file named *.record in the session folder.
struct Record {
  std::string source;
  std::string skipped;  // Why it cannot be tuned; empty if it can.
  std::string folder;
  std::vector<std::string> arguments;  // For clang -cc1, without inputs and outputs.
  std::string bitcode;
  Hash id = 0;  // Compiles that share it give the same object.
  bool has_side_outputs = false;
  std::string command;
  std::string dependencies;  // The file that lists them, if there is one.
  std::vector<std::string> outputs;
  std::string target;
  std::string llvm;
  Hash source_hash = 0;
  Hash flags = 0;
  Hash input = 0;
  std::set<std::string> mergeable;  // Functions of which the linker keeps one copy.
  Floats floats = Floats::Exact;
  ObjectFacts object;
  double seconds = 0;       // CPU time for optimization and code generation.
  bool is_changed = false;  // The object is not what the compile gives without Hone.
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Record, source, skipped, folder, arguments, bitcode, id,
                                   has_side_outputs, command, dependencies, outputs, target, llvm,
                                   source_hash, flags, input, mergeable, floats, object, seconds,
                                   is_changed)

// A whole program's record lies beside its object, by this name, until it has been linked.
inline constexpr std::string_view kProgramRecord = "record";

inline Result<> write_message(const fs::path& path, const nlohmann::json& message,
                              Durability durability = Durability::None) {
  std::string bytes;
  nlohmann::json::to_msgpack(message, bytes);
  return write_atomically(path, bytes, durability);
}

inline Result<nlohmann::json> read_message(const fs::path& path) {
  auto message = nlohmann::json::from_msgpack(HONE_TRY(read_file(path)), true, false);
  if (message.is_discarded()) return failure("{}: the file is damaged", path.string());
  return message;
}

inline Result<> save_record(const fs::path& session, const Record& record) {
  const Hash name = hash_text(record.source + '\n' + record.outputs[0]);
  return write_message(session_file(session, name, ".record"), record);
}

// The first message to a server.
struct Setup {
  Recipe recipe;                    // Without functions.
  std::string lock;                 // Its profile is beside this.
  std::set<std::string> undefined;  // A recipe may need no symbol that clang's object does not.
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Setup, recipe, lock, undefined)

// A call that may be inlined. Such calls form no cycle.
struct Site {
  uint32_t callee = 0;
  uint32_t ordinal = 0;
  int cost = 0;  // LLVM's estimate of the growth, about 5 for each instruction.
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Site, callee, ordinal, cost)

struct FunctionFacts {
  std::string name;
  uint32_t instructions = 0;
  bool root = false;  // It stays even if no function refers to it.
  bool tunable = false;
  uint32_t uses = 0;
  std::vector<Site> sites;
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(FunctionFacts, name, instructions, root, tunable, uses, sites)

// The server's answer to the setup. Callees come before their callers.
using Survey = std::vector<FunctionFacts>;

// A caller's place in the survey, and a site's place in that caller.
using SiteId = std::array<uint32_t, 2>;

// A job that compiles one function. A job that is a Recipe compiles the unit, for its ObjectFacts.
struct PriceRequest {
  uint32_t function = 0;
  std::vector<SiteId> inlined;  // Sorted. Those in the function and in all that it inlines.
  Choices passes;
  Choices settings;
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(PriceRequest, function, inlined, passes, settings)

struct Price {
  uint64_t size = 0;
  Choices effective;  // The passes that changed something.
  Choices settings;   // Those that could matter to the function. No others were used.
  std::vector<uint32_t> references;  // The functions that it needs.
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Price, size, effective, settings, references)

// A unit's counters are those of its functions, in this order.
struct CountedFunction {
  std::string name;
  Hash shape = 0;
  size_t counters = 0;
  bool mergeable = false;  // Other units may have the same function.
  std::set<size_t> tags;   // The counters that tell which function was called.
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(CountedFunction, name, shape, counters, mergeable, tags)

using CounterLayout = std::vector<CountedFunction>;

struct LoopFacts {
  double work = 0;        // Instructions run.
  double iterations = 0;  // Each time, on average.
  unsigned shape = 0;
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(LoopFacts, work, iterations, shape)

// A server for speed answers the setup with the functions that ran, as they are after inlining.
struct HotFunction {
  std::string name;
  std::string symbol;  // In a part.
  double work = 0;
  uint32_t instructions = 0;
  unsigned shape = 0;
  std::vector<LoopFacts> loops;
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(HotFunction, name, symbol, work, instructions, shape, loops)

// A job that writes an object file: of these functions, or else of all but these.
struct PartRequest {
  std::map<std::string, FunctionRecipe> functions;
  bool is_rest = false;
  std::string path;
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(PartRequest, functions, is_rest, path)

}  // namespace hone
