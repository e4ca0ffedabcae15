#include "test/sampler/machine-code.h"
#include "test/support/check-main.h"

#define WORD(word) (word) & 0xff, (word) >> 8 & 0xff, (word) >> 16 & 0xff, (word) >> 24

/* Version 1, "zR", code alignment 4, data alignment -8, return address in x30, 4-byte relative addresses;
 * the frame is at sp. */
const uint8_t generated_cie[CIE_BYTES] = {20,  0, 0, 0,    0,  0, 0,    0,    1,  'z',
                                          'R', 0, 4, 0x78, 30, 1, 0x1b, 0x0c, 31, 0};

const generated_variant generated_variants[] = {
    /* stp x29, x30, [sp, -16]!; mov x29, sp; blr x0; ldp x29, x30, [sp], 16; ret */
    {{WORD(0xa9bf7bfd), WORD(0x910003fd), WORD(0xd63f0000), WORD(0xa8c17bfd), WORD(0xd65f03c0)},
     {0x41, 0x0e, 16, 0x9d, 2, 0x9e, 1, 0x41, 0x0d, 29, 0x42, 0x0c, 31, 0, 0xdd, 0xde}},
    /* str x30, [sp, -48]!; nop; blr x0; ldr x30, [sp], 48; ret */
    {{WORD(0xf81d0ffe), WORD(0xd503201f), WORD(0xd63f0000), WORD(0xf84307fe), WORD(0xd65f03c0)},
     {0x41, 0x0e, 48, 0x9e, 6, 0x43, 0x0e, 0, 0xde}},
};

/* Only a debugger can single-step on this CPU. */
void single_step_begin(void)
{
    require(!"this CPU can single-step");
}

void single_step_end(void)
{
}
