# Runs one instruction on a whole state, for the test of the description against the CPU.
# CELL_x is where register x lies in the state, and HAS_x is 1 if the CPU has feature x.

.macro hone_jump to
  jmp \to
.endm

# The 12 bytes before each instruction, which this probe does not need.
.macro hone_arrive
  .skip 12
.endm

.macro each_register action
  .irp name, rax, rcx, rdx, rbx, rsp, rbp, rsi, rdi, r8, r9, r10, r11, r12, r13, r14, r15
    \action mov, \name, \name
  .endr
  .irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
    .if HAS_avx
      \action vmovdqu, ymm\n, ymm\n
    .else
      \action movdqu, xmm\n, ymm\n
    .endif
  .endr
.endm

.macro fetch move, register, cell
  \move hone_cells+CELL_\cell(%rip), %\register
.endm

.macro keep move, register, cell
  \move %\register, hone_cells+CELL_\cell(%rip)
.endm

.macro each_flag action
  \action CF, 0
  \action PF, 2
  \action AF, 4
  \action ZF, 6
  \action SF, 7
  \action OF, 11
.endm

.macro fetch_flag name, bit
  mov hone_cells+CELL_\name(%rip), %rcx
  shl $\bit, %rcx
  or %rcx, %rax
.endm

.macro keep_flag name, bit
  bt $\bit, %rax
  setc hone_cells+CELL_\name(%rip)
.endm

.lcomm stub, 8
.lcomm stack, 8
.lcomm jumped, 1

# int hone_run(void *stub) gives 1 if the instruction jumped.
.text
.globl hone_run, hone_recover
hone_run:
  .irp name, rbx, rbp, r12, r13, r14, r15
    push %\name
  .endr
  mov %rsp, stack(%rip)
  mov %rdi, stub(%rip)
  movb $0, jumped(%rip)
  xor %eax, %eax
  each_flag fetch_flag
  push %rax
  popf
  each_register fetch
  jmp *stub(%rip)

hone_taken:
  movb $1, jumped(%rip)
hone_next:
  each_register keep
  mov stack(%rip), %rsp
  pushf
  pop %rax
  each_flag keep_flag
  .irp name, r15, r14, r13, r12, rbp, rbx
    pop %\name
  .endr
  movzbl jumped(%rip), %eax

# After a trap, this restores what the C library needs.
hone_recover:
  ret
