#include "expand/generate.h"

#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/Threading.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>
#include <malloc.h>

#include "assembly/session.h"
#include "expand/expansion.h"
#include "support/parallel.h"
#include "support/progress.h"

namespace hone::expand {

using namespace llvm;

namespace {

// One thread expands for all, and takes about a third of the time.
constexpr size_t kMostThreads = 4;
constexpr size_t kBlocksForThread = 1000;
constexpr size_t kFreedFirst = 2;  // One in so many blocks.

struct Job {
  Function* function;
  const backend::Order* order;
  std::optional<backend::Code> code = {};
  std::string_view wanted = {};  // At its entry.
  std::string obstacle = {};
  std::string mistake = {};
  std::string trace = {};
  std::vector<std::pair<Index, GlobalValue*>> globals = {};
  std::vector<std::pair<Index, BasicBlock*>> addresses = {};
};

// One of the same name that is only declared takes the place of the block's address.
void declare_address(BasicBlock& block, const std::string& name) {
  BlockAddress* address = BlockAddress::lookup(&block);
  if (address == nullptr) return;
  auto* label = cast<GlobalVariable>(
      block.getModule()->getOrInsertGlobal("\1" + name, Type::getInt8Ty(block.getContext())));
  label->setDSOLocal(true);
  label->setUnnamedAddr(GlobalValue::UnnamedAddr::Global);
  address->replaceAllUsesWith(label);
  address->destroyConstant();
}

// With `nobuiltin`, callers do not take the registers that the empty body spares for spared.
void empty_body(Function& function, StringRef wanted) {
  for (BasicBlock& block : function) block.dropAllReferences();
  while (!function.empty()) function.begin()->eraseFromParent();
  LLVMContext& context = function.getContext();
  BasicBlock* block = BasicBlock::Create(context, "", &function);
  const SmallVector<Type*, 1> types(wanted.empty() ? 0 : 1, Type::getInt64Ty(context));
  const SmallVector<Value*, 1> values(types.size(), PoisonValue::get(Type::getInt64Ty(context)));
  CallInst* place = CallInst::Create(
      InlineAsm::get(FunctionType::get(Type::getVoidTy(context), types, false), "", wanted, true),
      values, "", block);
  if (DISubprogram* scope = function.getSubprogram())
    place->setDebugLoc(DILocation::get(context, scope->getScopeLine(), 0, scope));
  new UnreachableInst(context, block);
  AttrBuilder added(context);
  for (const auto kind :
       {Attribute::Naked, Attribute::NoInline, Attribute::OptimizeNone, Attribute::NoBuiltin})
    added.addAttribute(kind);
  function.addFnAttrs(added);
}

class Batch {
 public:
  Batch(const backend::Target& target, const TargetMachine& machine,
        const backend::Settings& settings)
      : target_(target), machine_(machine), settings_(settings) {}

  void run(std::span<Job> jobs) {
    size_t blocks = 0;
    std::vector<Job*> queue;
    for (Job& job : jobs) {
      blocks += job.function->getMaxBlockNumber();
      queue.push_back(&job);
    }
    std::ranges::stable_sort(queue, std::greater(),
                             [](const Job* job) { return job->function->getMaxBlockNumber(); });
    // The largest need most memory, so they wait until small ones have given theirs back.
    auto small = queue.end();
    for (size_t freed = 0; freed < blocks / kFreedFirst;)
      freed += (*--small)->function->getMaxBlockNumber();
    const Job* largest = queue.empty() ? nullptr : queue[0];
    std::ranges::rotate(queue, small);
    const auto threads = std::min<size_t>(
        {kMostThreads, hardware_concurrency().compute_thread_count(), blocks / kBlocksForThread});
    std::atomic<size_t> next = 0;
    const auto work = [&](size_t /*thread*/) {
      std::map<const backend::Order*, backend::Generator> generators;
      for (size_t at = next++; at < queue.size(); at = next++) {
        Job& job = *queue[at];
        if (&job == largest && threads > 1) malloc_trim(0);
        compile(job, generators.try_emplace(job.order, target_, *job.order).first->second);
      }
    };
    if (threads <= 1) {
      work(0);
      return;
    }
    // The memory of finished functions is reused only if all comes from the one heap.
    mallopt(M_ARENA_MAX, 1);
    mallopt(M_MMAP_MAX, 0);
    in_parallel(threads, threads, work);
    malloc_trim(0);
  }

