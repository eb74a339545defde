#include "compile/nests.h"

#include <llvm/Analysis/BlockFrequencyInfo.h>
#include <llvm/Analysis/BranchProbabilityInfo.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

#include "compile/branches.h"
#include "compile/options.h"
#include "compile/settings.h"
#include "loops/loops.h"
#include "recipe/pool.h"

namespace hone {

using namespace llvm;

namespace {

// Grouping a loop copies those within it, and the copies are grouped in their turn.
constexpr size_t kMaxSteps = 24;
constexpr size_t kMaxInstructions = 40000;

constexpr StringRef kPrepare = "loop-simplify,lcssa,loop(loop-rotate),loop-simplify,lcssa";
constexpr StringRef kCleanUp =
    "sroa,early-cse<memssa>,instcombine<no-verify-fixpoint>,jump-threading,correlated-propagation,"
    "simplifycfg,adce,instcombine<no-verify-fixpoint>,loop-mssa(licm<allowspeculation>),"
    "loop(indvars,loop-deletion),simplifycfg,early-cse<memssa>";
constexpr StringRef kSimplify =
    "sroa,early-cse<memssa>,instcombine<no-verify-fixpoint>,jump-threading,correlated-propagation,"
    "simplifycfg,"
    "loop-mssa(licm<no-allowspeculation>,loop-rotate,licm<allowspeculation>),simplifycfg,"
    "instcombine<no-verify-fixpoint>,loop(indvars,loop-deletion,loop-unroll-full),sroa,gvn,dse,"
    "loop-mssa(licm<allowspeculation>),simplifycfg,instcombine<no-verify-fixpoint>";

SmallVector<Loop*, 4> loops_in(Function& function, const Pipelines& pipelines) {
  return pipelines.functions().getResult<LoopAnalysis>(function).getLoopsInPreorder();
}

// The user's own pragmas stand.
bool has_pragma(const Loop& loop) {
  const MDNode* hints = loop.getLoopID();
  return hints != nullptr && any_of(drop_begin(hints->operands()), [](const MDOperand& operand) {
           const auto* hint = dyn_cast<MDNode>(operand);
           const auto* name = hint == nullptr || hint->getNumOperands() == 0
                                  ? nullptr
                                  : dyn_cast_or_null<MDString>(hint->getOperand(0));
           return name != nullptr && name->getString() != "llvm.loop.unroll.disable" &&
                  any_of(std::array{"vectorize", "unroll", "interleave", "distribute", "parallel"},
                         [&](StringRef kind) { return name->getString().contains(kind); });
         });
}

// Takes "name" or "name=number".
void add_hint(Loop& loop, const std::string& assignment) {
  LLVMContext& context = loop.getHeader()->getContext();
  const auto [name, text] = StringRef(assignment).split('=');
  SmallVector<Metadata*> parts = {MDString::get(context, name)};
  if (unsigned value = 0; !text.getAsInteger(10, value)) {
    parts.push_back(ConstantAsMetadata::get(
        ConstantInt::get(IntegerType::get(context, name.ends_with("enable") ? 1 : 32), value)));
  }
  loop.setLoopID(
      makePostTransformationMetadata(context, loop.getLoopID(), name, MDNode::get(context, parts)));
}

// The first loop with a mark, which it loses, and the mark's number.
std::optional<std::pair<Loop*, unsigned>> take_marked(Function& function, StringRef mark,
                                                      const Pipelines& pipelines) {
  for (Loop* loop : loops_in(function, pipelines)) {
    const auto number = getOptionalIntLoopAttribute(loop, mark);
    if (!number) continue;
    loop->setLoopID(
        makePostTransformationMetadata(function.getContext(), loop->getLoopID(), mark, {}));
    return std::pair(loop, *number);
  }
  return {};
}

const pool::Setting* setting_in(const std::map<unsigned, Choices>& loops, unsigned number,
                                std::string_view group) {
  const auto found = loops.find(number);
  if (found == loops.end()) return nullptr;
  for (const uint16_t index : found->second) {
    if (pool::loop_settings()[index].group() == group) return &pool::loop_settings()[index];
  }
  return nullptr;
}

// Polly finds the accesses that need an alias check by their pointers, and so misses all but one of
// those that share a pointer.
void unshare_pointers(Function& function) {
  for (Instruction& access : instructions(function)) {
    if (!isa<LoadInst, StoreInst, MemIntrinsic>(access)) continue;
    for (Use& pointer :
         isa<MemIntrinsic>(access) ? cast<CallBase>(access).args() : access.operands()) {
      if (!pointer->getType()->isPointerTy()) continue;
      // It reads the sizes of arrays from the type of an address.
      const auto* address = dyn_cast<GetElementPtrInst>(pointer.get());
      IRBuilder<> builder(&access);
      pointer.set(builder.Insert(
          address != nullptr
              ? address->clone()
              : GetElementPtrInst::Create(builder.getInt8Ty(), pointer, {builder.getInt64(0)})));
    }
  }
}

// Polly takes the largest regions that it can. Calls in all other loops keep it to this one.
bool run_polly(Function& function, Loop& chosen, const pool::Setting& setting,
               const Pipelines& pipelines) {
  Function* fence =
      Function::Create(FunctionType::get(Type::getVoidTy(function.getContext()), false),
                       GlobalValue::ExternalLinkage, "hone.fence", function.getParent());
  for (const Loop* loop : loops_in(function, pipelines)) {
    if (chosen.contains(loop)) continue;
    IRBuilder<>(loop->getHeader()->getTerminator()).CreateCall(fence);
  }
  unshare_pointers(function);
  ScopedOptions options(setting.argument);
  options.set("polly-process-unprofitable=1 polly-allow-error-blocks=0");
  // Its tracking of values in arrays goes wrong where accesses differ in size.
  options.set("polly-enable-optree=0 polly-enable-delicm=0 polly-enable-simplify=0");
  const size_t before = loops_in(function, pipelines).size();
  pipelines.run(function, "polly");
  while (!fence->use_empty()) cast<Instruction>(fence->user_back())->eraseFromParent();
  fence->eraseFromParent();
  // Polly keeps the old loops too, for when its checks fail.
  pipelines.run(function, "simplifycfg");
  return loops_in(function, pipelines).size() > before;
}

// From a name such as "group=jam:4".
unsigned number_in(StringRef name) {
  unsigned number = 0;
  name.take_back(name.size() - name.find_last_of(":=") - 1).getAsInteger(10, number);
  return number;
}

bool run_grouping(Function& /*function*/, Loop& loop, const pool::Setting& setting,
                  const Pipelines& pipelines) {
  loops::Manner manner = loops::Manner::Vector;
  if (setting.name.starts_with("group=jam")) manner = loops::Manner::Jam;
  if (setting.name.starts_with("group=strip")) manner = loops::Manner::Strip;
  if (setting.name.starts_with("group=scan"))
    return loops::scan_ahead(loop, number_in(setting.name), pipelines.functions());
  return loops::group_iterations(loop, {manner, number_in(setting.name)}, pipelines.functions());
}

bool run_splitting(Function& /*function*/, Loop& loop, const pool::Setting& /*setting*/,
                   const Pipelines& pipelines) {
  return loops::split_off_borders(loop, pipelines.functions());
}

bool run_isolation(Function& /*function*/, Loop& loop, const pool::Setting& /*setting*/,
                   const Pipelines& pipelines) {
  return loops::isolate_variables(loop, pipelines.functions());
}

// The same few values whatever the workload had, so that other inputs gain too.
bool run_specialization(Function& function, Loop& loop, const pool::Setting& setting,
                        const Pipelines& pipelines) {
  const BasicBlock* header = loop.getHeader();
  const WeakTrackingVH input(
      loops::find_parameter(loop, number_in(setting.name) - 1, pipelines.functions()));
  bool changed = false;
  for (const auto text : words(setting.argument)) {
    Loop* general = pipelines.functions().getResult<LoopAnalysis>(function).getLoopFor(header);
    if (input == nullptr || general == nullptr || general->getHeader() != header ||
        !loops::specialize(*general, input, number_in(text))) {
      break;
    }
    changed = true;
    pipelines.run(function, "loop-simplify,lcssa");
  }
  return changed;
}

bool run_shaping(Function& /*function*/, Loop& loop, const pool::Setting& setting,
                 const Pipelines& pipelines) {
  return shape_branches(loop, setting.name == "branches=fewer", pipelines);
}

struct Step {
  std::string_view group;
  bool (*apply)(Function&, Loop&, const pool::Setting&, const Pipelines&);
  StringRef clean_up;
  bool repeats;  // In each copy that another step has made of the loop.
};

constexpr Step kSteps[] = {{"borders", run_splitting, kSimplify, false},
                           {"isolate", run_isolation, kSimplify, false},
                           {"versions", run_specialization, kSimplify, true},
                           {"branches", run_shaping, "adce", true},
                           {"polly", run_polly, kSimplify, false},
                           {"group", run_grouping, kCleanUp, true}};

// Loops for which it succeeds are taken out of `waiting`.
void run_step(Function& function, const Step& step, const std::map<unsigned, Choices>& loops,
              std::set<unsigned>& waiting, const Pipelines& pipelines) {
  for (size_t count = 0; count < kMaxSteps && function.getInstructionCount() < kMaxInstructions;
       ++count) {
    const auto marked = take_marked(function, formatted("hone.{}", step.group), pipelines);
    if (!marked) return;
    const auto [loop, number] = *marked;
    const pool::Setting* setting = setting_in(loops, number, step.group);
    if (setting == nullptr || (!step.repeats && !waiting.contains(number))) continue;
    if (step.apply(function, *loop, *setting, pipelines)) {
      waiting.erase(number);
      pipelines.run(function, step.clean_up);
    }
    pipelines.run(function, "loop-simplify,lcssa");
  }
}

// Outermost first, so that errno is set as seldom as it can be.
void defer_errno(Function& function, const Pipelines& pipelines) {
  while (any_of(loops_in(function, pipelines),
                [&](Loop* loop) { return loops::defer_errno(*loop, pipelines.functions()); })) {
    pipelines.run(function, "sroa,loop-simplify,lcssa");
  }
}

}  // namespace

double work_in(ArrayRef<BasicBlock*> blocks, const Pipelines& pipelines) {
  const auto& frequencies =
      pipelines.functions().getResult<BlockFrequencyAnalysis>(*blocks[0]->getParent());
  double work = 0;
  for (const BasicBlock* block : blocks) {
    work += static_cast<double>(frequencies.getBlockProfileCount(block).value_or(0)) *
            static_cast<double>(block->size());
  }
  return work;
}

std::vector<LoopFacts> survey_loops(Function& function, const Pipelines& pipelines) {
  const auto& frequencies = pipelines.functions().getResult<BlockFrequencyAnalysis>(function);
  const auto& odds = pipelines.functions().getResult<BranchProbabilityAnalysis>(function);
  std::vector<LoopFacts> facts;
  for (const Loop* loop : loops_in(function, pipelines)) {
    const BasicBlock* header = loop->getHeader();
    BlockFrequency entries(1);
    for (const BasicBlock* from : predecessors(header)) {
      if (loop->contains(from)) continue;
      entries += frequencies.getBlockFreq(from) * odds.getEdgeProbability(from, header);
    }
    facts.push_back(
        {.work = has_pragma(*loop) ? 0 : work_in(loop->getBlocks(), pipelines),
         .iterations = static_cast<double>(frequencies.getBlockFreq(header).getFrequency()) /
                       static_cast<double>(entries.getFrequency()),
         .shape = loop->isInnermost() ? pool::kInnermost : pool::kOuter});
  }
  return facts;
}

void mark_loops(Function& function, const std::map<unsigned, Choices>& loops,
                const Pipelines& pipelines) {
  const auto all = loops_in(function, pipelines);
  const unsigned target = targets::kind_of(function.getParent()->getTargetTriple().str());
  for (const auto& [number, settings] : loops) {
    if (number >= all.size() || has_pragma(*all[number])) continue;
    for (const uint16_t index : settings) {
      const pool::Setting& setting = pool::loop_settings()[index];
      if ((setting.targets & target) == 0) continue;
      if (setting.effect != pool::Effect::Hint) {
        add_hint(*all[number], formatted("hone.{}={}", setting.group(), number));
        continue;
      }
      for (const auto hint : words(setting.argument)) {
        add_hint(*all[number], formatted("llvm.loop.{}", hint));
      }
    }
  }
}

bool reorder_loops(Function& function, const std::map<unsigned, Choices>& loops,
                   const Pipelines& pipelines) {
  bool prepared = false;
  bool complete = true;
  for (const Step& step : kSteps) {
    std::set<unsigned> waiting;
    for (const unsigned number : make_first_range(loops)) {
      if (setting_in(loops, number, step.group) != nullptr) waiting.insert(number);
    }
    if (waiting.empty()) continue;
    pipelines.run(function, kPrepare);
    if (!std::exchange(prepared, true)) defer_errno(function, pipelines);
    run_step(function, step, loops, waiting, pipelines);
    complete = complete && waiting.empty();
  }
  return complete;
}

}  // namespace hone
