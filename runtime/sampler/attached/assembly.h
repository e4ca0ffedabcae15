/* How ELF's and Mach-O's assemblers spell the start and the end of a function. For .S files only. */
/* clang-format off */

/* Of attached_thread.anchor; attached.h asserts it. */
#define ANCHOR_OFFSET 16

#ifdef __APPLE__
#define SYMBOL(name) _##name
#define HIDDEN .private_extern
#define ON_ELF(...)
#else
#define SYMBOL(name) name
#define HIDDEN .hidden
#define ON_ELF(...) __VA_ARGS__
#endif

    ON_ELF(.section .note.GNU-stack, "", %progbits)
    .text

    .macro begin_function name
    .globl \name
    ON_ELF(.type \name, %function)
    .p2align 4
\name:
    .cfi_startproc
    .endm

    .macro end_function name
    .cfi_endproc
    ON_ELF(.size \name, . - \name)
    .endm