 private:
  uint64_t features_of(const Function& function) {
    const StringRef cpu = function.getFnAttribute("target-cpu").getValueAsString();
    const StringRef own = function.getFnAttribute("target-features").getValueAsString();
    const auto [known, is_new] = features_.try_emplace({cpu, own});
    if (!is_new || target_.is_simulated()) return known->second;
    const std::unique_ptr<MCSubtargetInfo> subtarget(machine_.getTarget().createMCSubtargetInfo(
        machine_.getTargetTriple(), cpu.empty() ? machine_.getTargetCPU() : cpu,
        own.empty() ? machine_.getTargetFeatureString() : own));
    for (const std::string& name : assembly::features_of(*subtarget)) {
      if (target_.rules->description().features.contains(name))
        known->second |= target_.rules->feature_bit(name);
    }
    return known->second;
  }

  backend::Function expanded(Job& job, backend::Matcher& matcher) {
    const std::scoped_lock lock(context_);
    Function& source = *job.function;
    if (const std::string why = obstacle(source, machine_, target_); !why.empty())
      throw Unsupported(why);
    prepare(source);
    backend::Function function;
    function.name = source.getName();
    function.features = features_of(source);
    function.is_for_size = source.hasOptSize();
    Expansion made = {Builder(function, matcher), target_, machine_, source};
    expand_body(made);
    const StringRef kept = source.getFnAttribute("frame-pointer").getValueAsString();
    const backend::Rules& rules = *target_.rules;
    const bool is_spared =
        kept != "all" && !function.has_calls &&
        rules.registers[target_.abi->convention.frame_pointer.cell] == backend::kNoReg;
    if (!target_.is_simulated() && !kept.empty() && kept != "none" && !is_spared)
      function.keeps_frame_pointer = true;
    for (const auto& [global, index] : made.globals) job.globals.emplace_back(index, global);
    for (const auto& [block, index] : made.addresses) job.addresses.emplace_back(index, block);
    std::ranges::sort(job.globals);
    std::ranges::sort(job.addresses);
    return function;
  }

  void compile(Job& job, backend::Generator& generator) {
    try {
      job.code = generator.generate(expanded(job, generator.matcher), settings_, job.trace);
      job.wanted = target_.abi->wanted_at_entry(*job.code);
      const std::scoped_lock lock(context_);
      if (job.addresses.empty()) empty_body(*job.function, job.wanted);
    } catch (const Unsupported& why) {
      job.obstacle = why.what();
    } catch (const machine::Mistake& mistake) {
      job.mistake = mistake.what();
    }
  }

