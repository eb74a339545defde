// Functions that differ a little and share much, in each of the ways that outlining must respect.
// With an argument, the stack is unwound at every instruction.
#include <unwind.h>

#include <csignal>
#include <cstdarg>
#include <cstdio>

#define APART __attribute__((noinline))

static unsigned long total;
static thread_local long per_thread = 5;

APART void mix(long value) { total = total * 31 + value; }

APART long many(long a, long b, long c, long d, long e, long f, long g, long h) {
  return a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * g + 8 * h + (long)(total & 1);
}

APART void fill(long* cells, long first, long step, long count) {
  for (long at = 0; at < count; ++at) cells[at] = first + at * step;
}

APART void may_throw(long value, long a, long b, long c) {
  if (value % 3 == 0) throw value + a + b + c;
}

APART double sum(int count, ...) {
  va_list values;
  va_start(values, count);
  double result = 0;
  while (count-- > 0) result += va_arg(values, double);
  va_end(values);
  return result;
}

struct Guard {
  long id;
  ~Guard() { mix(id); }
};

struct Shape {
  virtual long area(long, long, long) const = 0;
};
struct Box : Shape {
  long area(long a, long b, long c) const override { return a * b + c; }
};

template <int N>
APART long red_zone(long seed) {
  volatile long cells[6] = {seed, N, 3, 4, 5, 6};
  cells[2] = cells[0] * 1234567 + cells[1] * 7654321;
  return cells[2] * 1234567 + cells[5];
}

template <int N>
APART long frames(long seed, const Shape& shape) {
  long cells[20];
  fill(cells, 100000, 70000, 20);
  mix(cells[N] * 1234567 + cells[19] * 7654321 + cells[14]);
  mix(many(cells[0], cells[1], 300000, 400000, 5, 6, cells[17], cells[18]));
  per_thread += cells[3] + shape.area(100000, 200000, 300000);
  mix(per_thread + red_zone<N>(seed) + (long)sum(2, (double)cells[4], (double)cells[5]));
  return cells[N + 1] + seed;
}

template <int N>
APART long throws(long seed) {
  may_throw(seed + 1, 100000, 200000, 300000);  // Outside every handler.
  const Guard outer{N};
  try {
    const Guard inner{seed};
    may_throw(seed, 100000, 200000, 300000);
  } catch (long caught) {
    return caught + N;
  }
  return seed * N;
}

template <int... N>
APART void run_frames(const Shape& shape) {
  (mix(frames<N>(N * 7, shape)), ...);
}

template <int... N>
APART void run_throws() {
  for (long seed = 0; seed < 6; ++seed) {
    for (const auto function : (long (*[])(long)){throws<N>...}) {
      try {
        mix(function(seed));
      } catch (long caught) {
        mix(-caught);
      }
    }
  }
}

static void* main_return;
static volatile int steps, lost;

static void on_step(int) {
  bool reached = false;
  _Unwind_Backtrace(
      [](_Unwind_Context* context, void* found) {
        if ((void*)_Unwind_GetIP(context) == main_return) *(bool*)found = true;
        return _URC_NO_REASON;
      },
      &reached);
  steps = steps + 1;
  lost = lost + !reached;
}

// The trap flag.
extern "C" void toggle_stepping();
asm(R"(
toggle_stepping:
  .cfi_startproc
  pushf
  .cfi_adjust_cfa_offset 8
  xorl $0x100, (%rsp)
  popf
  .cfi_adjust_cfa_offset -8
  ret
  .cfi_endproc
)");

int main(int count, char**) {
  main_return = __builtin_return_address(0);
  std::signal(SIGTRAP, on_step);
  const Box box;
  if (count > 1) toggle_stepping();
  run_frames<1, 2, 3, 4, 5, 6, 7, 8>(box);
  if (count > 1) toggle_stepping();
  run_throws<1, 2, 3, 4, 5, 6, 7, 8>();
  std::printf("%lu\n", total);
  if (count > 1) std::printf("%s, lost at %d\n", steps > 1000 ? "stepped" : "not stepped", lost);
}
