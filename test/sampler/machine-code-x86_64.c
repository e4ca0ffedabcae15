#include "test/sampler/machine-code.h"

/* Version 1, "zR", code alignment 1, data alignment -8, return address in column 16, 4-byte relative
 * addresses; the frame is at rsp + 8 and the return address just below it. */
const uint8_t generated_cie[CIE_BYTES] = {20, 0, 0,    0,  0, 0,    0,    0, 1, 'z',  'R',
                                          0,  1, 0x78, 16, 1, 0x1b, 0x0c, 7, 8, 0x90, 1};

const generated_variant generated_variants[] = {
    /* push rbp; mov rbp, rsp; call rdi; pop rbp; ret */
    {{0x55, 0x48, 0x89, 0xe5, 0xff, 0xd7, 0x5d, 0xc3},
     {0x41, 0x0e, 16, 0x86, 2, 0x43, 0x0d, 6, 0x43, 0x0c, 7, 8}},
    /* sub rsp, 40; call rdi; add rsp, 40; ret */
    {{0x48, 0x83, 0xec, 40, 0xff, 0xd7, 0x48, 0x83, 0xc4, 40, 0xc3}, {0x44, 0x0e, 48, 0x46, 0x0e, 8}},
};
