# Runs one instruction on a whole state, for the test of the description against the CPU.
# CELL_x is where register x lies in the state.
.abiversion 2

.macro hone_jump to
  b \to
.endm

# The 12 bytes before each instruction, where the probe enters with the state's address in r31.
.macro hone_arrive
  mtctr 30
  ld 30, CELL_r30(31)
  ld 31, CELL_r31(31)
.endm

.macro address register, name
  lis \register, \name@ha
  addi \register, \register, \name@l
.endm

# All but r30 and r31.
.macro each_register move, real
  .irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29
    \move \n, CELL_r\n(31)
  .endr
  .irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31
    \real \n, CELL_f\n(31)
  .endr
.endm

# r5 and r6 carry the link and condition registers.
.macro each_saved move, real
  address 4, saved
  .irp n, 1, 2, 5, 6, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31
    \move \n, 8 * \n(4)
    \real \n, 256 + 8 * \n(4)
  .endr
.endm

# A vector register stands in for the free one that is lacking.
.macro finish jumped
  mtvsrd 32, 31
  address 31, hone_cells
  std 30, CELL_r30(31)
  li 30, \jumped
  b finish
.endm

.bss
.balign 8
saved: .zero 512

# int hone_run(void *stub) gives 1 if the instruction jumped.
.text
.globl hone_run, hone_recover
hone_run:
  mflr 5
  mfcr 6
  each_saved std, stfd
  addi 3, 3, -12
  mtctr 3
  address 31, hone_cells
  .irp n, 0, 1, 2, 3, 4, 5, 6, 7
    ld 4, CELL_cr\n(31)
    rlwimi 3, 4, 28 - 4 * \n, 4 * \n, 4 * \n + 3
  .endr
  mtcr 3
  ld 3, CELL_CA(31)
  sldi 3, 3, 29
  mtxer 3
  ld 3, CELL_lr(31)
  mtlr 3
  ld 30, CELL_ctr(31)
  each_register ld, lfd
  bctr

hone_taken:
  finish 1
hone_next:
  finish 0
finish:
  each_register std, stfd
  mfvsrd 3, 32
  std 3, CELL_r31(31)
  mflr 3
  std 3, CELL_lr(31)
  mfctr 3
  std 3, CELL_ctr(31)
  mfxer 3
  rlwinm 3, 3, 3, 31, 31
  std 3, CELL_CA(31)
  mfcr 3
  .irp n, 0, 1, 2, 3, 4, 5, 6, 7
    rlwinm 4, 3, (4 * \n + 4) % 32, 28, 31
    std 4, CELL_cr\n(31)
  .endr
  mr 3, 30
  each_saved ld, lfd
  mtlr 5
  mtcr 6
  blr

# After a trap, this restores what the C library needs.
hone_recover:
  address 4, saved
  ld 13, 8 * 13(4)
  blr
