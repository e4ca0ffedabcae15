#include "test/platforms/host.h"

#include <windows.h>

typedef struct {
    uint8_t code[16], unwind_codes[8];
    RUNTIME_FUNCTION rows[2];
} generated;

/* push rbx; sub rsp, 48; call rcx; add rsp, 48; pop rbx; ret
 * From the call on it has a second row, which names the first. */
static const generated model = {{0x53, 0x48, 0x83, 0xec, 48, 0xff, 0xd1, 0x48, 0x83, 0xc4, 48, 0x5b, 0xc3},
                                {1, 5, 2, 0, 5, 0x52, 1, 0x30},
                                {{0, 5, offsetof(generated, unwind_codes)},
                                 {5, 13, offsetof(generated, rows) + RUNTIME_FUNCTION_INDIRECT}}};

caller *generate_caller(lapse_code *code)
{
    generated *copy = VirtualAlloc(NULL, sizeof model, MEM_RESERVE | MEM_COMMIT, PAGE_EXECUTE_READWRITE);
    if (!copy)
        return NULL;
    *copy = model;
    const lapse_section sections[] = {
        {".text", 0, (uintptr_t)copy->code, sizeof copy->code, true},
        {".xdata", 1, (uintptr_t)copy->unwind_codes, sizeof copy->unwind_codes, false},
        {".pdata", 2, (uintptr_t)copy->rows, sizeof copy->rows, false}};
    return lapse_code_register(&(lapse_object){NULL, 0, sections, 3}, code) == LAPSE_OK ? (caller *)copy
                                                                                        : NULL;
}

void block_for(unsigned milliseconds)
{
    Sleep(milliseconds);
}
