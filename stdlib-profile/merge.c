/* Adds one profile to another. */
#include "stdlib-profile/lapse_profile_private.h"
#include "stdlib-profile/message.h"
#include "stdlib-profile/profile.h"

#include <string.h>

/* Frames, locations and stacks are each made of the one before. `parts` has, for the index of each part in
 * `from`, its index in `into`. */
typedef uint32_t item_merger(lapse_profile *into, const lapse_profile *from, size_t item,
                             const uint32_t *parts);

static void translate(lapse_profile *into, const uint32_t *items, size_t count, const uint32_t *parts)
{
    ARRAY_RESERVE(&into->memory, into->scratch, count);
    for (into->scratch.count = 0; into->scratch.count < count; into->scratch.count++)
        into->scratch.items[into->scratch.count] = parts[items[into->scratch.count]];
}

static uint32_t merge_frame(lapse_profile *into, const lapse_profile *from, size_t item,
                            const uint32_t *parts)
{
    (void)parts;
    return profile_frame_like(into, from->frames.items[item]);
}

static uint32_t merge_location(lapse_profile *into, const lapse_profile *from, size_t item,
                               const uint32_t *parts)
{
    const profile_location *location = &from->locations.items[item];
    translate(into, location->frames, location->frame_count, parts);
    const uint32_t index = profile_location_of_scratch(into, location->address);
    if (location->image)
        into->locations.items[index].image = profile_string(into, location->image);
    return index;
}

static uint32_t merge_stack(lapse_profile *into, const lapse_profile *from, size_t item,
                            const uint32_t *parts)
{
    const profile_stack *stack = &from->stacks.items[item];
    translate(into, stack->locations, stack->length, parts);
    return profile_stack_of_scratch(into, stack->cut);
}

/* Releases `parts`, and gives the same for the items. */
static uint32_t *merge_each(lapse_profile *into, const lapse_profile *from, item_merger *merge_item,
                            size_t count, uint32_t *parts)
{
    uint32_t *indexes = arena_resize(&into->memory, NULL, count, sizeof *indexes);
    for (size_t i = 0; i < count; i++)
        indexes[i] = merge_item(into, from, i, parts);
    arena_release(parts);
    return indexes;
}

typedef struct {
    uint64_t start, end, weight, last_process;
    unsigned modes; /* a bit for each that its samples have */
} extent;

static extent extent_of(const lapse_profile *profile)
{
    extent found = {.start = UINT64_MAX};
    for (size_t i = 0; i < profile->samples.count; i++) {
        const lapse_sample *sample = &profile->samples.items[i];
        uint64_t start = 0;
        if (profile_sample_start(profile, sample, &start) && start < found.start)
            found.start = start;
        if (sample->time_ns > found.end)
            found.end = sample->time_ns;
        if (sample->process > found.last_process)
            found.last_process = sample->process;
        found.weight += sample->weight;
        found.modes |= 1U << sample->mode;
    }
    return found;
}

/* Two runs have no process in common, even where the system gave two of them the same id. The files of one
 * run number their processes alike. */
typedef struct {
    uint64_t run;
    uint64_t last_kept;            /* the numbers up to this one do not change */
    uint64_t latest, latest_given; /* samples of one process come in a row */
} process_numbering;

static process_numbering begin_numbering(lapse_profile *into, const lapse_profile *from, extent added)
{
    const profile_names *names = &into->processes;
    const bool is_mixed = into->other_processes.all.count;
    if (!is_mixed && names->count && names->items[names->count - 1].id > into->merged_processes)
        into->merged_processes = names->items[names->count - 1].id;
    const bool is_first = !is_mixed && !into->merged_processes;
    into->run = is_first ? from->run : into->run;
    const bool is_own_run = is_first || (from->run && from->run == into->run);
    if (is_own_run && !is_mixed && added.last_process > into->merged_processes)
        into->merged_processes = added.last_process;
    /* A profile that is of no one run gets a key that no other has. */
    return (process_numbering){.run = from->run ? from->run : ~(uint64_t)into->other_processes.all.count,
                               .last_kept = !is_own_run ? 0
                                            : is_mixed  ? into->merged_processes
                                                        : UINT64_MAX};
}

