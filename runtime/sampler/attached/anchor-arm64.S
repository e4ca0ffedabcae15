/* Saves a caller's registers, which C cannot name. The order is that of cpu.h. */
#include "runtime/sampler/attached/assembly.h"

    .macro begin_and_save name, offset
    begin_function \name
    hint 34 /* bti c */
    cbz x0, 1f
    mov x9, sp
    stp x9, x29, [x0, \offset]
    stp x30, x30, [x0, \offset+16]
1:
    .endm

    HIDDEN SYMBOL(cpu_registers_here)
    begin_and_save SYMBOL(cpu_registers_here), 0
    ret
    end_function SYMBOL(cpu_registers_here)

    begin_and_save SYMBOL(lapse_wait_begin), ANCHOR_OFFSET
    b SYMBOL(thread_begin_wait)
    end_function SYMBOL(lapse_wait_begin)

    begin_and_save SYMBOL(lapse_foreign_begin), ANCHOR_OFFSET
    b SYMBOL(thread_begin_foreign)
    end_function SYMBOL(lapse_foreign_begin)
