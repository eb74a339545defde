#include "superopt/timing.h"

#include <dlfcn.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstring>
#include <ranges>
#include <set>

#include "support/process.h"
#include "support/targets.h"

namespace hone::superopt {
namespace {

constexpr uint64_t kArena = 0x2000'0000'0000;
constexpr uint64_t kBytesPerCall = 1 << 16;
constexpr size_t kCalls = 64;
constexpr size_t kTriesPerCall = 256;
constexpr size_t kRounds = 40;
constexpr size_t kTimedRepeats = 16;
constexpr unsigned kMostSeconds = 5;
// Between one call and the next is a chain of this many cycles, under which the call itself is
// hidden.
constexpr int kDelay = 12;
constexpr size_t kMaxObjectBytes = 1 << 20;

struct Call {
  std::array<uint64_t, 6> integers = {};
  std::array<double, 2> reals = {};
  Sample sample;
};

using Function = uint64_t (*)(uint64_t, uint64_t, uint64_t, uint64_t, uint64_t, uint64_t, double,
                              double);

// Arguments are tried as numbers, pointers and indices until every access lands in the arena.
std::optional<Call> make_call(const Suite& suite, uint64_t memory, Random& random) {
  const Subject& subject = suite.subject;
  const Sampler sampler(subject, suite.layout);
  for (size_t tries = 0; tries < kTriesPerCall; ++tries) {
    const Draw draw = [&](unsigned width) {
      if (tries == 0) return random.next();
      return width == term::kMaxWidth && random.chance(0.6)
                 ? memory + (1024 * (8 + random.below(48)))
                 : random.below(8);
    };
    auto sample =
        sampler.run(*subject.listing, subject.entry, sampler.registers(random, draw),
                    [&](uint64_t /*address*/, unsigned bytes) { return draw(8 * bytes); });
    const auto is_mapped = [&](const Sample::Visit& visit) {
      return !visit.touch || visit.is_in_frame ||
             visit.touch->address - memory < kBytesPerCall - visit.touch->bytes ||
             suite.layout.symbol_at(visit.touch->address);
    };
    if (!sample || !std::ranges::all_of(sample->visits, is_mapped)) continue;
    Call call = {.sample = std::move(*sample)};
    const machine::Convention& convention = subject.repertoire->description.convention;
    const std::vector<uint64_t>& cells = call.sample.before.cells;
    for (size_t at = 0; at < call.integers.size(); ++at)
      call.integers[at] = cells[convention.arguments[at].cell];
    // It is an ordinary number both as a double and, in its low half, as a float.
    call.reals.fill(std::bit_cast<double>(0x3ff00000'3f800001));
    return call;
  }
  return {};
}

std::string text_of(const prove::Version& version, size_t number) {
  const machine::Listing& listing = *version.listing;
  std::vector<std::string> names;
  names.reserve(listing.symbols.size());
  for (size_t at = 0; at < listing.symbols.size(); ++at)
    names.push_back(formatted(".L{}_{}", number, at));
  std::map<size_t, std::string> lines;
  std::set<uint32_t> named;
  for (const machine::Stop& stop :
       flow_from(listing, version.entry).value_or(std::vector<machine::Stop>())) {
    const auto& instruction = listing.lines[stop.line].instruction;
    if (!instruction) continue;
    lines[stop.line] = print(*instruction, names);
    for (const machine::Operand& operand : instruction->operands) named.insert(operand.symbol);
  }
  named.erase(machine::kNoSymbol);
  std::string data = ".data\n";
  for (const uint32_t index : named) {
    const machine::Symbol& symbol = listing.symbols[index];
    if (symbol.line && lines.contains(*symbol.line)) {
      lines[*symbol.line].insert(0, names[index] + ": ");
      continue;
    }
    data += formatted(".p2align 6\n{}:\n", names[index]);
    for (const char byte : symbol.constant.value_or("").substr(0, kMaxObjectBytes))
      data += formatted(".byte {}\n", static_cast<int>(byte));
    data += formatted(".zero {}\n", std::clamp<size_t>(symbol.size, 4096, kMaxObjectBytes));
  }
  return formatted(".text\n.p2align 6\n.globl f{0}\nf{0}:\n{1}\n{2}", number,
                   join(lines | std::views::values, "\n"), data);
}

[[gnu::always_inline]] inline uint64_t opaque(uint64_t value) {
  asm volatile("" : "+r"(value));
  return value;
}

// `link` is always 0, but the CPU must wait for the result to know it.
template <bool kIsChained>
[[gnu::noinline]] double seconds_per_call(Function function, std::span<const Call> calls) {
  const uint64_t zero = opaque(0);
  uint64_t link = 0;
  const auto began = Clock::now();
  for (size_t repeat = 0; repeat < kTimedRepeats; ++repeat) {
    for (const auto& [n, reals, sample] : calls) {
      const uint64_t result = function == nullptr
                                  ? opaque(n[0] ^ link)
                                  : function(n[0] ^ link, n[1] ^ link, n[2] ^ link, n[3] ^ link,
                                             n[4] ^ link, n[5] ^ link, reals[0], reals[1]);
      if (!kIsChained) continue;
      link = result;
#pragma GCC unroll 16
      for (int step = 1; step < kDelay; ++step) link = opaque(link & zero);
    }
  }
  return seconds_since(began) / static_cast<double>(kTimedRepeats * calls.size());
}

// The least of many short turns, taken in rotation, is what a quiet machine would give.
void time_all(std::span<const Function> functions, std::span<const Call> calls, double* cycles) {
  const Function nothing = [](uint64_t first, uint64_t, uint64_t, uint64_t, uint64_t, uint64_t,
                              double, double) { return first; };
  std::vector<std::array<double, 2>> least(functions.size() + 1, {1, 1});
  double delay = 1;
  for (size_t round = 0; round < kRounds; ++round) {
    delay = std::min(delay, seconds_per_call<true>(nullptr, calls));
    for (size_t at = 0; at < least.size(); ++at) {
      const Function function = at < functions.size() ? functions[at] : nothing;
      least[at] = {std::min(least[at][0], seconds_per_call<true>(function, calls)),
                   std::min(least[at][1], seconds_per_call<false>(function, calls))};
    }
  }
  for (size_t at = 0; at < functions.size(); ++at)
    cycles[at] =
        std::max({0.0, least[at][0] - delay, least[at][1] - least.back()[1]}) / delay * kDelay;
}

bool run_in_child(const fs::path& library, size_t count, std::span<const Call> calls,
                  double* cycles) {
  alarm(kMostSeconds);
  const rlimit no_core = {0, 0};
  setrlimit(RLIMIT_CORE, &no_core);
  void* const wanted = std::bit_cast<void*>(kArena);
  void* loaded = dlopen(library.c_str(), RTLD_NOW);
  if (loaded == nullptr || mmap(wanted, kCalls * kBytesPerCall, PROT_READ | PROT_WRITE,
                                MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0) != wanted)
    return false;
  for (const Call& call : calls) {
    for (const Sample::Visit& visit : call.sample.visits) {
      const auto [address, bytes, is_store] = visit.touch.value_or(machine::Touch());
      for (unsigned at = 0; address - kArena < kCalls * kBytesPerCall && at < bytes; ++at)
        *std::bit_cast<uint8_t*>(address + at) = call.sample.before.memory.load(address + at, 1);
    }
  }
  std::vector<Function> functions;
  functions.reserve(count);
  for (size_t at = 0; at < count; ++at)
    functions.push_back(reinterpret_cast<Function>(dlsym(loaded, formatted("f{}", at).c_str())));
  time_all(functions, calls, cycles);
  return true;
}

Result<> check_host(const machine::Description& description,
                    std::span<const prove::Version> versions) {
  if (targets::is_emulated(description.triple)) return failure("it is for another kind of machine");
  const auto assembler = HONE_TRY(assembly::Assembler::create(assembly::host_cpu()));
  for (const auto& [listing, entry] : versions) {
    for (const machine::Stop& stop : HONE_TRY(flow_from(*listing, entry))) {
      const auto& instruction = listing->lines[stop.line].instruction;
      for (const std::string& feature :
           instruction ? instruction->shape->features() : std::vector<std::string>()) {
        if (!assembler.has(feature)) return failure("this CPU lacks {}", feature);
      }
    }
  }
  return {};
}

}  // namespace

Result<std::vector<double>> measure_cycles(const assembly::Toolchain& toolchain, const Suite& suite,
                                           std::span<const prove::Version> versions) {
  HONE_CHECK(check_host(*toolchain.description, versions));
  Random random(1);
  std::vector<Call> calls;
  while (calls.size() < kCalls) {
    auto call = make_call(suite, kArena + (kBytesPerCall * calls.size()), random);
    if (!call) return failure("no arguments were found that it can run on");
    calls.push_back(std::move(*call));
  }
  std::string text;
  for (size_t at = 0; at < versions.size(); ++at) text += text_of(versions[at], at);
  const TemporaryFolder folder = HONE_TRY(TemporaryFolder::create());
  const fs::path library = folder.path() / "timed.so";
  HONE_CHECK(write_atomically(folder.path() / "timed.s", text));
  Process clang = HONE_TRY(
      Process::start({.arguments = {toolchain.clang, "-shared", "-nostdlib", "-fuse-ld=lld", "-o",
                                    library, folder.path() / "timed.s"},
                      .log = folder.path() / "log"}));
  if (HONE_TRY(clang.wait()) != 0) return failure("it does not link into a shared library");
  const size_t bytes = versions.size() * sizeof(double);
  void* shared = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (shared == MAP_FAILED) return failure("there is no memory left");
  auto* cycles = static_cast<double*>(shared);
  const pid_t child = fork();
  if (child == 0) _exit(run_in_child(library, versions.size(), calls, cycles) ? 0 : 1);
  int status = -1;
  while (child > 0 && waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  std::vector<double> measured(cycles, cycles + versions.size());
  munmap(shared, bytes);
  if (status != 0) return failure("it does not run on made-up arguments");
  return measured;
}

}  // namespace hone::superopt
