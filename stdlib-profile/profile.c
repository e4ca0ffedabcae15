#include "stdlib-profile/profile.h"

#include "runtime/support/sized.h"
#include "stdlib-profile/locations.h"

#include <stdlib.h>

lapse_status lapse_profile_create(lapse_store store, uint64_t interval_ns, lapse_profile **profile)
{
    if (!profile || interval_ns == 0 || (store != LAPSE_STORE_TIME && store != LAPSE_STORE_ALLOCATIONS))
        return LAPSE_ERROR_ARGUMENT;
    *profile = calloc(1, sizeof **profile);
    if (!*profile)
        return LAPSE_ERROR_MEMORY;
    (*profile)->store = store;
    (*profile)->interval_ns = interval_ns;
    return LAPSE_OK;
}

void lapse_profile_free(lapse_profile *profile)
{
    if (profile)
        arena_free(&profile->memory);
    free(profile);
}

const char *profile_string(lapse_profile *profile, const char *string)
{
    return interner_string(&profile->memory, &profile->strings, string ? string : "");
}

uint32_t profile_frame_for(lapse_profile *profile, lapse_source_frame frame)
{
    uint64_t identity[] = {
        (uintptr_t)frame.function, (uintptr_t)frame.file, frame.line,
        (uint64_t)(frame.from_c | frame.inlined << 1 | frame.interpreted << 2 | frame.library << 3)};
    ARRAY_RESERVE(&profile->memory, profile->frames, 1);
    uint32_t index = interner_add(&profile->memory, &profile->frames_seen, identity, sizeof identity);
    if (index == profile->frames.count)
        ARRAY_APPEND(&profile->memory, profile->frames, frame);
    return index;
}

uint32_t profile_frame_like(lapse_profile *profile, lapse_source_frame frame)
{
    frame.function = profile_string(profile, frame.function);
    frame.file = profile_string(profile, frame.file);
    return profile_frame_for(profile, frame);
}

uint32_t profile_location_for(lapse_profile *profile, uint64_t word)
{
    uint32_t index = word_index_find(&profile->locations_by_word, word);
    if (index == NO_INDEX) {
        index = ARRAY_APPEND(&profile->memory, profile->locations, (profile_location){.address = word});
        word_index_put(&profile->memory, &profile->locations_by_word, word, index);
    }
    return index;
}

static void set_frames(lapse_profile *profile, uint32_t location, const lapse_source_frame *frames,
                       size_t count)
{
    static const lapse_source_frame UNKNOWN = {.function = "[unknown stackframe]", .file = ""};
    size_t length = count ? count : 1;
    uint32_t *indexes = arena_allocate(&profile->memory, length, sizeof *indexes);
    for (size_t i = 0; i < length; i++)
        indexes[i] = profile_frame_like(profile, count ? frames[i] : UNKNOWN);
    profile->locations.items[location].frames = indexes;
    profile->locations.items[location].frame_count = (uint32_t)length;
}

void profile_look_up(lapse_profile *profile, uint32_t location, bool native_lines)
{
    const lapse_source_frame *frames = NULL;
    size_t count = location_frames(profile->locations.items[location].address, native_lines, &frames);
    set_frames(profile, location, frames, count);
    const char *image = location_image(profile->locations.items[location].address);
    profile->locations.items[location].image = image ? profile_string(profile, image) : NULL;
    const char *problem = locations_problem();
    if (problem)
        profile->lookup_problem = profile_string(profile, problem);
}

void profile_append_sample(lapse_profile *profile, lapse_sample sample)
{
    if (sample.type)
        sample.type = profile_string(profile, sample.type);
    ARRAY_APPEND(&profile->memory, profile->samples, sample);
}

lapse_status lapse_profile_define(lapse_profile *profile, uint64_t word, const lapse_source_frame *frames,
                                  size_t count)
{
    if (!profile || (count && !frames))
        return LAPSE_ERROR_ARGUMENT;
    if (ARENA_FAILED(&profile->memory))
        return LAPSE_ERROR_MEMORY;
    set_frames(profile, profile_location_for(profile, word), frames, count);
    return LAPSE_OK;
}

uint32_t profile_location_of_scratch(lapse_profile *profile, uint64_t address)
{
    uint32_t count = (uint32_t)profile->scratch.count;
    ARRAY_APPEND(&profile->memory, profile->scratch, (uint32_t)address);
    ARRAY_APPEND(&profile->memory, profile->scratch, (uint32_t)(address >> 32));
    uint32_t chain = interner_add(&profile->memory, &profile->chains_seen, profile->scratch.items,
                                  profile->scratch.count * sizeof(uint32_t));
    uint32_t index = word_index_find(&profile->locations_by_chain, chain);
    if (index == NO_INDEX) {
        index =
            ARRAY_APPEND(&profile->memory, profile->locations,
                         (profile_location){address, interner_at(&profile->chains_seen, chain), count, NULL});
        word_index_put(&profile->memory, &profile->locations_by_chain, chain, index);
    }
    return index;
}

