# kernels/montgomery.c with one multiplication.
	.text
	.globl	montgomery
montgomery:
	shlq	$32, %rcx
	movl	%edx, %eax
	orq	%rcx, %rax
	mulq	%rsi
	addq	%r8, %rax
	adcq	$0, %rdx
	addq	%rdi, %rax
	adcq	$0, %rdx
	retq
