// Runs one instruction on a whole state, for the test of the description against the CPU.
// CELL_x is where register x lies in the state.

.macro hone_jump to
  b \to
.endm

// The 12 bytes before each instruction, where the probe enters with the state's address in x30.
.macro hone_arrive
  nop
  ldr x29, [x30, #CELL_x29]
  ldr x30, [x30, #CELL_x30]
.endm

.macro address register, name
  adrp \register, \name
  add \register, \register, :lo12:\name
.endm

// All but x29, x30 and sp.
.macro each_register move
  .irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28
    \move x\n, [x30, #CELL_x\n]
  .endr
  .irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31
    \move q\n, [x30, #CELL_v\n]
  .endr
.endm

.macro each_flag action
  \action NF, 31
  \action ZF, 30
  \action CF, 29
  \action VF, 28
.endm

.macro fetch_flag name, bit
  ldr x1, [x30, #CELL_\name]
  orr x0, x0, x1, lsl #\bit
.endm

.macro keep_flag name, bit
  ubfx x1, x0, #\bit, #1
  str x1, [x30, #CELL_\name]
.endm

.macro each_saved move
  address x1, saved
  .irp n, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30
    \move x\n, [x1], #8
  .endr
  .irp n, 8, 9, 10, 11, 12, 13, 14, 15
    \move d\n, [x1], #8
  .endr
.endm

// The thread's register stands in for the free one that is lacking.
.macro finish jumped
  msr tpidr_el0, x30
  address x30, hone_cells
  str x29, [x30, #CELL_x29]
  mov x29, #\jumped
  b finish
.endm

.bss
.balign 8
saved: .zero 176

// int hone_run(void *stub) gives 1 if the instruction jumped.
.text
.globl hone_run, hone_recover
hone_run:
  each_saved str
  mov x2, sp
  mrs x3, tpidr_el0
  stp x2, x3, [x1]
  sub x29, x0, #12
  address x30, hone_cells
  mov x0, #0
  each_flag fetch_flag
  msr nzcv, x0
  ldr x0, [x30, #CELL_sp]
  mov sp, x0
  each_register ldr
  br x29

hone_taken:
  finish 1
hone_next:
  finish 0
finish:
  each_register str
  mrs x0, tpidr_el0
  str x0, [x30, #CELL_x30]
  mov x0, sp
  str x0, [x30, #CELL_sp]
  mrs x0, nzcv
  each_flag keep_flag
  mov x0, x29
  each_saved ldr
  ldp x2, x3, [x1]
  mov sp, x2
  msr tpidr_el0, x3

// After a trap, this restores what the C library needs.
hone_recover:
  ret
