// hone-conform: runs every form of a description on the real CPU or under qemu, in the interpreter,
// in the batch emulator and in the solver, and reports where they disagree.
#include <malloc.h>

#include <set>

#include "assembly/source.h"
#include "checks.h"
#include "cli/common.h"
#include "compile/tools.h"
#include "native.h"
#include "support/format.h"
#include "support/parallel.h"
#include "support/targets.h"
#include "term/batch.h"

namespace hone::conformance {
namespace {

constexpr size_t kSamplesInRun = 1000;  // A short branch must reach the first stub from the last.

struct Options {
  std::string description;
  std::string target = assembly::host_cpu().triple;
  std::string probe;
  std::string only;
  std::vector<std::string> without;
  size_t states = 10'000;
  size_t solver_states = 100;
  uint64_t seed = 1;
  size_t jobs = usable_cores();
};

class Tester {
 public:
  Tester(const Options& options, const assembly::Assembler& assembler, const Runner& runner)
      : options_(options), assembler_(assembler), runner_(runner) {}

  void test(std::span<const machine::Shape* const> shapes) {
    std::vector<Sample> samples;
    smt::Circuits circuits;
    for (const machine::Shape* shape : shapes) {
      Random random(combine(options_.seed, hash_text(shape->name())));
      for (size_t round = 0; round < rounds(); ++round) {
        auto made = sample(*shape, assembler_, term::kLanes, random);
        if (!made) {
          report(*shape, "no instance of it assembles and can be run");
          break;
        }
        // The solver's states are spread evenly over the instances, from the first on.
        const auto share = [&](size_t done) {
          return ((done * options_.solver_states) + rounds() - 1) / rounds();
        };
        report(*shape,
               emulator_against_others(
                   *made, std::min(term::kLanes, share(round + 1) - share(round)), circuits));
        report(*shape, reading_back(*made, assembler_));
        samples.push_back(std::move(*made));
      }
    }
    if (samples.empty()) return;
    const auto records = runner_.run(samples, assembler_);
    for (size_t index = 0; index < samples.size(); ++index) {
      report(*samples[index].instruction.shape,
             records
                 ? interpreter_against_cpu(samples[index], stub_address(index),
                                           &(*records)[records->size() / samples.size() * index])
                 : records.error().message);
    }
  }

  size_t rounds() const { return (options_.states + term::kLanes - 1) / term::kLanes; }
  size_t failures() const { return failed_.size(); }

 private:
  void report(const machine::Shape& shape, const Complaint& complaint) {
    if (!complaint) return;
    const std::scoped_lock lock(mutex_);
    if (failed_.insert(&shape).second)
      print_line("{}: {}\n  {}", shape.forms[0]->at.text(), shape.name(), *complaint);
  }

  const Options& options_;
  const assembly::Assembler& assembler_;
  const Runner& runner_;
  std::mutex mutex_;
  std::set<const machine::Shape*> failed_;
};

Result<Exit> run(const Options& options) {
  const targets::Entry* target = targets::find(options.target);
  if (target == nullptr || target->is_simulated())
    return bad_input("there is no CPU or emulator for {}", options.target);
  const bool is_host = !targets::is_emulated(target->triple);
  assembly::Cpu cpu =
      is_host ? assembly::host_cpu()
              : HONE_TRY(assembly::chosen_cpu(clang_path(Language::C),
                                              {formatted("--target={}", target->triple)}));
  const Runner runner = HONE_TRY(Runner::create(
      *target, options.probe.empty() ? fs::path(HONE_ROOT "/targets") / target->name / "probe.s"
                                     : fs::path(options.probe)));
  for (const std::string& feature : options.without) cpu.features += "-" + feature + ",";
  const auto description = HONE_TRY(machine::load_target(target->name, options.description));
  const assembly::Assembler assembler = HONE_TRY(assembly::Assembler::create(cpu));
  std::vector<const machine::Shape*> shapes;
  std::map<std::string, size_t> lacking;
  size_t skipped = 0;
  for (size_t instruction = 0; instruction < description->instructions.size(); ++instruction) {
    for (const machine::Shape& shape : description->shapes(instruction)) {
      if (!shape.name().starts_with(options.only)) continue;
      std::vector<std::string> missing = shape.features();
      std::erase_if(missing, [&](const std::string& feature) { return assembler.has(feature); });
      if (missing.empty()) {
        shapes.push_back(&shape);
      } else {
        ++lacking[missing[0]];
        ++skipped;
      }
    }
  }
  if (shapes.size() + skipped == 0) return bad_input("no form starts with '{}'", options.only);
  Tester tester(options, assembler, runner);
  const size_t step = std::max<size_t>(1, kSamplesInRun / tester.rounds());
  in_parallel(options.jobs, (shapes.size() + step - 1) / step, [&](size_t run) {
    tester.test(
        std::span(shapes).subspan(run * step, std::min(step, shapes.size() - (run * step))));
  });
  for (const auto& [feature, count] : lacking)
    print_line("Skipped {} forms: this CPU lacks {}", count, feature);
  print_line("{} states for each form, on {}", tester.rounds() * term::kLanes,
             is_host ? cpu.name : target->emulator);
  print_line("{} passed, {} failed, {} skipped", shapes.size() - tester.failures(),
             tester.failures(), skipped);
  return tester.failures() == 0 ? Exit::Done : Exit::Failed;
}

}  // namespace
}  // namespace hone::conformance

int main(int count, char** arguments) {
  // Memory that is given back and taken again for every run would cost a third of the time.
  mallopt(M_MMAP_MAX, 0);
  mallopt(M_TRIM_THRESHOLD, 1 << 30);
  mallopt(M_TOP_PAD, 64 << 20);
  hone::conformance::Options options;
  CLI::App app("Tests a machine description against the CPU.", "hone-conform");
  app.add_option("--target", options.target, "Default: this machine");
  app.add_option("--description", options.description, "Instead of the built-in one");
  app.add_option("--probe", options.probe, "Assembly that runs one instruction on a state");
  app.add_option("--only", options.only, "Forms whose text starts with this");
  app.add_option("--without", options.without, "Features to treat as missing, by LLVM's names");
  app.add_option("--states", options.states, "For each form")->check(CLI::PositiveNumber);
  app.add_option("--solver-states", options.solver_states, "Of those, how many the solver gets");
  app.add_option("--seed", options.seed);
  app.add_option("--jobs", options.jobs)->check(CLI::PositiveNumber);
  return hone::run_app(app, [&] { return hone::conformance::run(options); }, count, arguments);
}
