// From reset to main, and the board's two devices: a serial port and the debugger.
#include <stdint.h>
#include <string.h>

#include "board.h"

extern char data_image[], data_start[], data_end[], bss_start[], bss_end[], stack_top[];
int main(void);

struct Uart {
  uint32_t data, state, control;
};
#define UART ((volatile struct Uart*)0x40004000)

void board_write(const char* text) {
  for (; *text != '\0'; ++text) {
    while (UART->state & 1) {
    }
    UART->data = (unsigned char)*text;
  }
}

// By semihosting, which qemu turns into its exit status.
static _Noreturn void stop(int failed) {
  register uint32_t call __asm__("r0") = 0x18;
  register uint32_t reason __asm__("r1") = failed ? 0x20023 : 0x20026;
  for (;;) __asm__ volatile("bkpt 0xab" : : "r"(call), "r"(reason));
}

static void fault(void) { stop(1); }

void reset(void) {
  memcpy(data_start, data_image, (uintptr_t)data_end - (uintptr_t)data_start);
  memset(bss_start, 0, (uintptr_t)bss_end - (uintptr_t)bss_start);
  UART->control = 1;
  stop(main());
}

__attribute__((used, section(".vectors"))) static const struct {
  char* stack;
  void (*handlers[3])(void);
} vectors = {stack_top, {reset, fault, fault}};
