// Runs pairs of functions on the CPU from identical states, and prints a line for each pair:
//   INDEX COMPARED WITNESS WHAT
// COMPARED counts the inputs on which the original finished. WITNESS is the number of the witness
// that showed a difference, or -1. WHAT is empty if nothing differed. native.py writes the cases.
#define _GNU_SOURCE
#include <setjmp.h>
#include <signal.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

enum { kPage = 4096, kBelow = 1024, kAbove = 128, kStackBytes = 1 << 20 };
enum { kInputs = 4000, kSteppedInputs = 8, kTriesPerWitness = 64, kTickMicroseconds = 20000 };
enum { kRsp = 4, kStatusFlags = 0x8d5, kTrapFlag = 0x100, kRedZone = 128 };

typedef struct {
  uint64_t general[16];
  uint64_t flags;
  uint64_t vectors[16][4];
} Registers;

// Ports and witnesses name places by their offset in this; state.py has the same layout.
typedef struct {
  Registers registers;
  uint8_t stack[kBelow + 8 + kAbove];  // Around the return address.
  uint8_t memory[kPage];
} State;

typedef enum : uint64_t { kInteger, kUnsigned, kSigned, kIndex, kReal, kPointer, kRestrict } Kind;

// Only kUnsigned and kSigned are extended to 32 bits. A pointer's `bits` is its alignment. A result
// of kind kReal may be any NaN where the original's is one.
typedef struct {
  Kind kind;
  uint64_t offset, bits;
} Port;

typedef struct {
  uint64_t witness, offset, bytes, value;
} Assignment;

typedef struct {
  void (*original)(void), (*mutant)(void);
  uint64_t seed, scratch_stack_bytes, witnesses;
  const Port *inputs, *inputs_end, *outputs, *outputs_end;
  const Assignment *assignments, *assignments_end;
  const uint64_t *constants, *constants_end;
} Case;

extern const Case cases[], cases_end[];
extern uint8_t memory[kPage];
void enter(void (*function)(void));

Registers registers;
static uint8_t* stack_end;
static uint64_t random_state;
static sigjmp_buf escape;
static volatile sig_atomic_t is_running, ticks;

static uint64_t next(void) {
  uint64_t z = random_state += 0x9e3779b97f4a7c15;
  z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
  z = (z ^ z >> 27) * 0x94d049bb133111eb;
  return z ^ z >> 31;
}

static uint64_t below(uint64_t limit) { return (next() >> 32) * limit >> 32; }
static uint64_t nudge(void) { return below(2) ? 0 : below(5) - 2; }
static uint64_t mask(uint64_t bits) { return ~0ULL >> (64 - bits); }

static uint64_t get(const State* state, uint64_t offset, uint64_t bits) {
  uint64_t word;
  memcpy(&word, (const uint8_t*)state + offset, 8);
  return word & mask(bits);
}

static void put(State* state, uint64_t offset, uint64_t bits, uint64_t value) {
  const uint64_t word = (get(state, offset, 64) & ~mask(bits)) | (value & mask(bits));
  memcpy((uint8_t*)state + offset, &word, 8);
}

static uint64_t integer(const Case* pair, uint64_t bits, uint64_t previous) {
  const uint64_t constants = pair->constants_end - pair->constants;
  switch (below(12)) {
    case 0:
      return nudge();
    case 1:
      return below(20);
    case 2:
      return (1ULL << (bits - 1)) + nudge();
    case 3:
      return (1ULL << below(bits)) + nudge();
    case 4:
      return (~0ULL << below(bits)) + nudge();
    case 5:
      return next() & next() & next();
    case 6:
      return (next() & mask(bits)) >> below(bits);
    case 7:
      return next() << below(bits);
    case 8:
      return (below(4) ? previous : -previous) + nudge();
    case 9:
      return constants ? pair->constants[below(constants)] + nudge() : 0;
    default:
      return next();
  }
}

static uint64_t real(uint64_t bits, uint64_t previous) {
  const uint64_t fraction = bits == 32 ? 23 : 52, top = mask(bits - 1 - fraction);
  const uint64_t sign = below(2) << (bits - 1);
  switch (below(8)) {
    case 0:
      return sign;
    case 1:
      return sign | top << fraction;
    case 2:
      return sign | (below(2) ? top : 0) << fraction | (next() & mask(fraction));
    case 3:
      return (previous ^ sign) + nudge();
    case 4:
      return next();
    case 5:
      return sign | (top / 2 + below(4)) << fraction | below(4) << (fraction - 2);
    default:
      return sign | (top / 2 - 4 + below(70)) << fraction | (next() & mask(fraction));
  }
}