  const backend::Target& target_;
  const TargetMachine& machine_;
  const backend::Settings& settings_;
  std::mutex context_;  // LLVM's is for one thread.
  std::map<std::pair<StringRef, StringRef>, uint64_t> features_;
};

std::string place_of(const Function& function) {
  const DISubprogram* scope = function.getSubprogram();
  return printable(scope == nullptr
                       ? function.getParent()->getSourceFileName()
                       : formatted("{}:{}", scope->getFilename().str(), scope->getLine()));
}

// LLVM must still take the globals that only Hone's code names for used, and their addresses for
// significant.
Result<Codes> finish(Module& module, std::span<Job> jobs, const backend::Settings& settings,
                     bool may_fall_back) {
  Codes codes;
  SetVector<GlobalValue*> used;
  std::vector<std::string> errors;
  for (Job& job : jobs) {
    print_text(stderr, job.trace);
    if (!job.mistake.empty()) return failure("{}", job.mistake);
    if (!job.code) {
      const std::string name = printable(demangle(job.function->getName()));
      if (!may_fall_back)
        errors.push_back(formatted("{}: Hone cannot compile '{}': {}", place_of(*job.function),
                                   name, job.obstacle));
      if (may_fall_back && settings.is_on && !settings.is_quiet)
        print_line(stderr, "{}: remark: '{}' falls back to LLVM: {} [-fhone-backend]",
                   place_of(*job.function), name, job.obstacle);
      continue;
    }
    backend::Code code = std::move(*job.code);
    for (const auto& [index, block] : job.addresses)
      declare_address(*block, code.symbols[index].name);
    if (!job.addresses.empty()) empty_body(*job.function, job.wanted);
    used.insert_range(make_second_range(job.globals));
    codes.insert({job.function, std::move(code)});
  }
  if (!errors.empty()) return failure("{}", join(errors, "\n"));
  appendToCompilerUsed(module, used.getArrayRef());
  return codes;
}

}  // namespace

// A recipe may not lose the places of variables.
bool Backend::wants(const Function& function) const {
  if (function.isDeclarationForLinker()) return false;
  const DISubprogram* scope = function.getSubprogram();
  const bool is_described =
      scope != nullptr && scope->getUnit()->getEmissionKind() != DICompileUnit::NoDebug;
  return settings.is_on || (function.hasFnAttribute(kAttribute) && !is_described);
}

Result<const backend::Target*> Backend::target_for(const Triple& triple) {
  if (target_) return &*target_;
  return &target_.emplace(HONE_TRY(backend::Target::load(
      settings.target.empty() ? triple.str() : settings.target, settings.description)));
}

Result<Codes> Backend::compile(Module& module, const TargetMachine& machine) {
  if (none_of(module, [&](const Function& function) { return wants(function); }) &&
      settings.target.empty())
    return Codes();
  if (settings.target.empty() && targets::find(machine.getTargetTriple().str()) == nullptr &&
      !settings.is_strict) {
    if (!settings.is_quiet)
      print_line(
          stderr,
          "{}: remark: this falls back to LLVM: Hone has no code generator for {} [-fhone-backend]",
          printable(module.getSourceFileName()), machine.getTargetTriple().str());
    return Codes();
  }
  const backend::Target& target = *HONE_TRY(target_for(machine.getTargetTriple()));
  for (GlobalValue& global : module.global_values()) {
    if (!global.hasName()) global.setName("__unnamed");
  }
  prepare(module, target);
  std::vector<Job> jobs;
  for (Function& function : module) {
    if (!wants(function)) continue;
    const std::string source = function.getFnAttribute(kAttribute).getValueAsString().str();
    if (!orders.contains(source))
      orders[source] = HONE_TRY(target.order(source.empty() ? settings.order : source));
    jobs.push_back({&function, &orders[source]});
  }
  Batch(target, machine, settings).run(jobs);
  return finish(module, jobs, settings, !settings.is_strict && !target.is_simulated());
}

Result<> Backend::write(Module& module, Codes& codes, TargetMachine& machine, CodeGenFileType type,
                        raw_pwrite_stream& output) const {
  if (!settings.target.empty()) {
    output << HONE_TRY(program_text(module, codes));
    return {};
  }
  if (all_of(module, [&](const Function& function) {
        return function.isDeclarationForLinker() || codes.contains(&function);
      })) {
    machine.setOptLevel(CodeGenOptLevel::None);
    machine.Options.EnableIPRA = false;
  }
  return Pipeline(machine, output, type).run(module, codes);
}

Result<bool> generate(Backend& backend, Module& module, TargetMachine& machine,
                      CodeGenFileType type, raw_pwrite_stream& output) {
  Codes codes = HONE_TRY(backend.compile(module, machine));
  if (codes.empty() && backend.settings.target.empty()) return false;
  HONE_CHECK(backend.write(module, codes, machine, type, output));
  return true;
}

}  // namespace hone::expand
