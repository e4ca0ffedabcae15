/* The table that Go's runtime uses for its own tracebacks, which it calls pclntab. Stripping leaves it in. It
 * has the names, lines, inlined calls and frame sizes of all Go code. This reads the formats of Go 1.18 and
 * later, for 64-bit programs. The table may be corrupt. */
#ifndef LAPSE_OBJECTS_GO_TABLE_H
#define LAPSE_OBJECTS_GO_TABLE_H

#include "runtime/api/lapse.h"

typedef struct {
    lapse_object table;
    lapse_object function_data; /* holds the trees of inlined calls; may be empty */
    uint64_t text;              /* the address that functions are counted from */
    uint64_t function_count, names, units, files, values, functions; /* all but the first are offsets */
    unsigned instruction_bytes;
    bool is_1_20; /* or later */
} go_table;

enum {
    GO_TOP_FRAME = 1, /* the function has no caller */
    GO_WRITES_SP = 2, /* it moves to another stack, or aligns this one */
};

typedef struct {
    const char *name;
    uint64_t start, record; /* its address, and the offset of its entry in the table */
    unsigned flags;
} go_function;

typedef struct {
    const char *function, *file; /* empty if unknown */
    uint32_t line;
    uint64_t caller; /* if the function is inlined, an address that stands for its call. Otherwise zero */
} go_frame;

/* False if the image has no Go code. The table points into the image. */
bool go_table_find(const lapse_object *image, go_table *table);

/* False if no Go function is at the address. */
bool go_table_function(const go_table *table, uint64_t address, go_function *function);

/* How far the function has moved the stack pointer when it reaches the address. Negative if that is not
 * known. */
int32_t go_table_frame_size(const go_table *table, const go_function *function, uint64_t address);

/* The innermost frame at an address of the function. */
go_frame go_table_frame(const go_table *table, const go_function *function, uint64_t address);

#endif
