/* Adds up weights by label. */
#ifndef LAPSE_PROFILE_REPORT_TALLY_H
#define LAPSE_PROFILE_REPORT_TALLY_H

#include "stdlib-profile/report/report.h"

typedef struct label_tally {
    uint64_t own;   /* of the traces that are charged to the label */
    uint64_t total; /* of those that pass through it */
    const stack_trace *last;
} label_tally;

/* Sets them all to zero. It must come before the first use. */
static inline label_tallies *tally_clear(report *self, label_tallies *tallies)
{
    if (!tallies->by_label) {
        tallies->by_label = arena_zeroed(&self->memory, self->labels.count, sizeof(label_tally));
        ARRAY_RESERVE(&self->memory, tallies->used, self->labels.count);
    }
    while (tallies->used.count > 0)
        tallies->by_label[tallies->used.items[--tallies->used.count]] = (label_tally){0};
    return tallies;
}

/* Counts a trace once, however often it recurses through the label. */
static inline label_tally *tally_pass(label_tallies *tallies, uint32_t label, const stack_trace *trace)
{
    label_tally *tally = &tallies->by_label[label];
    if (!tally->last)
        tallies->used.items[tallies->used.count++] = label;
    if (tally->last != trace)
        tally->total += trace->weight;
    tally->last = trace;
    return tally;
}

#endif