// Often near another pointer or the globals. At an end of the page, a stray access faults.
static uint64_t pointer(const Port* port, uint64_t ordinal, uint64_t previous) {
  const uint64_t start = (uintptr_t)memory, step = below(2) ? port->bits : 16;
  if (port->kind == kRestrict) return (start + 512 * (ordinal + 1) + below(64)) & -step;
  switch (below(16)) {
    case 0:
      return 0;
    case 1:
      return (start + below(16)) & -step;
    case 2 ... 3:
      return (start + kPage - 1 - below(below(2) ? 16 : 80)) & -step;
    case 4 ... 6:
      return (start + kPage / 2 - 8 + below(32)) & -step;
    case 7 ... 8:
      return previous & -port->bits;
    case 9 ... 12:
      return (previous + below(48) - 24) & -step;
    default:
      return (start + below(kPage)) & -step;
  }
}

static void scramble(void* bytes, size_t count) {
  for (size_t at = 0; at < count; at += 8) {
    const uint64_t word = next();
    memcpy((uint8_t*)bytes + at, &word, 8);
  }
}

static void choose_input(const Case* pair, State* state) {
  scramble(state, offsetof(State, memory));
  uint64_t previous = 0, address = (uintptr_t)memory + 256;
  if (below(4) == 0)
    for (int n = 0; n < 16; ++n) state->registers.general[n] = integer(pair, 64, 0);
  for (int n = 0; n < 32; ++n) {
    const uint64_t word = below(2) ? kPage / 8 + below(16) : below(kPage / 4);
    const uint32_t value = integer(pair, 32, 0);
    memcpy(state->memory + 4 * word, &value, 4);
  }
  for (const Port* port = pair->inputs; port != pair->inputs_end; ++port) {
    if (port->kind == kPointer || port->kind == kRestrict) {
      address = pointer(port, port - pair->inputs, address);
      put(state, port->offset, 64, address);
      continue;
    }
    previous = port->kind == kReal    ? real(port->bits, previous)
               : port->kind == kIndex ? below(17) - 8
                                      : integer(pair, port->bits, previous);
    put(state, port->offset, port->bits, previous);
  }
}

// Whatever a witness says, the state is one that a caller could make.
static void obey_convention(const Case* pair, State* state) {
  state->registers.flags &= kStatusFlags;
  state->registers.general[kRsp] = (uintptr_t)stack_end - kAbove - 16 * below(4);
  for (const Port* port = pair->inputs; port != pair->inputs_end; ++port) {
    if (port->kind != kUnsigned && port->kind != kSigned) continue;
    const uint64_t sign = port->kind == kSigned ? 1ULL << (port->bits - 1) : 0;
    put(state, port->offset, 32, (get(state, port->offset, port->bits) ^ sign) - sign);
  }
}

// Does what a signal may do between any two instructions.
static void spoil_below_red_zone(const ucontext_t* context) {
  const uintptr_t top = context->uc_mcontext.gregs[REG_RSP];
  if ((uintptr_t)stack_end - top < kStackBytes / 2)
    memset((uint8_t*)top - kRedZone - kBelow, 0xa5, kBelow);
}

// The third tick within one call means that it hangs.
static void on_signal(int number, siginfo_t* details, void* context) {
  if (number == SIGTRAP && details->si_code == TRAP_TRACE) {
    spoil_below_red_zone(context);
    return;
  }
  if (number == SIGVTALRM && (!is_running || ++ticks < 3)) return;
  if (!is_running) _exit(1);
  is_running = false;
  siglongjmp(escape, number);
}

// The signal that ended the call, or 0.
static int run(void (*function)(void), const State* before, State* after) {
  uint8_t* const stack = (uint8_t*)before->registers.general[kRsp] - 8 - kBelow;
  registers = before->registers;
  memcpy(stack, before->stack, sizeof before->stack);
  memcpy(memory, before->memory, kPage);
  const int number = sigsetjmp(escape, false);
  if (number != 0) return number;
  ticks = 0;
  is_running = true;
  enter(function);
  is_running = false;
  after->registers = registers;
  memcpy(after->stack, stack, sizeof after->stack);
  memcpy(after->memory, memory, kPage);
  return 0;
}

