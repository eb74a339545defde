// Runs FUNCTION as SOURCE defines it against the one that is linked in, on the real CPU.
#include <csetjmp>
#include <csignal>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <tuple>

#define restrict __restrict
#define _Bool bool
#define TEXT(name) #name
#define NAME(name) TEXT(name)

namespace source {
#include SOURCE
}

decltype(source::FUNCTION) linked asm(NAME(FUNCTION));

namespace {

constexpr int kRuns = 300'000;
constexpr int kElements = 16;

sigjmp_buf on_trap;

struct Inputs {
  uint64_t state;
  bool has_pointers;
  uint64_t last = 0;
  size_t used = 0;
  alignas(64) unsigned char memory[4][256] = {};

  uint64_t bits() {
    state = (state * 6364136223846793005) + 1442695040888963407;
    return (state ^ (state >> 29)) * 0xbf58476d1ce4e5b9;
  }

  uint64_t number() {
    const uint64_t choice = bits() >> 32;
    const uint64_t nudge = (choice % 3) - 1;
    const unsigned place = (choice >> 8) % 64;
    const uint64_t kinds[] = {
        bits(), bits(),       bits() >> place,   (uint64_t{1} << place) + nudge,
        nudge,  last + nudge, ~(bits() >> place)};
    return last = kinds[(choice >> 16) % 7];
  }

  template <class Type>
  Type next() {
    if constexpr (std::is_pointer_v<Type>) {
      using Element = std::remove_cv_t<std::remove_pointer_t<Type>>;
      auto* elements = reinterpret_cast<Element*>(memory[used]);
      for (unsigned char& byte : memory[used++]) byte = bits() >> 56;
      if constexpr (requires { elements->next; }) {
        for (int at = 0; at < kElements; ++at)
          elements[at].next = at + 1 < kElements && bits() >> 61 != 0 ? &elements[at + 1] : nullptr;
      }
      return elements;
    } else {
      // Beside a pointer, a wide integer is an index.
      return static_cast<Type>(has_pointers && sizeof(Type) == 8 ? bits() >> 61 : number());
    }
  }
};

struct Outcome {
  unsigned char result[16];
  unsigned char memory[sizeof Inputs::memory];
};

template <class Result, class... Arguments>
Outcome run(Result (*function)(Arguments...), uint64_t seed) {
  static Inputs inputs;
  inputs = {seed, (std::is_pointer_v<Arguments> || ...)};
  const std::tuple<Arguments...> arguments{inputs.next<Arguments>()...};
  Outcome outcome = {};
  if constexpr (std::is_void_v<Result>) {
    std::apply(function, arguments);
  } else {
    const Result result = std::apply(function, arguments);
    std::memcpy(outcome.result, &result, sizeof result);
  }
  std::memcpy(outcome.memory, inputs.memory, sizeof outcome.memory);
  return outcome;
}

}  // namespace

int main() {
  static volatile bool is_in_source = false;
  static volatile int seed = 0;
  struct sigaction action = {};
  action.sa_flags = SA_NODEFER;
  action.sa_handler = [](int) { siglongjmp(on_trap, 1); };
  sigaction(SIGFPE, &action, nullptr);
  // An input on which the source traps is free.
  if (sigsetjmp(on_trap, 0) != 0 && !is_in_source) return 1;
  while ((seed = seed + 1) <= kRuns) {
    is_in_source = true;
    const Outcome expected = run(source::FUNCTION, seed);
    is_in_source = false;
    const Outcome found = run(linked, seed);
    if (std::memcmp(&expected, &found, sizeof found) == 0) continue;
    std::printf("they differ with seed %d\n", seed);
    return 1;
  }
}
