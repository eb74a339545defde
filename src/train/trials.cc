#include "train/trials.h"

#include <fcntl.h>

#include "assembly/source.h"
#include "simulate/simulate.h"
#include "support/parallel.h"
#include "support/process.h"

namespace hone::train {
namespace {

constexpr double kMostSeconds = 60;
// A build that takes this many times as long as clang's is taken not to end.
constexpr double kPatience = 30;
constexpr uint64_t kMostOperations = 2'000'000'000;

}  // namespace

Trials::Trials(const backend::Target& target, Setup setup, fs::path folder)
    : target_(target), setup_(std::move(setup)), folder_(std::move(folder)) {
  if (is_emulated_)
    setup_.flags.insert(setup_.flags.begin(), {formatted("--target={}", target.triple), "-static"});
  while (compilers_.size() < setup_.jobs) compilers_.emplace_back(setup_.settings);
}

std::string_view Trials::unit() const {
  if (setup_.goal == Goal::Size) return target_.is_simulated() ? "operations" : "bytes";
  if (is_emulated_) return "modelled cycles";
  return is_timed() ? "seconds" : "cycles";
}

Result<> Trials::clang(std::vector<std::string> arguments, const fs::path& output) const {
  const bool links = !std::ranges::contains(arguments, "-c");
  arguments.insert(arguments.begin(), {setup_.clang, "-O2", "-fno-vectorize", "-fno-slp-vectorize",
                                       "-Qunused-arguments", "-o", output});
  arguments.append_range(setup_.flags);
  if (links) arguments.insert(arguments.end(), {"-fuse-ld=lld", "-lm"});
  const fs::path log = fs::path(output).concat(".log");
  if (HONE_TRY(run_to_end({.arguments = arguments, .log = log})) == 0) return {};
  return bad_input("clang failed:\n{}", read_file(log).value_or(""));
}

Result<Trials::Behaviour> Trials::execute(size_t program, const fs::path& path,
                                          double seconds) const {
  Command command = {.arguments = setup_.programs[program], .log = "/dev/null"};
  command.arguments[0] = path;
  if (is_emulated_) command.arguments.emplace(command.arguments.begin(), target_.emulator);
  std::optional<Meter> meter;
  if (is_emulated_ && setup_.goal == Goal::Speed)
    command.environment =
        meter.emplace(HONE_TRY(Meter::create(cpu_.triple, cpu_.name))).environment();
  const fs::path printed = fs::path(path).concat(".out");
  const Descriptor output(open(printed.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600));
  command.output = output.get();
  const auto began = Clock::now();
  const int status = HONE_TRY(run_to_end(command, later(began, seconds)));
  const double taken = seconds_since(began);
  const double cost = meter ? kModelledHertz * total_of(meter->samples()) : taken;
  return Behaviour{status, HONE_TRY(read_file(printed)), cost, taken};
}

Result<Trials::Behaviour> Trials::simulate(const Build& build) const {
  const machine::Description& description = target_.rules->description();
  const simulate::Program program = HONE_TRY(simulate::parse_program(
      description, build.object.bytes, setup_.programs[build.program][0] + " in ILOC"));
  Behaviour behaviour;
  const simulate::Outcome outcome = HONE_TRY(simulate::run(
      description, program, [&](std::string_view text) { behaviour.output += text; },
      kMostOperations));
  behaviour.status = static_cast<int>(outcome.result & 0xff);
  behaviour.cost = static_cast<double>(outcome.cycles);
  return behaviour;
}

Result<double> Trials::cost_of(const Build& build, Hash key) const {
  const Behaviour& expected = expected_[build.program];
  const Behaviour behaviour =
      HONE_TRY(target_.is_simulated()
                   ? simulate(build)
                   : execute(build.program, path_of(key), 1 + (kPatience * expected.seconds)));
  if (behaviour.status != expected.status || behaviour.output != expected.output)
    return failure("{} does not do what clang's build does", setup_.programs[build.program][0]);
  return setup_.goal == Goal::Size ? static_cast<double>(build.object.size) : behaviour.cost;
}

Result<> Trials::prepare() {
  if (is_emulated_) cpu_ = HONE_TRY(assembly::chosen_cpu(setup_.clang, setup_.flags));
  for (size_t program = 0; program < setup_.programs.size(); ++program) {
    const std::string source = fs::path(".") / setup_.programs[program][0];
    const fs::path bitcode = folder_ / "program.bc";
    const fs::path reference = folder_ / "reference";
    HONE_CHECK(clang({"-c", "-emit-llvm", source}, bitcode));
    bitcodes_.push_back(HONE_TRY(read_file(bitcode)));
    HONE_CHECK(clang({source}, reference));
    const auto began = Clock::now();
    const auto first = execute(program, reference, kMostSeconds);
    if (!first && first.error().exit != Exit::Interrupted && seconds_since(began) >= kMostSeconds)
      return bad_input("{} must end within {} s", source, kMostSeconds);
    expected_.push_back(HONE_TRY(first));
    if (HONE_TRY(execute(program, reference, kMostSeconds)).output != first->output)
      return bad_input("{} prints something else at each run, so its builds cannot be checked",
                       source);
    if (first->cost == 0)
      return bad_input("{} left no counts: it must exit, and {} must load plugins", source,
                       target_.emulator);
  }
  return {};
}

Trial Trials::compile(const backend::Order& order, expand::Compiler& compiler,
                      std::vector<Hash>& fresh) {
  Trial trial = {.used = std::vector<bool>(order.size())};
  for (size_t program = 0; program < bitcodes_.size(); ++program) {
    auto object = compiler.compile(bitcodes_[program], order);
    if (!object) {
      trial.fault = object.error().message;
      break;
    }
    std::ranges::transform(trial.used, object->used, trial.used.begin(), std::logical_or());
    const Hash key = trial.objects.emplace_back(combine(hash_text(object->bytes), program));
    const std::scoped_lock lock(mutex_);
    if (builds_.try_emplace(key, program, std::move(*object)).second) fresh.push_back(key);
  }
  return trial;
}

std::vector<Trial> Trials::run(std::span<const backend::Order> orders) {
  std::vector<Trial> trials(orders.size());
  std::vector<Hash> fresh;
  std::atomic<size_t> next = 0;
  in_parallel(setup_.jobs, setup_.jobs, [&](size_t thread) {
    for (size_t at = next++; at < orders.size(); at = next++)
      trials[at] = compile(orders[at], compilers_[thread], fresh);
  });
  in_parallel(setup_.jobs, target_.is_simulated() ? 0 : fresh.size(), [&](size_t at) {
    Build& build = builds_.at(fresh[at]);
    const fs::path object = path_of(fresh[at]).concat(".o");
    const auto linked =
        write_atomically(object, std::exchange(build.object.bytes, {})).and_then([&] {
          return clang({object}, path_of(fresh[at]));
        });
    if (!linked) build.cost = std::unexpected(linked.error());
  });
  in_parallel(is_timed() ? 1 : setup_.jobs, fresh.size(), [&](size_t at) {
    Build& build = builds_.at(fresh[at]);
    if (build.cost) build.cost = cost_of(build, fresh[at]);
    build.object.bytes = {};
    std::error_code ignored;
    if (!is_timed()) fs::remove(path_of(fresh[at]), ignored);
  });
  for (Trial& trial : trials) {
    for (const Hash key : trial.objects) {
      const Result<double>& cost = builds_.at(key).cost;
      trial.costs.push_back(cost.value_or(0));
      if (!cost) trial.fault = cost.error().message;
    }
  }
  return trials;
}

Result<> Trials::repeat(Trial& trial) {
  for (size_t at = 0; at < trial.objects.size(); ++at)
    trial.costs[at] = HONE_TRY(cost_of(builds_.at(trial.objects[at]), trial.objects[at]));
  return {};
}

}  // namespace hone::train
