/* The functions and lines that a JIT writes to jit-PID.dump. The format is in the kernel's
 * tools/perf/Documentation/jitdump-specification.txt. */
#ifndef LAPSE_READERS_JITDUMP_H
#define LAPSE_READERS_JITDUMP_H

#include "runtime/readers/named-code.h"
#include "runtime/support/table.h"

typedef struct {
    int descriptor;  /* or -1 */
    uint64_t offset; /* of the first record that has not been read; zero before the header */
    bool has_times;  /* on the monotonic clock */
    bool has_exact_rows;
    /* The lines for the function whose record comes next. */
    uintptr_t rows_address;
    table rows;
} jitdump;

/* Takes the descriptor, which may be -1. */
jitdump jitdump_new(int descriptor);
/* Adds the whole records that are new since the last call. A corrupt one ends the reading. */
void jitdump_read(jitdump *self, named_code *into);
void jitdump_close(jitdump *self);

#endif