static uint64_t number_of(lapse_profile *into, process_numbering *numbering, uint64_t process)
{
    if (!numbering || process <= numbering->last_kept)
        return process;
    const uint64_t key[] = {numbering->run, process};
    if (process != numbering->latest)
        numbering->latest_given =
            into->merged_processes + 1 + interner_add(&into->memory, &into->other_processes, key, sizeof key);
    numbering->latest = process;
    return numbering->latest_given;
}

/* The clocks of two runs have nothing in common. Laid end to end, a thread of one cannot be taken for the
 * holder of a lock in the other. */
static void merge_samples(lapse_profile *into, const lapse_profile *from, extent added,
                          process_numbering *numbering)
{
    uint32_t *frames = merge_each(into, from, merge_frame, from->frames.count, NULL);
    uint32_t *locations = merge_each(into, from, merge_location, from->locations.count, frames);
    uint32_t *stacks = merge_each(into, from, merge_stack, from->stacks.count, locations);
    uint64_t shift =
        into->merged_until_ns && added.start <= added.end ? into->merged_until_ns - added.start : 0;
    ARRAY_RESERVE(&into->memory, into->samples, from->samples.count);
    for (size_t i = 0; i < from->samples.count; i++) {
        lapse_sample sample = from->samples.items[i];
        uint64_t start = 0;
        sample.stack = stacks[sample.stack];
        sample.process = number_of(into, numbering, sample.process);
        sample.time_ns = profile_sample_start(from, &sample, &start) ? sample.time_ns + shift : 0;
        profile_append_sample(into, sample);
    }
    if (added.start <= added.end)
        into->merged_until_ns = added.end + shift;
    arena_release(stacks);
}

static void merge_names(lapse_profile *into, profile_names *names, const profile_names *added,
                        process_numbering *numbering)
{
    lapse_name *all = arena_resize(&into->memory, NULL, names->count + added->count, sizeof *all);
    size_t count = 0;
    for (; count < names->count; count++)
        all[count] = names->items[count];
    for (size_t i = 0; i < added->count; i++) {
        const uint64_t id = number_of(into, numbering, added->items[i].id);
        if (!profile_name_of(names, id))
            all[count++] = (lapse_name){id, added->items[i].name};
    }
    if (count > names->count)
        profile_set_names(into, names, all, count);
    arena_release(all);
}

static void merge_stats(lapse_stats *into, const lapse_stats *from)
{
    into->regions += from->regions;
    into->elapsed_ns += from->elapsed_ns;
    into->stacks_walked += from->stacks_walked;
    into->hosted_ns += from->hosted_ns;
    into->ticks += from->ticks;
    into->clocks |= from->clocks;
    into->signals_sent += from->signals_sent;
    into->sampler_cpu_ns += from->sampler_cpu_ns;
    into->unsampled_cpu_ns += from->unsampled_cpu_ns;
    into->kernel_tick_ns += from->kernel_tick_ns;
    for (size_t i = 0; i < LAPSE_LOSS_COUNT; i++)
        into->losses[i] += from->losses[i];
}

static void merge_facts(lapse_profile *into, const lapse_profile *from)
{
    merge_stats(&into->stats, &from->stats);
    into->recorded &= from->recorded;
    into->loaded |= from->loaded;
    into->samples_unknown |= from->samples_unknown;
    if (!into->remark && from->remark)
        into->remark = profile_string(into, from->remark);
    if (from->interval_ns < into->interval_ns)
        into->interval_ns = from->interval_ns;
    if (!into->start_unix_ns || (from->start_unix_ns && from->start_unix_ns < into->start_unix_ns))
        into->start_unix_ns = from->start_unix_ns;
    if (!into->measure && from->measure)
        into->measure = profile_string(into, from->measure);
    if (!into->lookup_problem && from->lookup_problem)
        into->lookup_problem = profile_string(into, from->lookup_problem);
}

