/* The symbols and the DWARF of each piece of code, opened when they are first needed. */
#ifndef LAPSE_DEBUGINFO_CODE_FILES_H
#define LAPSE_DEBUGINFO_CODE_FILES_H

#include "runtime/debuginfo/debuginfo.h"
#include "runtime/debuginfo/dwarf_shim.h"
#include "runtime/debuginfo/object_file.h"
#include "runtime/process/describe.h"

typedef struct code_file {
    struct code_file *next;
    lapse_code code;
    code_description description;
    lapse_object image;  /* the bytes that were loaded */
    lapse_object object; /* those that have the best symbols, and any DWARF */
    const char *name;
    object_symbols symbols;
    bool has_symbols, wants_reader, is_replaced;
    bool is_runtime; /* it is the image that liblapse was linked into */
    dwarf_reader *reader;
} code_file;

/* Null for code that is forgotten. The file lasts until the next call. */
code_file *code_files_find(debuginfo *info, lapse_code code);

/* As the shim's `frames`. Zero if there is no DWARF or no shim. */
size_t code_files_frames(code_file *file, uint64_t address, const dwarf_frame **frames);

#endif