static bool is_nan(uint64_t value, uint64_t bits) {
  return (value & mask(bits - 1)) > (bits == 32 ? 0x7f800000 : 0x7ff0000000000000);
}

static const char* difference(const Case* pair, const State* a, const State* b) {
  for (const Port* port = pair->outputs; port != pair->outputs_end; ++port) {
    const uint64_t x = get(a, port->offset, port->bits), y = get(b, port->offset, port->bits);
    if (x != y && !(port->kind == kReal && is_nan(x, port->bits) && is_nan(y, port->bits)))
      return "result";
  }
  static const int kSaved[] = {3, kRsp, 5, 12, 13, 14, 15};
  for (size_t n = 0; n < sizeof kSaved / sizeof *kSaved; ++n)
    if (a->registers.general[kSaved[n]] != b->registers.general[kSaved[n]]) return "saved register";
  const size_t from = kBelow + 8 + pair->scratch_stack_bytes;
  if (memcmp(a->stack + from, b->stack + from, sizeof a->stack - from)) return "caller's stack";
  return memcmp(a->memory, b->memory, kPage) ? "memory" : NULL;
}

static void print_input(const Case* pair, const State* state) {
  printf(" on");
  for (const Port* port = pair->inputs; port != pair->inputs_end; ++port)
    printf(" %#lx", get(state, port->offset, 64));
}

static void compare(const Case* pair) {
  static State input, a, b;
  random_state = pair->seed;
  scramble(input.memory, kPage);
  const uint64_t guided = pair->witnesses * kTriesPerWitness;
  int compared = 0;
  for (uint64_t round = 0; round < guided + kInputs + kSteppedInputs; ++round) {
    const uint64_t witness = round < guided ? round / kTriesPerWitness : ~0ULL;
    choose_input(pair, &input);
    for (const Assignment* set = pair->assignments; set != pair->assignments_end; ++set)
      if (set->witness == witness) memcpy((uint8_t*)&input + set->offset, &set->value, set->bytes);
    obey_convention(pair, &input);
    if (run(pair->original, &input, &a) != 0) continue;
    ++compared;
    if (round >= guided + kInputs) input.registers.flags |= kTrapFlag;
    const int number = run(pair->mutant, &input, &b);
    const char* what = number == SIGVTALRM ? "hang" : number ? "fault" : difference(pair, &a, &b);
    if (what == NULL) continue;
    printf("%td %d %ld %s", pair - cases, compared, (long)witness, what);
    print_input(pair, &input);
    printf("\n");
    return;
  }
  printf("%td %d -1\n", pair - cases, compared);
}

static void require(bool holds, const char* what) {
  if (holds) return;
  perror(what);
  exit(2);
}

static void prepare(void) {
  const int flags = MAP_PRIVATE | MAP_ANONYMOUS;
  uint8_t* const area = mmap(NULL, kStackBytes + 2 * kPage, PROT_NONE, flags, -1, 0);
  require(area != MAP_FAILED, "mmap");
  require(mprotect(area + kPage, kStackBytes, PROT_READ | PROT_WRITE) == 0, "mprotect");
  stack_end = area + kPage + kStackBytes;
  for (int side = -kPage; side <= kPage; side += 2 * kPage)
    require(mprotect((void*)((uintptr_t)memory + side), kPage, PROT_NONE) == 0, "mprotect");

  const stack_t spare = {.ss_sp = malloc(kStackBytes), .ss_size = kStackBytes};
  require(sigaltstack(&spare, NULL) == 0, "sigaltstack");
  static const int kSignals[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGVTALRM};
  const struct sigaction action = {.sa_sigaction = on_signal,
                                   .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER | SA_RESTART};
  for (size_t n = 0; n < sizeof kSignals / sizeof *kSignals; ++n)
    require(sigaction(kSignals[n], &action, NULL) == 0, "sigaction");
}

// Each pair has its own process, since a mutant may write anywhere.
int main(void) {
  prepare();
  for (const Case* pair = cases; pair != cases_end; ++pair) {
    fflush(stdout);
    const pid_t child = fork();
    require(child >= 0, "fork");
    if (child == 0) {
      const struct itimerval tick = {{0, kTickMicroseconds}, {0, kTickMicroseconds}};
      setitimer(ITIMER_VIRTUAL, &tick, NULL);
      alarm(60);
      compare(pair);
      return 0;
    }
    int status;
    require(waitpid(child, &status, 0) == child, "waitpid");
    if (status != 0) printf("%td 1 -1 damage to the runner\n", pair - cases);
  }
}
