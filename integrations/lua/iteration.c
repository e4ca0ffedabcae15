#include "integrations/lua/iteration.h"

/* A loop that stays on one line need not be followed. */
enum { LONGEST_LINE = 32 };

bool iteration_step(iteration *self, uint32_t line)
{
    const uint32_t step = self->count++;
    self->lines[step] = line;
    const bool is_first_line = line == self->lines[0];
    if (!self->first_end && !is_first_line)
        self->first_end = step;
    else if (self->first_end && !self->second_start && is_first_line)
        self->second_start = step;
    else if (self->second_start && !is_first_line)
        self->second_end = step;
    return !self->second_end && self->count < (self->first_end ? ITERATION_MOST_INSTRUCTIONS : LONGEST_LINE);
}

/* The one instruction that ends an iteration of a numeric `for` has the line of its head. */
static bool is_step_of_for(const iteration *self, uint32_t step)
{
    return self->lines[step - 1] > self->lines[step] && self->lines[step + 1] > self->lines[step];
}

static bool follows_jump_back(const iteration *self, uint32_t step)
{
    return is_step_of_for(self, step - 1) ||
           (self->lines[step - 1] > self->lines[step] && !is_step_of_for(self, step));
}

/* A slow instruction is the one just before the safe point. The rest is shared by the count of instructions.
 */
uint32_t iteration_line(const iteration *self, bool in_interpreter, uint32_t random)
{
    if (!self->second_end)
        return self->lines[0];
    const bool starts_line = self->first_end == self->second_end - self->second_start;
    if (in_interpreter || (starts_line && follows_jump_back(self, self->second_start)))
        return self->lines[self->first_end + random % (self->second_end - self->first_end)];
    return self->lines[starts_line ? self->second_start - 1 : 0];
}
