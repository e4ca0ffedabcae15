/* Functions that call their argument from frames that a walker must not trust. See machine-code.h. */

    .macro function name
    .globl \name
    .type \name, %function
\name:
    .endm

    .macro call_with_junk_frame_pointer name
    stp x29, x30, [sp, -16]!
    mov x29, x1
    blr x0
    ldp x29, x30, [sp], 16
    ret
    .size \name, . - \name
    .endm

    .text

    function call_without_unwind_data
    call_with_junk_frame_pointer call_without_unwind_data

    function call_with_false_unwind_data
    .cfi_startproc
    .cfi_def_cfa x29, 16
    .cfi_offset x29, -16
    .cfi_offset x30, -8
    call_with_junk_frame_pointer call_with_false_unwind_data
    .cfi_endproc

    function call_with_signed_return
    .cfi_startproc
    hint 25 /* paciasp */
    .cfi_negate_ra_state
    stp x29, x30, [sp, -32]!
    .cfi_def_cfa_offset 32
    .cfi_offset x29, -32
    .cfi_offset x30, -24
    mov x29, sp
    blr x0
    ldp x29, x30, [sp], 32
    .cfi_restore x29
    .cfi_restore x30
    .cfi_def_cfa_offset 0
    hint 29 /* autiasp */
    .cfi_negate_ra_state
    ret
    .cfi_endproc
    .size call_with_signed_return, . - call_with_signed_return

    .section .note.GNU-stack, "", %progbits
