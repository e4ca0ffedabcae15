#include "stdlib-profile/report/charges.h"

#include <ctype.h>
#include <string.h>

static bool is_hosted_library(const lapse_source_frame *frame)
{
    return frame->library && !frame->from_c;
}

static size_t charged_position(const report *self, index_span frames)
{
    size_t hosted = frames.count;
    /* A native program's time in the C library, and its waits there, go to the code that made the call. */
    for (size_t i = 0; i < frames.count && profile_is_from_recorder(self->profile); i++)
        if (!self->profile->frames.items[frames.items[i]].library)
            return i;
    for (size_t i = 0; i < frames.count && !self->options->C; i++) {
        const lapse_source_frame *frame = &self->profile->frames.items[frames.items[i]];
        if (stacks_is_users(frame))
            return i;
        if (is_hosted_library(frame) && hosted == frames.count)
            hosted = i;
    }
    return hosted < frames.count ? hosted : 0;
}

/* An operator that was compiled into its caller is that caller's own arithmetic. */
static bool is_arithmetic(const report *self, index_span frames, size_t position)
{
    const lapse_source_frame *all = self->profile->frames.items;
    unsigned char initial = (unsigned char)all[frames.items[position]].function[0];
    bool is_operator = ispunct(initial) && initial != '_';
    for (size_t i = 0; is_operator && i <= position; i++)
        is_operator = all[frames.items[i]].inlined;
    return is_operator;
}

static uint32_t callee_of(const report *self, uint32_t stack, index_span frames, size_t position)
{
    const lapse_source_frame *all = self->profile->frames.items;
    if (profile_is_from_recorder(self->profile))
        return position ? self->function_labels[frames.items[position - 1]] : NO_INDEX;
    for (size_t i = position; i-- > 0;)
        if (is_hosted_library(&all[frames.items[i]]))
            return is_arithmetic(self, frames, i) ? NO_INDEX : self->function_labels[frames.items[i]];
    /* The runtime's own C functions are only the way there. */
    const char *interpreter = stacks_interpreter_file(self->profile, stack);
    for (size_t i = position; i-- > 0;)
        if (!all[frames.items[i]].library && all[frames.items[i]].file[0] &&
            strcmp(all[frames.items[i]].file, interpreter) != 0)
            return self->function_labels[frames.items[i]];
    return NO_INDEX;
}

static charge charge_for(const report *self, uint32_t stack, index_span frames)
{
    if (frames.count == 0)
        return (charge){NO_STACK, NO_STACK, NO_INDEX, false};
    size_t position = charged_position(self, frames);
    uint32_t frame = frames.items[position];
    return (charge){self->line_labels[frame], self->function_labels[frame],
                    callee_of(self, stack, frames, position), self->profile->frames.items[frame].interpreted};
}

const charge *charges_for_stack(report *self, uint32_t stack)
{
    if (!self->stack_charges)
        self->stack_charges = arena_zeroed(&self->memory, self->profile->stacks.count, sizeof(charge));
    /* No stack is charged to the first label, which is an activity's. */
    if (self->stack_charges[stack].line == 0)
        self->stack_charges[stack] = charge_for(self, stack, stacks_frames(self, stack, self->options->C));
    return &self->stack_charges[stack];
}

const label_tallies *charges_tally(report *self)
{
    label_tallies *tallies = tally_clear(self, &self->totals);
    for (size_t i = 0; i < self->traces.count; i++) {
        const stack_trace *trace = &self->traces.items[i];
        const charge *owed = charges_for_stack(self, trace->stack);
        tally_pass(tallies, owed->function, trace)->own += trace->weight;
        if (owed->line != owed->function)
            tally_pass(tallies, owed->line, trace)->own += trace->weight;
        index_span frames = stacks_frames(self, trace->stack, self->options->C);
        for (size_t j = 0; j < frames.count; j++) {
            tally_pass(tallies, self->line_labels[frames.items[j]], trace);
            tally_pass(tallies, self->function_labels[frames.items[j]], trace);
        }
    }
    return tallies;
}
