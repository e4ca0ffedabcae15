#include "test/sampler/machine-code.h"
#include "test/support/check-main.h"

#include <string.h>
#include <sys/mman.h>

enum {
    PAGE_BYTES = 4096,
    TABLE_OFFSET = 64,
    CIE_BYTES = 24,
    FDE_BYTES = 36,
    CODE_BYTES = 16,
    RULE_BYTES = 16
};

/* Version 1, "zR", code alignment 1, data alignment -8, return address in column 16, 4-byte relative
 * addresses; the frame is at rsp + 8 and the return address just below it. */
static const uint8_t cie[CIE_BYTES] = {20, 0, 0,    0,  0, 0,    0,    0, 1, 'z',  'R',
                                       0,  1, 0x78, 16, 1, 0x1b, 0x0c, 7, 8, 0x90, 1};

static const struct {
    uint8_t code[CODE_BYTES], rules[RULE_BYTES];
} variants[] = {
    /* push rbp; mov rbp, rsp; call rdi; pop rbp; ret */
    {{0x55, 0x48, 0x89, 0xe5, 0xff, 0xd7, 0x5d, 0xc3},
     {0x41, 0x0e, 16, 0x86, 2, 0x43, 0x0d, 6, 0x43, 0x0c, 7, 8}},
    /* sub rsp, 40; call rdi; add rsp, 40; ret */
    {{0x48, 0x83, 0xec, 40, 0xff, 0xd7, 0x48, 0x83, 0xc4, 40, 0xc3}, {0x44, 0x0e, 48, 0x46, 0x0e, 8}},
};

void *generated_page(void)
{
    void *page =
        mmap(NULL, PAGE_BYTES, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    require(page != MAP_FAILED);
    return page;
}

lapse_code generate_caller(void *page, int variant)
{
    uint8_t *table = (uint8_t *)page + TABLE_OFFSET, *fde = table + CIE_BYTES;
    const int32_t header[] = {FDE_BYTES - 4, CIE_BYTES + 4, -(TABLE_OFFSET + CIE_BYTES + 8), CODE_BYTES};
    memcpy(page, variants[variant].code, CODE_BYTES);
    memcpy(table, cie, sizeof cie);
    memcpy(fde, header, sizeof header);
    memcpy(fde + sizeof header + 1, variants[variant].rules, RULE_BYTES);
    const lapse_section sections[] = {{".text", 1, (uintptr_t)page, CODE_BYTES, true},
                                      {".eh_frame", 2, (uintptr_t)table, CIE_BYTES + FDE_BYTES + 4, false}};
    const uint8_t byte = (uint8_t)variant;
    lapse_code code;
    require(lapse_code_register(&(lapse_object){&byte, 1, sections, 2}, &code) == LAPSE_OK);
    return code;
}
