# Assembly as people write it, for x86-64. Only its addresses are looked up.
    .text
    .globl bare, sized, inside, before_stripped
bare:
    .fill 16, 1, 0x90

    .type sized, @function
sized:
    .fill 8, 1, 0x90
inside:
    .fill 8, 1, 0x90
    .size sized, 16

# These bytes follow a function, and have no name.
    .fill 16, 1, 0x90

before_stripped:
    .fill 16, 1, 0x90
# This is a function by its unwind data.
    .cfi_startproc
    .fill 16, 1, 0x90
    .cfi_endproc

    .section .note.GNU-stack, "", @progbits
