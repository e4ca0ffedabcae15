/* The boundary between liblapse and the shared object that reads DWARF with LLVM.
 * Calls are never concurrent. The shim prints nothing, whatever it is given. */
#ifndef LAPSE_DEBUGINFO_DWARF_SHIM_H
#define LAPSE_DEBUGINFO_DWARF_SHIM_H

#include "runtime/api/lapse.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct dwarf_reader dwarf_reader;

typedef struct {
    const char *function, *file; /* empty if unknown */
    uint32_t line;
} dwarf_frame;

typedef struct {
    /* The objects must outlive the reader. A linked file has no `sections`. `shared` is the file into which
     * dwz moved some of its debug data, or empty. Null if the object cannot be read. */
    dwarf_reader *(*open)(const lapse_object *object, const lapse_object *shared);
    void (*close)(dwarf_reader *reader);
    /* The chain of inlined frames at an address, innermost first. It lasts until the reader's next call. */
    size_t (*frames)(dwarf_reader *reader, uint64_t address, const dwarf_frame **frames);
    /* For a symbol that starts with _Z or _R. Null if it is neither C++ nor Rust. The name lasts until the
     * next call. */
    const char *(*demangle)(const char *symbol);
} dwarf_shim;

/* The shared object's only export. The number changes with the structs above. */
LAPSE_API extern const dwarf_shim lapse_dwarf_shim_2;
#define DWARF_SHIM_SYMBOL "lapse_dwarf_shim_2"

#ifdef __cplusplus
}
#endif

#endif
