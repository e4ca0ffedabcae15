#ifndef LAPSE_PROFILE_REPORT_TALLY_H
#define LAPSE_PROFILE_REPORT_TALLY_H

#include "stdlib-profile/report/report.h"

typedef struct {
    uint64_t own;   /* of the traces that are charged to the label */
    uint64_t total; /* of those that pass through it */
    const stack_trace *last;
} label_tally;

/* Counts a trace once, however often it recurses through the label. */
static inline void tally_pass(label_tally *tally, const stack_trace *trace)
{
    if (tally->last != trace)
        tally->total += trace->weight;
    tally->last = trace;
}

#endif
