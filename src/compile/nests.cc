#include "compile/nests.h"

#include <llvm/Analysis/BlockFrequencyInfo.h>
#include <llvm/Analysis/BranchProbabilityInfo.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

#include "compile/options.h"
#include "compile/settings.h"
#include "loops/loops.h"
#include "recipe/pool.h"

namespace hone {

using namespace llvm;

namespace {

// Grouping a loop copies those within it, and the copies are grouped in their turn.
constexpr size_t kMaxGroupings = 24;
constexpr size_t kMaxInstructions = 40000;

constexpr const char* kGroupMark = "hone.group";
constexpr const char* kPollyMark = "hone.polly";

constexpr StringRef kPrepare = "loop-simplify,lcssa,loop(loop-rotate),loop-simplify,lcssa";
constexpr StringRef kCleanUp =
    "sroa,early-cse<memssa>,instcombine<no-verify-fixpoint>,jump-threading,correlated-propagation,"
    "simplifycfg,adce,instcombine<no-verify-fixpoint>,loop-mssa(licm<allowspeculation>),"
    "loop(indvars,loop-deletion),simplifycfg,early-cse<memssa>";
constexpr StringRef kAfterPolly =
    "sroa,early-cse<memssa>,jump-threading,correlated-propagation,simplifycfg,"
    "instcombine<no-verify-fixpoint>,loop-mssa(loop-rotate,licm<allowspeculation>),simplifycfg,"
    "instcombine<no-verify-fixpoint>,loop(indvars,loop-deletion),gvn,dse,"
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

// Polly takes the largest regions that it can. Calls in all other loops keep it to this one.
void run_polly(Function& function, const Loop& chosen, const pool::Setting& setting,
               const Pipelines& pipelines) {
  Function* fence =
      Function::Create(FunctionType::get(Type::getVoidTy(function.getContext()), false),
                       GlobalValue::ExternalLinkage, "hone.fence", function.getParent());
  for (const Loop* loop : loops_in(function, pipelines)) {
    if (chosen.contains(loop)) continue;
    IRBuilder<>(loop->getHeader()->getTerminator()).CreateCall(fence);
  }
  ScopedOptions options(setting.argument);
  options.set("polly-process-unprofitable=1 polly-allow-error-blocks=0");
  pipelines.run(function, "polly");
  while (!fence->use_empty()) cast<Instruction>(fence->user_back())->eraseFromParent();
  fence->eraseFromParent();
  pipelines.run(function, kAfterPolly);
}

// From a name such as "group=jam:4".
loops::Grouping grouping_of(StringRef name) {
  loops::Grouping grouping{.manner = name.contains("jam")     ? loops::Manner::Jam
                                     : name.contains("strip") ? loops::Manner::Strip
                                                              : loops::Manner::Vector,
                           .lanes = 0};
  name.split(':').second.getAsInteger(10, grouping.lanes);
  return grouping;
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
  const unsigned target = pool::target_of(function.getParent()->getTargetTriple().str());
  for (const auto& [number, settings] : loops) {
    if (number >= all.size() || has_pragma(*all[number])) continue;
    for (const uint16_t index : settings) {
      const pool::Setting& setting = pool::loop_settings()[index];
      if ((setting.targets & target) == 0) continue;
      if (setting.effect != pool::Effect::Hint) {
        add_hint(*all[number], fmt::format("hone.{}={}", setting.group(), number));
        continue;
      }
      for (const auto hint : words(setting.argument)) {
        add_hint(*all[number], fmt::format("llvm.loop.{}", hint));
      }
    }
  }
}

bool reorder_loops(Function& function, const std::map<unsigned, Choices>& loops,
                   const Pipelines& pipelines) {
  if (loops.empty()) return true;
  pipelines.run(function, kPrepare);
  defer_errno(function, pipelines);
  std::set<unsigned> seen;
  while (const auto marked = take_marked(function, kPollyMark, pipelines)) {
    const pool::Setting* setting = setting_in(loops, marked->second, "polly");
    if (setting == nullptr || !seen.insert(marked->second).second) continue;
    run_polly(function, *marked->first, *setting, pipelines);
    pipelines.run(function, kPrepare);
  }
  std::set<unsigned> grouped;
  for (size_t count = 0; count < kMaxGroupings && function.getInstructionCount() < kMaxInstructions;
       ++count) {
    const auto marked = take_marked(function, kGroupMark, pipelines);
    const pool::Setting* setting = marked ? setting_in(loops, marked->second, "group") : nullptr;
    if (setting == nullptr) break;
    if (loops::group_iterations(*marked->first, grouping_of(setting->name),
                                pipelines.functions())) {
      grouped.insert(marked->second);
      pipelines.run(function, kCleanUp);
    }
    pipelines.run(function, "loop-simplify,lcssa");
  }
  return all_of(make_first_range(loops), [&](unsigned number) {
    return grouped.contains(number) || setting_in(loops, number, "group") == nullptr;
  });
}

}  // namespace hone