uint32_t profile_stack_of_scratch(lapse_profile *profile, bool cut)
{
    uint32_t length = (uint32_t)profile->scratch.count;
    ARRAY_APPEND(&profile->memory, profile->scratch, cut);
    /* The stacks copied from a store come first, and are not interned. */
    size_t copied = profile->stacks.count - profile->stacks_seen.all.count;
    ARRAY_RESERVE(&profile->memory, profile->stacks, 1);
    uint32_t seen = interner_add(&profile->memory, &profile->stacks_seen, profile->scratch.items,
                                 profile->scratch.count * sizeof(uint32_t));
    if (copied + seen == profile->stacks.count)
        ARRAY_APPEND(&profile->memory, profile->stacks,
                     (profile_stack){interner_at(&profile->stacks_seen, seen), length, cut});
    return (uint32_t)(copied + seen);
}

static uint32_t stack_for(lapse_profile *profile, const uint64_t *words, size_t count)
{
    const bool cut = count > 0 && (words[count - 1] == CUT_WORD || words[count - 1] == NO_STACK_WORD);
    profile->scratch.count = 0;
    for (size_t i = 0; i < count - cut; i++) {
        if (words[i] == 0)
            continue;
        uint32_t location = profile_location_for(profile, words[i]);
        if (profile->locations.items[location].frame_count == 0)
            profile_look_up(profile, location, true);
        ARRAY_APPEND(&profile->memory, profile->scratch, location);
    }
    return profile_stack_of_scratch(profile, cut);
}

lapse_status lapse_profile_add_sample_sized(lapse_profile *profile, const lapse_sample *sample,
                                            size_t sample_size, const uint64_t *words, size_t count)
{
    if (!profile || !sample || (count && !words))
        return LAPSE_ERROR_ARGUMENT;
    lapse_sample copy;
    sized_copy(&copy, sizeof copy, sample, sample_size);
    if (copy.state > STATE_WAITING || copy.activity >= LAPSE_ACTIVITY_COUNT ||
        copy.mode > LAPSE_MODE_ALLOCATIONS || !(copy.count >= 0) || count >= NO_INDEX)
        return LAPSE_ERROR_ARGUMENT;
    if (ARENA_FAILED(&profile->memory))
        return LAPSE_ERROR_MEMORY;
    copy.stack = stack_for(profile, words, count);
    profile_append_sample(profile, copy);
    return LAPSE_OK;
}

/* Any process uses a little time outside its sampled threads, and some more to start and end each region. */
bool profile_has_unsampled_time(const lapse_stats *stats, uint64_t weight)
{
    enum { LEAST_NS = 20000000, REGION_NS = 50000, LEAST_PART = 100 };
    return stats->unsampled_cpu_ns >= LEAST_NS && stats->unsampled_cpu_ns >= weight / LEAST_PART &&
           stats->unsampled_cpu_ns / REGION_NS >= stats->regions;
}

bool profile_sample_start(const lapse_profile *profile, const lapse_sample *sample, uint64_t *start_ns)
{
    uint64_t length = profile->store == LAPSE_STORE_TIME ? sample->weight : 0;
    *start_ns = sample->time_ns - length;
    return sample->time_ns > length;
}

sample_kind profile_kind_of(const lapse_sample *sample)
{
    return (sample_kind){{(uint64_t)sample->thread << 32 | sample->stack, sample->task, sample->holder,
                          sample->process, (uintptr_t)sample->type,
                          (uint64_t)(sample->mode << 16 | sample->state << 8 | sample->activity)}};
}

/* Each sum lands at or before the sample that starts it, so this works in place. */
void profile_limit_samples(lapse_profile *profile)
{
    enum { MOST_STAMPED_SAMPLES = 1 << 19 };
    lapse_sample *samples = profile->samples.items;
    size_t count = profile->sums.all.count;
    if (!count && profile->samples.count <= MOST_STAMPED_SAMPLES)
        return;
    for (size_t i = count; i < profile->samples.count; i++) {
        const sample_kind kind = profile_kind_of(&samples[i]);
        const uint32_t index = interner_add(&profile->memory, &profile->sums, &kind, sizeof kind);
        if (index == count) {
            samples[count] = samples[i];
            samples[count++].time_ns = 0;
        } else {
            samples[index].weight += samples[i].weight;
            samples[index].count += samples[i].count;
        }
    }
    profile->merged_samples = profile->merged_samples == profile->samples.count ? count : 0;
    profile->samples.count = count;
}

static int by_id(const void *id, const void *name)
{
    uint64_t wanted = *(const uint64_t *)id, found = ((const lapse_name *)name)->id;
    return (wanted > found) - (wanted < found);
}

void profile_set_names(lapse_profile *profile, profile_names *names, const lapse_name *given, size_t count)
{
    names->count = 0;
    ARRAY_RESERVE(&profile->memory, *names, count);
    for (size_t i = 0; i < count; i++)
        ARRAY_APPEND(&profile->memory, *names,
                     (lapse_name){given[i].id, profile_string(profile, given[i].name)});
    qsort(names->items, names->count, sizeof *names->items, by_id);
}

const char *profile_name_of(const profile_names *names, uint64_t id)
{
    const lapse_name *found =
        names->count ? bsearch(&id, names->items, names->count, sizeof *found, by_id) : NULL;
    return found ? found->name : NULL;
}
