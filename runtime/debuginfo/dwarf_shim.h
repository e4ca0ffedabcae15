/* The boundary between liblapse and the shared object that reads DWARF with LLVM.
 * Calls are never concurrent. The shim prints nothing, whatever it is given. */
#ifndef LAPSE_DEBUGINFO_DWARF_SHIM_H
#define LAPSE_DEBUGINFO_DWARF_SHIM_H

#include "runtime/sampler/lapse.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct dwarf_reader dwarf_reader;

typedef struct {
    const char *function, *file; /* empty if unknown */
    uint32_t line;
} dwarf_frame;

typedef struct {
    /* The object must outlive the reader. A linked file has no `sections`. Null if it cannot be read. */
    dwarf_reader *(*open)(const lapse_object *object);
    void (*close)(dwarf_reader *reader);
    /* The chain of inlined frames at an address, innermost first. It lasts until the reader's next call. */
    size_t (*frames)(dwarf_reader *reader, uint64_t address, const dwarf_frame **frames);
    /* Null if the symbol is not C++. The name lasts until the next call. */
    const char *(*demangle)(const char *symbol);
} dwarf_shim;

/* The shared object's only export. The number changes with the structs above. */
LAPSE_API extern const dwarf_shim lapse_dwarf_shim_1;
#define DWARF_SHIM_SYMBOL "lapse_dwarf_shim_1"

#ifdef __cplusplus
}
#endif

#endif
