/* Lua looks for a hook only after a jump or a slow instruction, so the line at a safe point is one that is
 * about to run. In a loop without calls, following the next iteration shows which line took the time. */
#ifndef LAPSE_LUA_ITERATION_H
#define LAPSE_LUA_ITERATION_H

#include <stdbool.h>
#include <stdint.h>

enum { ITERATION_MOST_INSTRUCTIONS = 160 };

/* Starts zeroed. */
typedef struct {
    uint32_t lines[ITERATION_MOST_INSTRUCTIONS]; /* of each instruction from the safe point on */
    uint32_t count;
    /* Where the first line was left, where it began again and where it was left again; or zero. */
    uint32_t first_end, second_start, second_end;
} iteration;

/* Returns whether to go on. */
bool iteration_step(iteration *self, uint32_t line);

/* `in_interpreter` says that the sample was in the interpreter itself, and not in a function that it calls.
 */
uint32_t iteration_line(const iteration *self, bool in_interpreter, uint32_t random);

#endif
