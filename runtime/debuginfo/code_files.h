/* The symbols and the DWARF of each piece of code, opened when they are first needed. */
#ifndef LAPSE_DEBUGINFO_CODE_FILES_H
#define LAPSE_DEBUGINFO_CODE_FILES_H

#include "runtime/debuginfo/debuginfo.h"
#include "runtime/debuginfo/dwarf_shim.h"
#include "runtime/objects/go_table.h"
#include "runtime/objects/object_file.h"
#include "runtime/process/describe.h"

typedef struct code_file {
    struct code_file *next;
    lapse_code code;
    code_description description;
    lapse_object image;  /* the bytes that were loaded */
    lapse_object object; /* those that have the best symbols, and any DWARF */
    lapse_object mini;   /* expanded from .gnu_debugdata */
    const char *name;
    object_symbols symbols;
    go_table go;
    bool has_symbols, has_go, wants_reader, is_replaced, was_fetched;
    bool is_runtime; /* it is the image that liblapse was linked into */
    dwarf_reader *reader;
} code_file;

/* Null for code that is forgotten. The file lasts until the next call. */
code_file *code_files_find(debuginfo *info, lapse_code code);

/* Asks the servers in DEBUGINFOD_URLS for an image's debug file, if there is none on this machine. It may
 * take long. Without that variable it does nothing. */
void code_files_fetch(debuginfo *info, code_file *file);

/* As the shim's `frames`. Zero if there is no DWARF or no shim. */
size_t code_files_frames(code_file *file, uint64_t address, const dwarf_frame **frames);

#endif
