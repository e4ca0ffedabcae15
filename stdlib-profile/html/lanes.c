#include "stdlib-profile/html/lanes.h"

#include "stdlib-profile/writing/writing.h"

#include <math.h>

/* A sampled allocation stands for a fractional number of objects. model.js has the same number. */
enum { PARTS_OF_AN_OBJECT = 1024 };

typedef struct {
    page_tables *tables;
    uint64_t origin;  /* the time at which the first sample starts */
    uint64_t divisor; /* of all the weights */
    uint32_t first_trace;
    size_t count;
} lanes;

static void survey(lanes *self, const lapse_profile *profile, index_span samples)
{
    for (size_t i = 0; i < samples.count; i++) {
        const lapse_sample *sample = &profile->samples.items[samples.items[i]];
        uint64_t start = 0;
        if (profile_sample_start(profile, sample, &start) && start < self->origin)
            self->origin = start;
        for (uint64_t other = sample->weight; other;) {
            const uint64_t rest = self->divisor % other;
            self->divisor = other;
            other = rest;
        }
    }
    self->divisor = self->divisor ? self->divisor : 1;
}

static bool share_a_lane(const lanes *self, const lapse_sample *one, const lapse_sample *other)
{
    return self->tables->changes || (one->thread == other->thread && one->process == other->process);
}

static void write_sample(const lanes *self, const lapse_sample *sample, bool is_first, uint64_t *clock)
{
    report *owner = self->tables->owner;
    uint64_t start = 0;
    const bool stamped = !self->tables->changes && profile_sample_start(owner->profile, sample, &start);
    const uint64_t now = stamped ? (sample->time_ns - self->origin) / 1000 : *clock;
    writing_number(owner, is_first ? "" : ",", self->first_trace + report_trace_of(owner, sample));
    writing_number(owner, ",", sample->weight / self->divisor);
    writing_number(owner, ",", stamped ? now - *clock + 1 : 0);
    if (owner->profile->store == LAPSE_STORE_ALLOCATIONS)
        writing_number(owner, ",", (uint64_t)round(fmin(sample->count, 0x1p52) * PARTS_OF_AN_OBJECT));
    writing_spill(owner);
    *clock = now;
}

/* Writes the lane that starts at a position, and returns the position after it. */
static size_t write_lane(lanes *self, index_span samples, size_t position)
{
    report *owner = self->tables->owner;
    const lapse_sample *first = order_sample_at(owner, samples, position);
    const char *process = profile_name_of(&owner->profile->processes, first->process);
    writing_string(
        owner, self->count++ ? ",\n{\"name\":" : "{\"name\":", writing_thread_name(owner, samples, position));
    writing_number(owner, ",\"process\":", first->process);
    writing_string(owner, ",\"processName\":", process ? process : "");
    writing_number(owner, ",\"side\":", (uint64_t)self->tables->side);
    writing_raw(owner, ",\"samples\":[");
    uint64_t clock = 0, running = 0;
    for (; position < samples.count; position++) {
        const lapse_sample *sample = order_sample_at(owner, samples, position);
        if (!share_a_lane(self, first, sample))
            break;
        write_sample(self, sample, sample == first, &clock);
        running += sample->state == LAPSE_STATE_RUNNING ? sample->weight : 0;
    }
    writing_number(owner, "],\"running\":", running);
    writing_raw(owner, "}");
    return position;
}

static void write_side(lanes *self, index_span samples, int side)
{
    report *owner = self->tables->owner;
    report_gather(owner, samples);
    self->first_trace = tables_add_traces(self->tables, side);
    samples = self->tables->changes ? samples : writing_in_order(owner, samples);
    for (size_t position = 0; position < samples.count;)
        position = write_lane(self, samples, position);
}

static index_span samples_of_side(const page_tables *tables, index_span chosen, int side)
{
    ARRAY_OF(uint32_t) found = {0};
    for (size_t i = 0; i < chosen.count; i++)
        if (comparison_side_of(tables->changes, chosen.items[i]) == side)
            ARRAY_APPEND(&tables->owner->memory, found, chosen.items[i]);
    return (index_span){found.items, found.count};
}

void lanes_write(page_tables *tables, index_span chosen)
{
    lanes self = {tables, .origin = UINT64_MAX};
    survey(&self, tables->owner->profile, chosen);
    writing_number(tables->owner, ",\"weightScale\":", self.divisor);
    writing_raw(tables->owner, ",\"lanes\":[\n");
    write_side(&self, tables->changes ? samples_of_side(tables, chosen, BEFORE) : chosen, BEFORE);
    if (tables->changes)
        write_side(&self, samples_of_side(tables, chosen, AFTER), AFTER);
    writing_raw(tables->owner, "]");
}
