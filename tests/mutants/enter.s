# Runs a function on a given set of registers. Offsets follow `Registers` in runner.c.
        .text
        .globl  enter
enter:  # (function)
        .irp    name, rbx, rbp, r12, r13, r14, r15
        pushq   %\name
        .endr
        movq    %rsp, own_stack(%rip)
        movq    %rdi, function(%rip)
        .irp    n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
        vmovdqu registers+136+32*\n(%rip), %ymm\n
        .endr
        pushq   registers+128(%rip)
        popfq
        .set    at, 0
        .irp    name, rax, rcx, rdx, rbx, rsp, rbp, rsi, rdi, r8, r9, r10, r11, r12, r13, r14, r15
        movq    registers+at(%rip), %\name
        .set    at, at+8
        .endr

        callq   *function(%rip)

        .set    at, 0
        .irp    name, rax, rcx, rdx, rbx, rsp, rbp, rsi, rdi, r8, r9, r10, r11, r12, r13, r14, r15
        movq    %\name, registers+at(%rip)
        .set    at, at+8
        .endr
        vmovdqu %ymm0, registers+136(%rip)
        vzeroupper
        movq    own_stack(%rip), %rsp
        pushq   $0
        popfq
        .irp    name, r15, r14, r13, r12, rbp, rbx
        popq    %\name
        .endr
        retq

        .bss
        .balign 8
own_stack:
        .skip   8
function:
        .skip   8

# The page that pointers point into, between two that runner.c makes inaccessible. The subjects'
# globals lie in its middle, where a pointer may reach them.
        .globl  memory, counter, total, bins
        .balign 4096
        .skip   4096
memory:
        .skip   2048
counter:
        .skip   8
total:
        .skip   24
bins:
        .skip   4096-2080
        .skip   4096

        .section .note.GNU-stack, "", @progbits
