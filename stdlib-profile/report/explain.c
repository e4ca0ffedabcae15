#include "stdlib-profile/report/explain.h"

#include "stdlib-profile/report/ranking.h"

enum { MOST_CALLERS = 4 };
/* Code whose types are known has no dispatch at all, while much good code allocates. */
enum { SUSPECT_DISPATCH_PARTS = 10, SUSPECT_MEMORY_PARTS = 2 };

/* Function labels, innermost first; the rest are zero. */
typedef struct {
    uint32_t functions[MOST_CALLERS];
} caller_chain;

bool explain_is_aside(uint32_t cause)
{
    return cause == LAPSE_ACTIVITY_COMPILING || explain_is_idle(cause);
}

bool explain_is_idle(uint32_t cause)
{
    return cause == labels_cause_of_state(LAPSE_STATE_TASK) ||
           cause == labels_cause_of_state(LAPSE_STATE_CHANNEL) ||
           cause == labels_cause_of_state(LAPSE_STATE_COLLECTOR) || cause == COMPILER_WAIT;
}

static uint32_t part_of(const report *self, const stack_trace *trace, const charge *owed, explain_by by)
{
    uint32_t cause = trace->cause;
    bool own = cause == LAPSE_ACTIVITY_OWN_CODE;
    if (by == BY_CAUSE)
        return own && owed->interpreted && owed->callee == NO_INDEX ? INTERPRETING : cause;
    if (owed->callee == NO_INDEX || cause == LAPSE_ACTIVITY_DISPATCH)
        return NO_INDEX;
    /* The C functions of the collector and the compiler would only repeat what the cause says. */
    bool called = own || cause == labels_cause_of_state(LAPSE_STATE_FOREIGN);
    return called || self->labels.items[owed->callee].library ? owed->callee : NO_INDEX;
}

/* The weight of each part, by label, which the caller releases. */
static uint64_t *weigh_parts(report *self, const charges *all, uint32_t function, explain_by by,
                             uint64_t *whole)
{
    uint64_t *weights = region_zeroed(&self->memory, self->labels.count, sizeof *weights);
    for (size_t i = 0; i < self->traces.count; i++) {
        const stack_trace *trace = &self->traces.items[i];
        if (all->by_trace[i].function != function || explain_is_aside(trace->cause))
            continue;
        uint32_t part = part_of(self, trace, &all->by_trace[i], by);
        *whole += trace->weight;
        if (part != NO_INDEX)
            weights[part] += trace->weight;
    }
    return weights;
}

const char *explain_suspect(report *self, const charges *all, uint32_t function)
{
    uint64_t whole = 0, *weights = weigh_parts(self, all, function, BY_CAUSE, &whole);
    uint64_t dispatch = weights[LAPSE_ACTIVITY_DISPATCH];
    uint64_t memory = weights[LAPSE_ACTIVITY_ALLOCATING] + weights[LAPSE_ACTIVITY_COLLECTING];
    region_release(weights);
    if (dispatch > whole / SUSPECT_DISPATCH_PARTS)
        return "a value of unknown type: an untyped global, field or element";
    return memory > whole / SUSPECT_MEMORY_PARTS ? "objects or copies that are made anew each time" : "";
}

const char *explain_parts(report *self, const charges *all, uint32_t function, explain_by by, size_t most,
                          unsigned least_percent)
{
    uint64_t whole = 0, *weights = weigh_parts(self, all, function, by, &whole);
    ranking parts = ranking_heaviest(self, weights);
    const char *text = "";
    for (size_t i = 0; i < parts.count && i < most; i++) {
        double percent = 100 * (double)parts.items[i].first / (double)whole;
        if (percent >= least_percent)
            text = page_format(&self->out, by == BY_CALLEE ? "%s%s`%s` %.0f%%" : "%s%s%s %.0f%%", text,
                               i ? ", " : "", self->labels.items[parts.items[i].index].function, percent);
    }
    region_release(parts.items);
    region_release(weights);
    return text;
}

static bool is_in_chain(const caller_chain *chain, uint32_t function)
{
    for (size_t i = 0; i < MOST_CALLERS; i++)
        if (chain->functions[i] == function)
            return true;
    return false;
}

static caller_chain callers_of(report *self, uint32_t stack, uint32_t function)
{
    caller_chain chain = {0};
    index_span frames = charges_frames(self, stack);
    for (size_t i = 0, count = 0; i < frames.count && count < MOST_CALLERS; i++) {
        uint32_t caller = self->function_labels[frames.items[i]];
        bool shown = self->options->C || charges_is_users(&self->profile->frames.items[frames.items[i]]);
        if (shown && caller != function && !is_in_chain(&chain, caller))
            chain.functions[count++] = caller;
    }
    return chain;
}

static const char *chain_text(report *self, const caller_chain *chain, size_t most)
{
    const char *text = "";
    for (size_t i = 0; i < most && i < MOST_CALLERS && chain->functions[i]; i++)
        text = page_format(&self->out, "%s%s%s", text, i ? " ← " : "",
                           self->labels.items[chain->functions[i]].function);
    return text;
}

const char *explain_stack(report *self, uint32_t stack, size_t most)
{
    caller_chain chain = callers_of(self, stack, charges_for_stack(self, stack).function);
    return chain_text(self, &chain, most);
}

const char *explain_callers(report *self, const charges *all, uint32_t function)
{
    interner chains = {0};
    uint64_t *weights = region_zeroed(&self->memory, self->traces.count, sizeof *weights);
    uint32_t heaviest = 0;
    for (size_t i = 0; i < self->traces.count; i++) {
        if (all->by_trace[i].function != function || explain_is_aside(self->traces.items[i].cause))
            continue;
        caller_chain chain = callers_of(self, self->traces.items[i].stack, function);
        uint32_t index = interner_add(&self->memory, &chains, &chain, sizeof chain);
        weights[index] += self->traces.items[i].weight;
        heaviest = weights[index] > weights[heaviest] ? index : heaviest;
    }
    region_release(weights);
    return chains.all.count ? chain_text(self, interner_at(&chains, heaviest), MOST_CALLERS) : "";
}
