/* Which samples a report covers, and in which groups. */
#include "runtime/store/selection.h"
#include "stdlib-profile/report/report.h"
#include "stdlib-profile/report/short_names.h"

#include <string.h>

enum { FOCUSED = 1, IGNORED = 2 };

static bool is_listed(const char *names, const char *function)
{
    if (!names)
        return false;
    size_t length = strlen(function);
    /* A name may itself hold commas, so look for it between them instead of splitting there. */
    for (const char *at = names;; at += strspn(at, ", ")) {
        if (strncmp(at, function, length) == 0 && (at[length] == 0 || at[length] == ','))
            return true;
        at += strcspn(at, ",");
        if (!*at)
            return false;
    }
}

/* A function goes by its whole name, and by each of the short ones that a report may show. */
static uint8_t mark_of(report *self, const char *function)
{
    uint8_t mark = 0;
    for (name_detail detail = NAME_PLAIN; detail <= NAME_WHOLE; detail++) {
        const char *name = short_name(&self->memory, function, detail);
        mark |= (is_listed(self->options->focus, name) ? FOCUSED : 0) |
                (is_listed(self->options->ignore, name) ? IGNORED : 0);
    }
    return mark;
}

static uint8_t *mark_locations(report *self)
{
    const lapse_profile *profile = self->profile;
    uint8_t *frames = arena_allocate(&self->memory, profile->frames.count, 1);
    uint8_t *marks = arena_allocate(&self->memory, profile->locations.count, 1);
    for (size_t i = 0; i < profile->frames.count; i++)
        frames[i] = mark_of(self, profile->frames.items[i].function);
    for (size_t i = 0; i < profile->locations.count; i++)
        for (uint32_t j = 0; j < profile->locations.items[i].frame_count; j++)
            marks[i] |= frames[profile->locations.items[i].frames[j]];
    return marks;
}

static bool *refused_stacks(report *self)
{
    const lapse_profile *profile = self->profile;
    bool *refused = arena_allocate(&self->memory, profile->stacks.count, sizeof *refused);
    if (!self->options->focus && !self->options->ignore)
        return refused;
    const uint8_t *marks = mark_locations(self);
    for (size_t i = 0; i < profile->stacks.count; i++) {
        unsigned found = self->options->focus ? 0 : FOCUSED;
        for (uint32_t j = 0; j < profile->stacks.items[i].length; j++)
            found |= marks[profile->stacks.items[i].locations[j]];
        refused[i] = found != FOCUSED;
    }
    return refused;
}

/* In the option `tasks`, a term that does not say what it selects means tasks. */
static const char *for_tasks(report *self, const char *terms)
{
    static const char PREFIX[] = "task:";
    if (!terms)
        return NULL;
    char *selection = arena_allocate(&self->memory, strlen(terms) + 1, sizeof PREFIX), *end = selection;
    while (*terms) {
        size_t opening = strspn(terms, ",! "), length = strcspn(terms + opening, ",");
        end = mempcpy(end, terms, opening);
        terms += opening;
        if (strncmp(terms, PREFIX, strlen(PREFIX)) != 0)
            end = stpcpy(end, PREFIX);
        end = mempcpy(end, terms, length);
        terms += length;
    }
    return selection;
}

/* Each pair of a thread and a task is matched against the patterns once. */
typedef struct {
    const char *threads, *tasks;
    interner seen;
    ARRAY_OF(bool) passes;
} owner_filter;

static bool owner_passes(report *self, owner_filter *filter, const lapse_sample *sample)
{
    const char *threads = filter->threads, *tasks = filter->tasks;
    if (!threads && !tasks)
        return true;
    const sample_group owner = {.thread = sample->thread, .task = sample->task};
    uint32_t index = interner_add(&self->memory, &filter->seen, &owner, sizeof owner);
    if (index == filter->passes.count) {
        const char *thread = profile_name_of(&self->profile->threads, owner.thread);
        const char *task = profile_name_of(&self->profile->tasks, owner.task);
        ARRAY_APPEND(&self->memory, filter->passes,
                     (!threads || selection_matches(threads, owner.thread, thread, owner.task, task)) &&
                         (!tasks || selection_matches(tasks, owner.thread, thread, owner.task, task)));
    }
    return filter->passes.items[index];
}

lapse_group choose_grouping(const report *self)
{
    const lapse_group by = self->options->groupby;
    return by == LAPSE_GROUP_PROCESS && !self->has_processes ? LAPSE_GROUP_NONE : by;
}

sample_group choose_group(const report *self, index_span samples, size_t position)
{
    const lapse_sample *sample = order_sample_at(self, samples, position);
    const uint32_t by = choose_grouping(self);
    if (by == LAPSE_GROUP_PROCESS)
        return (sample_group){.process = sample->process};
    return (sample_group){.thread = by == LAPSE_GROUP_NONE || by == LAPSE_GROUP_TASK ? 0 : sample->thread,
                          .task = by == LAPSE_GROUP_NONE || by == LAPSE_GROUP_THREAD ? 0 : sample->task};
}

index_span choose_next_group(const report *self, index_span *chosen)
{
    const sample_group first = choose_group(self, *chosen, 0);
    index_span group = {chosen->items, choose_grouping(self) == LAPSE_GROUP_NONE ? chosen->count : 1};
    for (; group.count < chosen->count; group.count++) {
        sample_group next = choose_group(self, *chosen, group.count);
        if (next.thread != first.thread || next.task != first.task || next.process != first.process)
            break;
    }
    *chosen = (index_span){chosen->items + group.count, chosen->count - group.count};
    return group;
}

static index_span sort_into_groups(report *self, index_span chosen)
{
    switch (choose_grouping(self)) {
    case LAPSE_GROUP_THREAD:
        return order_by(self, chosen, order_thread);
    case LAPSE_GROUP_TASK:
        return order_by(self, chosen, order_task);
    case LAPSE_GROUP_THREAD_TASK:
        return order_by(self, order_by(self, chosen, order_task), order_thread);
    case LAPSE_GROUP_TASK_THREAD:
        return order_by(self, order_by(self, chosen, order_thread), order_task);
    case LAPSE_GROUP_PROCESS:
        return order_by(self, chosen, order_process);
    default:
        return chosen;
    }
}

index_span choose_samples(report *self)
{
    const lapse_profile *profile = self->profile;
    const bool *refused = refused_stacks(self);
    uint32_t *chosen = arena_allocate(&self->memory, profile->samples.count, sizeof *chosen);
    owner_filter filter = {.threads = self->options->threads, .tasks = for_tasks(self, self->options->tasks)};
    size_t count = 0;
    for (size_t i = 0; i < profile->samples.count; i++) {
        const lapse_sample *sample = &profile->samples.items[i];
        uint64_t weight = amounts_weight_of(self, sample);
        self->whole_weight += weight;
        self->has_cpu |= sample->mode == LAPSE_MODE_CPU;
        self->has_activities |= sample->activity != LAPSE_ACTIVITY_OWN_CODE;
        self->has_several_threads |= sample->thread != profile->samples.items[0].thread;
        self->has_tasks |= sample->task != 0;
        self->has_processes |= sample->process != 0;
        self->has_wall |= sample->mode == LAPSE_MODE_WALL;
        if (weight > 0 && !refused[sample->stack] && owner_passes(self, &filter, sample)) {
            chosen[count++] = (uint32_t)i;
            self->chosen_weight += weight;
            self->stackless_weight += profile->stacks.items[sample->stack].length ? 0 : weight;
        }
    }
    return sort_into_groups(self, (index_span){chosen, count});
}
