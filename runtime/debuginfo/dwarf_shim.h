/* The boundary between liblapse and the shim, a shared object that reads DWARF and demangles. It keeps the
 * libraries which that takes out of a host that only samples. Its code is in shim/.
 * Calls are never concurrent. The shim prints nothing, whatever it is given. */
#ifndef LAPSE_DEBUGINFO_DWARF_SHIM_H
#define LAPSE_DEBUGINFO_DWARF_SHIM_H

#include "runtime/api/lapse.h"

typedef struct dwarf_reader dwarf_reader;

typedef struct {
    /* Empty if unknown. A function of a linked file has its symbol, or else its whole name in the source. One
     * of Julia's, or in a JIT's object, has its plain name. */
    const char *function, *file;
    uint32_t line;
    bool is_better_than_symbol; /* as Fortran's names are, and those of Rust's closures */
    const char *start_file;     /* where the function is declared, if `start_line` is not zero */
    uint32_t start_line;
} dwarf_frame;

typedef struct {
    /* The arguments must outlive the reader. A linked file has no `sections`. `shared` is the file into which
     * dwz moved some of its debug data, or empty. `path` is that of the image, beside which .dwp and .dwo
     * files are looked for, or null. Returns null if memory ran out. */
    dwarf_reader *(*open)(const lapse_object *object, const lapse_object *shared, const char *path);
    void (*close)(dwarf_reader *reader);
    /* The chain of inlined frames at an address, innermost first. It lasts until the reader's next call. */
    size_t (*frames)(dwarf_reader *reader, uint64_t address, const dwarf_frame **frames);
    /* Null if the symbol is not of C++, Rust or D. The name lasts until the shim's next call. */
    const char *(*demangle)(const char *symbol);
    /* The bytes are from malloc. Empty if the stream is corrupt. */
    lapse_object (*expand_xz)(const lapse_object *stream);
    /* Maps the debug file with a build id from debuginfod's cache or its servers. Empty if they have none. */
    lapse_object (*fetch)(const char *build_id, size_t size);
} dwarf_shim;

/* The shared object's only export. The number changes with the structs above. */
LAPSE_API extern const dwarf_shim lapse_dwarf_shim_3;
#define DWARF_SHIM_SYMBOL "lapse_dwarf_shim_3"

#endif