static void merge(lapse_profile *into, const lapse_profile *from, extent added)
{
    process_numbering numbering = begin_numbering(into, from, added);
    merge_samples(into, from, added, &numbering);
    merge_names(into, &into->processes, &from->processes, &numbering);
    merge_names(into, &into->threads, &from->threads, NULL);
    merge_names(into, &into->tasks, &from->tasks, NULL);
    into->has_several_runs |= into->other_processes.all.count || from->has_several_runs;
    for (size_t i = 0; i < from->sources.count; i++)
        profile_merge_source(into, &from->sources.items[i]);
    merge_facts(into, from);
    into->stats.weight += added.weight;
    into->merged_modes |= added.modes;
    into->merged_samples = into->samples.count;
}

static const char *kind_of(const lapse_profile *profile)
{
    if (profile->counts_only)
        return "counts";
    return profile->store == LAPSE_STORE_TIME ? "time" : "memory";
}

/* In pprof's words. Null if there are no samples to tell by. */
static const char *measure_of(const lapse_profile *profile, unsigned modes)
{
    const unsigned both = 1U << LAPSE_MODE_CPU | 1U << LAPSE_MODE_WALL;
    if (profile->measure)
        return profile->measure;
    if (modes == 0)
        return NULL;
    if (profile->store == LAPSE_STORE_ALLOCATIONS)
        return "alloc_space";
    return modes == both ? "cpu and wall" : modes & 1U << LAPSE_MODE_WALL ? "wall" : "cpu";
}

static lapse_status merge_guarded(lapse_profile *into, const lapse_profile *from, extent added)
{
    if (ARENA_FAILED(&into->memory))
        return LAPSE_ERROR_MEMORY;
    merge(into, from, added);
    return LAPSE_OK;
}

static lapse_status merge_checked(lapse_profile *into, const lapse_profile *from, bool any_measure,
                                  lapse_message *problem)
{
    if (!into || !from || !problem)
        return message_refuse_null(problem);
    if (into == from)
        return message_fail(problem, LAPSE_ERROR_ARGUMENT, "a profile cannot be added to itself");
    /* After a merge these figures are kept, so that many merges take linear time. */
    if (into->merged_samples != into->samples.count) {
        extent own = extent_of(into);
        into->merged_until_ns = own.end;
        into->merged_modes = own.modes;
        if (!into->other_processes.all.count)
            into->merged_processes = own.last_process;
        into->stats.weight = own.weight;
    }
    extent added = extent_of(from);
    const char *kind = measure_of(into, into->merged_modes), *other = measure_of(from, added.modes);
    if (any_measure || !kind || !other || strcmp(kind_of(into), kind_of(from)) != 0) {
        kind = kind_of(into);
        other = kind_of(from);
    }
    if (strcmp(kind, other) != 0)
        return message_fail(problem, LAPSE_ERROR_ARGUMENT,
                            "a profile of %.80s does not go with a profile of %.80s", other, kind);
    if (into->stats.weight > INT64_MAX || added.weight > INT64_MAX - into->stats.weight)
        return message_fail(problem, LAPSE_ERROR_ARGUMENT, "the profiles add up to more than 2^63");
    lapse_status status = merge_guarded(into, from, added);
    return status == LAPSE_OK ? status : message_fail(problem, status, "%s", lapse_status_text(status));
}

lapse_status lapse_profile_merge(lapse_profile *into, const lapse_profile *from, lapse_message *problem)
{
    return merge_checked(into, from, false, problem);
}

lapse_status lapse_profile_extend(lapse_profile *into, const lapse_profile *from, lapse_message *problem)
{
    return merge_checked(into, from, true, problem);
}
