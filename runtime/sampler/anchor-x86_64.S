/* Saves a caller's registers, which C cannot name. The order is that of cpu.h. */

/* Of sampled_thread.anchor; thread.h asserts it. */
#define ANCHOR_OFFSET 16

    .macro begin_and_save name, offset
    .globl \name
    .type \name, @function
    .p2align 4
\name:
    .cfi_startproc
    endbr64
    leaq 8(%rsp), %rax
    movq %rax, \offset(%rdi)
    movq %rbp, \offset+8(%rdi)
    movq %rbx, \offset+16(%rdi)
    movq (%rsp), %rax
    movq %rax, \offset+24(%rdi)
    .endm

    .macro end name
    .cfi_endproc
    .size \name, . - \name
    .endm

    .text

    .hidden cpu_registers_here
    begin_and_save cpu_registers_here, 0
    ret
    end cpu_registers_here

    begin_and_save lapse_wait_begin, ANCHOR_OFFSET
    jmp thread_begin_wait
    end lapse_wait_begin

    begin_and_save lapse_foreign_begin, ANCHOR_OFFSET
    jmp thread_begin_foreign
    end lapse_foreign_begin

    .section .note.GNU-stack, "", @progbits
