/* Exceptions, debuggers and the system's profiler all find compiled code through its function table. */
#include "jit/tools.h"

#include <errno.h>
#include <string.h>
#include <windows.h>

bool tools_enable(Tool tool)
{
    (void)tool;
    errno = ENOTSUP;
    return false;
}

/* LLVM's linker counts the table's offsets from the lowest section. */
Announcement *tools_announce(const lapse_object *object, lapse_code code)
{
    (void)code;
    const lapse_section *table = NULL, *lowest = object->sections;
    for (const lapse_section *section = lowest; section < object->sections + object->section_count;
         section++) {
        lowest = section->address < lowest->address ? section : lowest;
        table = strcmp(section->name, ".pdata") == 0 ? section : table;
    }
    bool added =
        table && RtlAddFunctionTable((RUNTIME_FUNCTION *)table->address,
                                     (DWORD)(table->size / sizeof(RUNTIME_FUNCTION)), lowest->address);
    return added ? (Announcement *)table->address : NULL;
}

void tools_withdraw(Announcement *announcement)
{
    if (announcement)
        RtlDeleteFunctionTable((RUNTIME_FUNCTION *)announcement);
}
