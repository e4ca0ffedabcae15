#include "test/sampler/machine-code.h"
#include "test/support/check-main.h"

#include <string.h>
#include <sys/mman.h>

enum { PAGE_BYTES = 4096, TABLE_OFFSET = 64, FDE_BYTES = 36 };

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
    memcpy(page, generated_variants[variant].code, CODE_BYTES);
    __builtin___clear_cache(page, (char *)page + CODE_BYTES);
    memcpy(table, generated_cie, CIE_BYTES);
    memcpy(fde, header, sizeof header);
    memcpy(fde + sizeof header + 1, generated_variants[variant].rules, RULE_BYTES);
    const lapse_section sections[] = {{".text", 1, (uintptr_t)page, CODE_BYTES, true},
                                      {".eh_frame", 2, (uintptr_t)table, CIE_BYTES + FDE_BYTES + 4, false}};
    const uint8_t byte = (uint8_t)variant;
    lapse_code code;
    require(lapse_code_register(&(lapse_object){&byte, 1, sections, 2}, &code) == LAPSE_OK);
    return code;
}
