/* Corrects the lines of Julia's top-level code.
 *
 * If a top-level statement starts with a macro, as `@time f()` does, Julia gives it lines of the macro's file
 * under the name of the user's file. Only the line at which the statement starts is always right. Nothing in
 * Julia's data tells the two kinds apart, so the source is asked. */
#ifndef LAPSE_READERS_JULIA_STATEMENTS_H
#define LAPSE_READERS_JULIA_STATEMENTS_H

#include <stdbool.h>
#include <stdint.h>

/* Whether a line can belong to the statement that starts at `start`. The path must be interned. */
bool julia_statement_has_line(const char *path, uint32_t start, uint32_t line);

#endif
