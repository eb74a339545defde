// Enough of an operating system for newlib to print and allocate under qemu-arm.
#include <stddef.h>
#include <stdlib.h>

enum { kExit = 1, kWrite = 4 };

int main(void);

__attribute__((naked)) static int system_call(int a, const void* b, int c, int number) {
  __asm__("push {r7, lr}; mov r7, r3; svc 0; pop {r7, pc}");
}

int _write(int file, const void* data, int size) { return system_call(file, data, size, kWrite); }

void _exit(int status) {
  for (;;) system_call(status, NULL, 0, kExit);
}

void* _sbrk(ptrdiff_t size) {
  static _Alignas(8) char heap[1 << 22];
  static size_t used;
  if (used + size > sizeof heap) return (void*)-1;
  used += size;
  return heap + used - size;
}

void _fini(void) {}

void _start(void) { exit(main()); }
