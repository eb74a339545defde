#include "compile/counters.h"

#include <llvm/AsmParser/Parser.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/ProfDataUtils.h>
#include <llvm/IR/ProfileSummary.h>
#include <llvm/Linker/Linker.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/CallPromotionUtils.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

namespace hone {

using namespace llvm;

namespace {

// An indirect call has a count, and then pairs of a target's tag and its votes. Targets that share
// a pair vote against each other, which leaves the one that has a majority.
constexpr size_t kTargets = 4;
constexpr size_t kCallCounters = 1 + (2 * kTargets);
// A target is called directly if it takes this share of the calls.
constexpr double kPromotedShare = 0.2;

// The flags are Linux's. The first unit of a program to start lists its mappings.
constexpr std::string_view kStartUp = R"(
@hone.listed = linkonce_odr hidden global i8 0

define weak_odr hidden ptr @hone.attach(ptr %path, iN %bytes, ptr %maps, ptr %own) {
  %text = alloca [4096 x i8]
  %file = call i32 (ptr, i32, ...) @open(ptr %path, i32 2)
  %missing = icmp slt i32 %file, 0
  br i1 %missing, label %failed, label %map
map:
  %shared = call ptr @mmap(ptr null, iN %bytes, i32 3, i32 1, i32 %file, iN 0)
  call i32 @close(i32 %file)
  %unmapped = icmp eq ptr %shared, inttoptr (iN -1 to ptr)
  br i1 %unmapped, label %failed, label %ask
ask:
  %listed = load i8, ptr @hone.listed
  %first = icmp eq i8 %listed, 0
  br i1 %first, label %list, label %done
list:
  store i8 1, ptr @hone.listed
  store [16 x i8] c"/proc/self/maps\00", ptr %text
  %from = call i32 (ptr, i32, ...) @open(ptr %text, i32 0)
  %to = call i32 (ptr, i32, ...) @open(ptr %maps, i32 1025)
  br label %read
read:
  %got = call iN @read(i32 %from, ptr %text, iN 4096)
  %more = icmp sgt iN %got, 0
  br i1 %more, label %write, label %close
write:
  call iN @write(i32 %to, ptr %text, iN %got)
  br label %read
close:
  call i32 @close(i32 %from)
  call i32 @close(i32 %to)
  br label %done
done:
  ret ptr %shared
failed:
  ret ptr %own
}

declare i32 @open(ptr, i32, ...)
declare i32 @close(i32)
declare ptr @mmap(ptr, iN, i32, i32, i32, iN)
declare iN @read(i32, ptr, iN)
declare iN @write(i32, ptr, iN)
)";

size_t counters_for(const Instruction& instruction) {
  if (const auto* choice = dyn_cast<SelectInst>(&instruction)) {
    return choice->getCondition()->getType()->isVectorTy() ? 0 : 2;
  }
  if (const auto* call = dyn_cast<CallBase>(&instruction)) {
    return call->isIndirectCall() && !call->isMustTailCall() ? kCallCounters : 0;
  }
  const bool branches = isa<BranchInst, SwitchInst, IndirectBrInst>(instruction);
  return branches && instruction.getNumSuccessors() > 1 ? instruction.getNumSuccessors() : 0;
}

struct Sites {
  std::vector<std::pair<Instruction*, size_t>> firsts;  // Each one's first counter.
  size_t counters = 1;
  Hash shape = 0;
};

Sites sites_in(Function& function) {
  Sites sites;
  for (Instruction& instruction : instructions(function)) {
    const size_t counters = counters_for(instruction);
    if (counters == 0) continue;
    sites.firsts.emplace_back(&instruction, sites.counters);
    sites.counters += counters;
    sites.shape = combine(combine(sites.shape, instruction.getOpcode()), counters);
  }
  return sites;
}

bool is_counted(const Function& function) {
  return !function.isDeclaration() && !function.hasFnAttribute(Attribute::Naked) &&
         !function.hasFnAttribute(Attribute::NoProfile);
}

uint32_t tag_of(const Function& function) {
  return static_cast<uint32_t>(hash_text(function.getName()));
}

// Counters are updated with no lock. A lost count does no harm.
class Counting {
 public:
  explicit Counting(Module& module)
      : module_(module),
        builder_(module.getContext()),
        word_(builder_.getInt64Ty()),
        counters_(variable(builder_.getPtrTy())),
        nowhere_(variable(ArrayType::get(word_, kCallCounters))),
        caller_(variable(builder_.getPtrTy())) {
    caller_->setInitializer(nowhere_);
  }

