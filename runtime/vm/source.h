/* The text of programs: files, REPL input, strings and the embedded library. */
#ifndef LAPSE_VM_SOURCE_H
#define LAPSE_VM_SOURCE_H

#include "runtime/vm/value.h"

typedef struct {
    Symbol *name;
    const char *text; /* ends in a NUL; has no BOM, and LF for each CRLF */
    size_t length;
    bool library;
    _Atomic uint32_t anonymous_count; /* of the functions outside any that has a name */
} Source;

/* Copies the text. It replaces any earlier source of that name for source_find. */
Source *source_new(const char *name, const char *text, size_t length);
/* A file of the embedded library, such as "array.jl", or null. */
Source *source_of_library(const char *name);
/* The text that was last run under a name, or null. */
Source *source_find(const char *name, bool library);

/* The build generates this table from HOSTED_SOURCES. A null name ends it. */
typedef struct {
    const char *name, *text;
    size_t length;
} EmbeddedFile;

extern const EmbeddedFile embedded_files[];

#endif
