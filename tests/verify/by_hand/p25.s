# kernels/p25.c with one multiplication.
	.text
	.globl	p25
p25:
	movl	%edi, %eax
	movl	%esi, %esi
	imulq	%rsi, %rax
	shrq	$32, %rax
	retq
