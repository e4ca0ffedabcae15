/* Where one entry at the REPL ends, and what of a pasted session is input. */
#ifndef LAPSE_CLI_ENTRY_H
#define LAPSE_CLI_ENTRY_H

#include "cli/input.h"

#define ENTRY_PROMPT "lapse> "

/* It starts zeroed. */
typedef struct {
    Text code;
    size_t line_count;
    size_t margin; /* the columns that a copied prompt took, which its later lines lose too */
} Entry;

/* Adds a line, which ends in its newline, and says whether the entry is now whole.
 * A copied `lapse> ` or `julia> ` before the first line is dropped. */
bool entry_add_line(Entry *entry, const char *line, size_t length);

/* The code in pasted text: all of it, unless it starts with a prompt, and then without what was printed. */
Text entry_pasted_code(Text pasted);

#endif
