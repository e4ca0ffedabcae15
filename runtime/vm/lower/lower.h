/* From source text to the lowered form. Bad syntax, and a feature outside the subset, raise an
 * exception whose message has the file, the line, the column and the line's text. */
#ifndef LAPSE_VM_LOWER_LOWER_H
#define LAPSE_VM_LOWER_LOWER_H

#include "runtime/vm/code.h"

#include <stdatomic.h>

/* Parses all of the source, then lowers each top-level statement and hands it to vm_run_code before
 * it lowers the next. Gives the last value. */
Value lower_and_run(Module *module, Source *source, bool interactive);

/* Set once a statement of the program has begun to run that does more than load and define. */
extern atomic_bool lower_has_run_program;
/* Lowers the definition if that has not been done. The caller holds the runtime lock. */
Code *lower_definition(Definition *definition);

/* The names of the built-in macros, each with its `@`. Null past the last. */
const char *lower_macro_name(size_t index);

#endif
