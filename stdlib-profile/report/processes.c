/* The summary's ranking of processes. */
#include "stdlib-profile/report/processes.h"

#include "stdlib-profile/report/explain.h"

#include <stdlib.h>

enum { HELPERS_PART = 50 };

static int by_weight(const void *left, const void *right)
{
    const process_total *a = left, *b = right;
    return a->weight != b->weight ? (a->weight > b->weight ? -1 : 1)
                                  : (a->process > b->process) - (a->process < b->process);
}

process_totals processes_rank(report *self)
{
    process_totals totals = {0};
    if (!self->has_processes)
        return totals;
    const index_span samples = order_by(self, self->samples, order_process);
    for (size_t i = 0; i < samples.count; i++) {
        const lapse_sample *sample = order_sample_at(self, samples, i);
        if (!sample->process)
            continue;
        if (!totals.count || totals.items[totals.count - 1].process != sample->process)
            ARRAY_APPEND(&self->memory, totals, (process_total){sample->process, 0});
        if (!explain_is_idle(labels_cause_of(self, sample)))
            totals.items[totals.count - 1].weight += amounts_weight_of(self, sample);
    }
    if (totals.count > 0)
        qsort(totals.items, totals.count, sizeof *totals.items, by_weight);
    uint64_t others = 0;
    for (size_t i = 1; i < totals.count; i++)
        others += totals.items[i].weight;
    /* A program may run a brief helper as it starts, as Julia does. That is no reason for a table. */
    if (totals.count > 1 && others < totals.items[0].weight / HELPERS_PART)
        totals.count = 1;
    return totals;
}
