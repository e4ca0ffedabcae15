/* Generated code that a JIT describes in a file, as perf maps and jitdump do: names and lines, but no object.
 *
 * Such a file may lag behind the code, because the JIT buffers it or writes it only at its end. So a sampled
 * address gets a label of its own, which is named when the file catches up. */
#ifndef LAPSE_READERS_NAMED_CODE_H
#define LAPSE_READERS_NAMED_CODE_H

#include "runtime/readers/labels.h"
#include "runtime/support/range.h"

/* From `offset` bytes into a function, up to the next row. */
typedef struct {
    uint32_t offset, line;
    const char *file; /* interned */
} named_row;

typedef struct {
    address_range range;
    const char *name; /* as the JIT wrote it */
    const named_row *rows;
    size_t row_count;
    uint64_t time_ns; /* since when it has been there, or zero if the file does not say */
} named_function;

/* A zeroed one is empty. */
typedef struct {
    void *functions, *places; /* trees, by address */
    uint64_t entries;
    uint64_t unnamed_samples; /* whose innermost generated frame still has no name */
} named_code;

/* Copies the function, which takes the place of any that it overlaps. */
void named_code_add(named_code *self, const named_function *function);
void named_code_move(named_code *self, uintptr_t from, uintptr_t to, uint64_t time_ns);
/* The frame for an address that is being sampled. */
lapse_entry named_code_entry(named_code *self, uintptr_t address, uint64_t now_ns, bool is_innermost);
void named_code_free(named_code *self);

/* In jit-names.c. Makes a function and a line from what a JIT calls a piece of code, and from its rows up to
 * the address. */
label_place jit_names_place(const char *name, const named_row *rows, size_t count);

#endif