  void count(Function& function, const Sites& sites, size_t first) {
    for (const auto& [site, offset] : sites.firsts) count_site(*site, first + offset);
    builder_.SetInsertPointPastAllocas(&function);
    increment(counter(builder_.getInt64(first)));
    if (function.hasAddressTaken()) vote(tag_of(function));
  }

  void attach(size_t counters, const std::string& counts, const std::string& maps) {
    Type* size = module_.getDataLayout().getIntPtrType(module_.getContext());
    link_start_up(size->getIntegerBitWidth());
    GlobalVariable* own = variable(ArrayType::get(word_, counters));
    counters_->setInitializer(own);
    Function* start = Function::Create(FunctionType::get(builder_.getVoidTy(), false),
                                       GlobalValue::InternalLinkage, "hone.start", module_);
    builder_.SetInsertPoint(BasicBlock::Create(module_.getContext(), "", start));
    builder_.SetCurrentDebugLocation({});
    builder_.CreateStore(builder_.CreateCall(module_.getFunction("hone.attach"),
                                             {builder_.CreateGlobalString(counts),
                                              ConstantInt::get(size, 8 * counters),
                                              builder_.CreateGlobalString(maps), own}),
                         counters_);
    builder_.CreateRetVoid();
    appendToGlobalCtors(module_, start, 0);
  }

 private:
  GlobalVariable* variable(Type* type) {
    auto* made = new GlobalVariable(module_, type, false, GlobalValue::InternalLinkage,
                                    Constant::getNullValue(type), "hone.counting");
    // It cannot be seen that the counts are ever read.
    appendToCompilerUsed(module_, made);
    return made;
  }

  void link_start_up(unsigned bits) {
    std::string text(kStartUp);
    for (size_t at = 0; (at = text.find("iN", at)) != std::string::npos;) {
      text.replace(at + 1, 1, std::to_string(bits));
    }
    LLVMContext& context = module_.getContext();
    const bool discarded = context.shouldDiscardValueNames();
    context.setDiscardValueNames(false);
    SMDiagnostic error;
    auto start_up = parseAssemblyString(text, error, context);
    context.setDiscardValueNames(discarded);
    start_up->setDataLayout(module_.getDataLayout());
    start_up->setTargetTriple(module_.getTargetTriple());
    Linker::linkModules(module_, std::move(start_up));
  }

  Value* counter(Value* index) {
    return builder_.CreateGEP(word_, builder_.CreateLoad(builder_.getPtrTy(), counters_), index);
  }

  void add(Value* counter, Value* amount) {
    builder_.CreateStore(builder_.CreateAdd(builder_.CreateLoad(word_, counter), amount), counter);
  }

  void increment(Value* counter) { add(counter, builder_.getInt64(1)); }

  void count_site(Instruction& site, size_t first) {
    builder_.SetInsertPoint(&site);
    if (isa<CallBase>(site)) {
      Value* calls = counter(builder_.getInt64(first));
      increment(calls);
      builder_.CreateStore(calls, caller_);
    } else if (isa<BranchInst, SelectInst>(site)) {
      increment(
          counter(builder_.CreateSelect(builder_.CreateFreeze(site.getOperand(0)),
                                        builder_.getInt64(first), builder_.getInt64(first + 1))));
    } else {
      for (unsigned edge = 0; edge < site.getNumSuccessors(); ++edge) {
        if (isa<SwitchInst>(site)) SplitCriticalEdge(&site, edge);
        builder_.SetInsertPoint(site.getSuccessor(edge)->getFirstInsertionPt());
        increment(counter(builder_.getInt64(first + edge)));
      }
    }
  }

  void vote(uint32_t tag) {
    Value* caller = builder_.CreateLoad(builder_.getPtrTy(), caller_);
    builder_.CreateStore(nowhere_, caller_);
    Value* holder = builder_.CreateConstGEP1_64(word_, caller, 1 + (2 * (tag % kTargets)));
    Value* votes = builder_.CreateConstGEP1_64(word_, holder, 1);
    Value* own = builder_.getInt64(tag);
    Value* leader = builder_.CreateSelect(builder_.CreateIsNull(builder_.CreateLoad(word_, votes)),
                                          own, builder_.CreateLoad(word_, holder));
    builder_.CreateStore(leader, holder);
    add(votes, builder_.CreateSelect(builder_.CreateICmpEQ(leader, own), builder_.getInt64(1),
                                     builder_.getInt64(-1)));
  }

