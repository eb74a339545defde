// Usage: runner FILE RECORDS CELLS. Replaces each record's state by the one after its instruction.
#include <fcntl.h>
#include <setjmp.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "records.h"

_Alignas(16) uint64_t hone_cells[1024];
int hone_run(uint64_t stub);
void hone_recover(void);

static sigjmp_buf trapped;

static void on_trap(int number) {
  hone_recover();
  siglongjmp(trapped, number);
}

static int run(uint64_t stub) { return sigsetjmp(trapped, 0) ? HONE_TRAPPED : hone_run(stub); }

int main(int count, char** arguments) {
  if (count != 4) return 2;
  static char stack[1 << 17];
  sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
  const struct sigaction action = {.sa_handler = on_trap, .sa_flags = SA_ONSTACK | SA_NODEFER};
  const int traps[] = {SIGFPE, SIGSEGV, SIGBUS, SIGILL, SIGTRAP};
  for (size_t at = 0; at < sizeof traps / sizeof *traps; ++at) sigaction(traps[at], &action, NULL);

  const size_t records = atol(arguments[2]), cells = atol(arguments[3]);
  const size_t words = HONE_HEAD_WORDS + HONE_WINDOW_WORDS + cells;
  const int access = PROT_READ | PROT_WRITE;
  uint64_t* record =
      mmap(NULL, 8 * words * records, access, MAP_SHARED, open(arguments[1], O_RDWR), 0);
  void* window =
      mmap((void*)HONE_WINDOW, 4096, access, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
  if (record == MAP_FAILED || window == MAP_FAILED) return 1;
  for (size_t done = 0; done < records; ++done, record += words) {
    uint64_t* memory = record + HONE_HEAD_WORDS;
    memcpy(window, memory, 8 * HONE_WINDOW_WORDS);
    memcpy(hone_cells, memory + HONE_WINDOW_WORDS, 8 * cells);
    record[HONE_END_WORD] = run(record[HONE_STUB_WORD]);
    memcpy(memory, window, 8 * HONE_WINDOW_WORDS);
    memcpy(memory + HONE_WINDOW_WORDS, hone_cells, 8 * cells);
  }
  return 0;
}
