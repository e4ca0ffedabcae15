/* The names that the word before the cursor could become. */
#ifndef LAPSE_CLI_COMPLETION_H
#define LAPSE_CLI_COMPLETION_H

#include "runtime/vm/heap.h"

typedef struct {
    LIST(const char *) names; /* sorted, and each there once */
    const char *typed;        /* the start that is there already */
    const char *addition;     /* what follows it in all of them */
} Completion;

/* Completes a global or a keyword, and after a dot a module's global or a struct's field.
 * It runs no hosted code. */
Completion completion_find(const char *line, size_t cursor);

#endif