  Module& module_;
  IRBuilder<> builder_;
  Type* word_;
  GlobalVariable* counters_;
  GlobalVariable* nowhere_;
  GlobalVariable* caller_;  // The counters of the indirect call that is under way.
};

void summarize(Module& module, uint64_t hot) {
  // What ran at all is not cold: another input may run it much more.
  const SummaryEntryVector cutoffs = {{990000, std::max<uint64_t>(hot, 2), 1}, {999999, 0, 1}};
  ProfileSummary summary(ProfileSummary::PSK_Instr, cutoffs, hot, hot, hot, hot, 1, 1);
  module.setProfileSummary(summary.getMD(module.getContext()), ProfileSummary::PSK_Instr);
}

void promote(CallBase& call, ArrayRef<uint64_t> counts,
             const DenseMap<uint64_t, Function*>& tagged) {
  std::multimap<uint64_t, Function*, std::greater<>> targets;
  for (size_t at = 1; at < counts.size(); at += 2) {
    if (counts[at] <= UINT32_MAX) targets.emplace(counts[at + 1], tagged.lookup(counts[at]));
  }
  uint64_t left = counts[0];
  for (const auto& [votes, target] : targets) {
    if (target == nullptr || votes > left || !isLegalToPromote(call, target) ||
        static_cast<double>(votes) < kPromotedShare * static_cast<double>(counts[0])) {
      continue;
    }
    left -= votes;
    promoteCallWithIfThenElse(
        call, target,
        MDBuilder(call.getContext()).createBranchWeights(downscaleWeights({votes, left})));
  }
}

}  // namespace

CounterLayout add_counters(Module& module, const std::string& counts, const std::string& maps) {
  CounterLayout layout;
  Counting counting(module);
  size_t next = 0;
  for (Function& function : module) {
    // Code that claims to write no memory now does.
    if (!function.isDeclaration()) function.removeFnAttr(Attribute::Memory);
    if (!is_counted(function)) continue;
    const Sites sites = sites_in(function);
    CountedFunction& counted = layout.emplace_back();
    counted = {
        .name = function.getName().str(),
        .shape = sites.shape,
        .counters = sites.counters,
        .mergeable = function.hasLinkOnceLinkage() || function.hasAvailableExternallyLinkage(),
        .tags = {}};
    for (const auto& [site, first] : sites.firsts) {
      for (size_t pair = 0; isa<CallBase>(site) && pair < kTargets; ++pair) {
        counted.tags.insert({first + 1 + (2 * pair), first + 2 + (2 * pair)});
      }
    }
    counting.count(function, sites, next);
    next += sites.counters;
  }
  counting.attach(std::max<size_t>(next, 1), counts, maps);
  return layout;
}

void apply_profile(Module& module, const Profile& profile) {
  summarize(module, profile.hot);
  DenseMap<uint64_t, Function*> tagged;
  for (Function& function : module) {
    if (!function.isDeclaration()) tagged[tag_of(function)] = &function;
  }
  for (Function& function : module) {
    const auto found = profile.functions.find(function.getName().str());
    if (found == profile.functions.end() || !is_counted(function)) continue;
    const ArrayRef counts(found->second.counts);
    const Sites sites = sites_in(function);
    if (sites.shape != found->second.shape || sites.counters != counts.size()) continue;
    function.setEntryCount(std::min<uint64_t>(counts[0], INT64_MAX));
    if (counts[0] >= profile.hot) function.addFnAttr(Attribute::InlineHint);
    for (const auto& [site, first] : sites.firsts) {
      const auto own = counts.slice(first, counters_for(*site));
      if (auto* call = dyn_cast<CallBase>(site)) {
        if (own[0] >= profile.hot && !function.hasOptNone()) promote(*call, own, tagged);
      } else if (*max_element(own) > 0) {
        setBranchWeights(*site, downscaleWeights(own), false);
      }
    }
  }
}

}  // namespace hone
