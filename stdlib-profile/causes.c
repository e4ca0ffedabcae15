#include "stdlib-profile/causes.h"

#include "runtime/readers/marks.h"

#include <string.h>

static bool ends_in_adapter(const lapse_profile *profile, const profile_stack *stack)
{
    if (stack->length == 0)
        return false;
    const lapse_source_frame *leaf =
        &profile->frames.items[profile->locations.items[stack->locations[0]].frames[0]];
    return leaf->from_c && strcmp(leaf->function, LAPSE_ADAPTER_PREFIX) == 0;
}

/* This spares generated code the two stores with which it would tag itself. */
void causes_tag_adapters(lapse_profile *profile)
{
    for (size_t i = 0; i < profile->samples.count; i++) {
        lapse_sample *sample = &profile->samples.items[i];
        if (sample->activity == LAPSE_ACTIVITY_OWN_CODE &&
            ends_in_adapter(profile, &profile->stacks.items[sample->stack]))
            sample->activity = LAPSE_ACTIVITY_DISPATCH;
    }
}

/* The recorder sees only a futex. The innermost frames that name a kind of lock say which it is. */
static lapse_state cause_in(const lapse_profile *profile, const profile_stack *stack, lapse_state guess)
{
    enum { INNER_LOCATIONS = 5 };
    static const struct {
        const char *word;
        lapse_state state;
    } KINDS[] = {{"mutex", LAPSE_STATE_LOCK},  {"cond_", LAPSE_STATE_CONDITION},
                 {"Mutex", LAPSE_STATE_LOCK},  {"condvar", LAPSE_STATE_CONDITION},
                 {"rwlock", LAPSE_STATE_LOCK}, {"Condvar", LAPSE_STATE_CONDITION},
                 {"RwLock", LAPSE_STATE_LOCK}, {"sem_wait", LAPSE_STATE_CONDITION}};
    for (uint32_t i = 0; i < stack->length && i < INNER_LOCATIONS; i++) {
        const profile_location *location = &profile->locations.items[stack->locations[i]];
        const char *function = profile->frames.items[location->frames[location->frame_count - 1]].function;
        for (size_t j = 0; j < sizeof KINDS / sizeof *KINDS; j++)
            if (strstr(function, KINDS[j].word))
                return KINDS[j].state;
    }
    return guess;
}

static void tell_futexes_apart(lapse_profile *profile)
{
    for (size_t i = 0; i < profile->samples.count; i++) {
        lapse_sample *sample = &profile->samples.items[i];
        if ((sample->state == LAPSE_STATE_LOCK || sample->state == LAPSE_STATE_CONDITION) && !sample->holder)
            sample->state = cause_in(profile, &profile->stacks.items[sample->stack], sample->state);
    }
}

static void read_marks(lapse_profile *profile)
{
    frame_mark *frames = arena_resize(&profile->memory, NULL, profile->frames.count + 1, sizeof *frames);
    stack_mark *stacks = arena_zeroed(&profile->memory, profile->stacks.count, sizeof *stacks);
    for (size_t i = 0; i < profile->frames.count; i++) {
        const lapse_source_frame *frame = &profile->frames.items[i];
        frames[i] = marks_of_frame(frame->function, frame->file, frame->from_c, frame->library);
    }
    for (size_t i = 0; i < profile->stacks.count; i++) {
        const profile_stack *stack = &profile->stacks.items[i];
        for (uint32_t j = 0; j < stack->length; j++) {
            const profile_location *location = &profile->locations.items[stack->locations[j]];
            for (uint32_t k = 0; k < location->frame_count; k++)
                marks_add(&stacks[i], frames[location->frames[k]]);
        }
    }
    for (size_t i = 0; i < profile->samples.count; i++)
        marks_apply(stacks[profile->samples.items[i].stack], &profile->samples.items[i]);
    arena_release(stacks);
    arena_release(frames);
}

void causes_read_recorded(lapse_profile *profile)
{
    tell_futexes_apart(profile);
    read_marks(profile);
}
