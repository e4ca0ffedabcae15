/* From an address in machine code to its chain of inlined frames. Calls must not be concurrent. */
#ifndef LAPSE_DEBUGINFO_H
#define LAPSE_DEBUGINFO_H

#include "runtime/api/lapse.h"
#include "runtime/support/interner.h"

typedef struct {
    const char *function, *file;
    uint32_t line;
    bool native, library;
    const char *image; /* the path of the binary that holds native code, or null */
} debug_frame;

/* A zeroed one is ready. It lasts as long as the process, and so do the strings that it gives out. */
typedef struct {
    arena memory; /* the caller sets its `failure` with ARENA_FAILED */
    interner strings;
    word_index demangled;    /* from one index of `strings` to another */
    struct code_file *files; /* the most recently used first */
    ARRAY_OF(debug_frame) frames;
} debuginfo;

/* Sets `frames` to those at an address, innermost first; there is at least one. Without `native_lines`,
 * code that is not the hosted language's is named from its symbols alone, which is far cheaper. */
void debuginfo_resolve(debuginfo *info, lapse_code code, uint64_t address, bool native_lines);

#endif
