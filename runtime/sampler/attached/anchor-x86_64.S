/* Saves a caller's registers, which C cannot name. The order is that of cpu.h. */
#include "runtime/sampler/attached/assembly.h"

    .macro begin_and_save name, offset
    begin_function \name
    endbr64
    testq %rdi, %rdi
    jz 1f
    leaq 8(%rsp), %rax
    movq %rax, \offset(%rdi)
    movq %rbp, \offset+8(%rdi)
    movq %rbx, \offset+16(%rdi)
    movq (%rsp), %rax
    movq %rax, \offset+24(%rdi)
1:
    .endm

    HIDDEN SYMBOL(cpu_registers_here)
    begin_and_save SYMBOL(cpu_registers_here), 0
    ret
    end_function SYMBOL(cpu_registers_here)

    begin_and_save SYMBOL(lapse_wait_begin), ANCHOR_OFFSET
    jmp SYMBOL(thread_begin_wait)
    end_function SYMBOL(lapse_wait_begin)

    begin_and_save SYMBOL(lapse_foreign_begin), ANCHOR_OFFSET
    jmp SYMBOL(thread_begin_foreign)
    end_function SYMBOL(lapse_foreign_begin)
