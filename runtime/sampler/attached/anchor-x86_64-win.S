/* Saves a caller's registers, which C cannot name. The order is that of cpu.h. */

/* Of attached_thread.anchor; attached.h asserts it. */
#define ANCHOR_OFFSET 16

    .macro begin_and_save name, offset
    .globl \name
    .def \name; .scl 2; .type 32; .endef
    .p2align 4
    .seh_proc \name
\name:
    .seh_endprologue
    testq %rcx, %rcx
    jz 1f
    leaq 8(%rsp), %rax
    movq %rax, \offset(%rcx)
    movq %rbp, \offset+8(%rcx)
    movq %rbx, \offset+16(%rcx)
    movq (%rsp), %rax
    movq %rax, \offset+24(%rcx)
1:
    .endm

    .text

    begin_and_save cpu_registers_here, 0
    ret
    .seh_endproc

    begin_and_save lapse_wait_begin, ANCHOR_OFFSET
    jmp thread_begin_wait
    .seh_endproc

    begin_and_save lapse_foreign_begin, ANCHOR_OFFSET
    jmp thread_begin_foreign
    .seh_endproc
