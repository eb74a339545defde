// Start-up, output and exit through Linux system calls, so that a bare-metal program runs under
// qemu-user. The C library is newlib on Arm and picolibc on RISC-V.

#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>

#if defined(__arm__)

enum { kExit = 1, kWrite = 4 };

static long SystemCall(long number, long first, long second, long third) {
  register long r0 __asm__("r0") = first;
  register long r1 __asm__("r1") = second;
  register long r2 __asm__("r2") = third;
  // r7 carries the number, but is also the frame pointer, which cannot be an operand.
  __asm__ volatile("push {r7}; mov r7, %3; svc 0; pop {r7}"
                   : "+r"(r0)
                   : "r"(r1), "r"(r2), "r"(number)
                   : "memory");
  return r0;
}

int _write(int file, const void* bytes, size_t size) {
  return SystemCall(kWrite, file, (long)bytes, size);
}

void _init(void) {}
void _fini(void) {}
static void SetUpThread(void) {}

#define GROW_HEAP _sbrk

#elif defined(__riscv)

enum { kExit = 93, kWrite = 64 };

static long SystemCall(long number, long first, long second, long third) {
  register long a0 __asm__("a0") = first;
  register long a1 __asm__("a1") = second;
  register long a2 __asm__("a2") = third;
  register long a7 __asm__("a7") = number;
  __asm__ volatile("ecall" : "+r"(a0) : "r"(a1), "r"(a2), "r"(a7) : "memory");
  return a0;
}

static int Put(char byte, FILE* stream) {
  SystemCall(kWrite, stream == stdout ? 1 : 2, (long)&byte, 1);
  return (unsigned char)byte;
}

static FILE streams[] = {FDEV_SETUP_STREAM(Put, NULL, NULL, _FDEV_SETUP_WRITE),
                         FDEV_SETUP_STREAM(Put, NULL, NULL, _FDEV_SETUP_WRITE)};
FILE* const stdout = &streams[0];
FILE* const stderr = &streams[1];

// picolibc keeps errno in thread-local storage. Initial values other than zero are not supported.
static void SetUpThread(void) {
  static _Alignas(16) char storage[4096];
  __asm__ volatile("mv tp, %0" : : "r"(storage));
}

#define GROW_HEAP sbrk

#endif

void* GROW_HEAP(ptrdiff_t size) {
  static _Alignas(16) char heap[16 << 20];
  static size_t used;
  if (used + size > sizeof heap) return (void*)-1;
  used += size;
  return heap + used - size;
}

void _exit(int status) {
  for (;;) SystemCall(kExit, status, 0, 0);
}

void abort(void) { _exit(134); }

int main(int count, char** arguments);
void __libc_init_array(void);

void _start(void) {
  static char* arguments[] = {"program", NULL};
  SetUpThread();
  __libc_init_array();
  exit(main(1, arguments));
}
