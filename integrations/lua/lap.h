/* Lua looks for a hook only after a jump or a slow instruction, so the line at a safe point is one that is
 * about to run. In a loop without calls, following the next lap shows which line took the time. */
#ifndef LAPSE_LUA_LAP_H
#define LAPSE_LUA_LAP_H

#include <stdbool.h>
#include <stdint.h>

enum { LAP_MOST_INSTRUCTIONS = 160 };

/* Starts zeroed. */
typedef struct {
    uint32_t lines[LAP_MOST_INSTRUCTIONS]; /* of each instruction from the safe point on */
    uint32_t count;
    /* Where the first line was left, where it began again and where it was left again; or zero. */
    uint32_t first_end, second_start, second_end;
} lap;

/* Returns whether to go on. */
bool lap_step(lap *self, uint32_t line);

/* `in_interpreter` says that the sample was in the interpreter itself, and not in a function that it calls.
 */
uint32_t lap_line(const lap *self, bool in_interpreter, uint32_t random);

#endif
