/* Functions that call their argument from frames that a walker must not trust. See machine-code.h. */

    .macro function name
    .globl \name
    .type \name, @function
\name:
    .endm

    .macro call_with_junk_frame_pointer name
    pushq %rbp
    movq %rsi, %rbp
    call *%rdi
    popq %rbp
    ret
    .size \name, . - \name
    .endm

    .text

    function call_without_unwind_data
    call_with_junk_frame_pointer call_without_unwind_data

    function call_with_false_unwind_data
    .cfi_startproc
    .cfi_def_cfa %rbp, 16
    .cfi_offset %rbp, -16
    call_with_junk_frame_pointer call_with_false_unwind_data
    .cfi_endproc

    function call_with_signed_return
    .cfi_startproc
    .cfi_escape 0x2d
    subq $360, %rsp
    .cfi_escape 0x13, 0x52 /* the frame's 368 bytes */
    .cfi_escape 0x83, 0x2d /* rbx, with an operand that looks like the note */
    movq %rbx, 8(%rsp)
    call *%rdi
    addq $360, %rsp
    .cfi_def_cfa_offset 8
    ret
    .cfi_endproc
    .size call_with_signed_return, . - call_with_signed_return

    function single_step_begin
    .cfi_startproc
    pushfq
    .cfi_adjust_cfa_offset 8
    orq $0x100, (%rsp)
    popfq
    .cfi_adjust_cfa_offset -8
    ret
    .cfi_endproc
    .size single_step_begin, . - single_step_begin

    function single_step_end
    .cfi_startproc
    pushfq
    .cfi_adjust_cfa_offset 8
    andq $~0x100, (%rsp)
    popfq
    .cfi_adjust_cfa_offset -8
    ret
    .cfi_endproc
    .size single_step_end, . - single_step_end

    .section .note.GNU-stack, "", @progbits
