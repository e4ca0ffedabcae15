/* What a report shows of a stack. The profile itself, and so a saved one, keeps all of it. */
#include "stdlib-profile/report/report.h"

bool stacks_has_hosted(const report *self, uint32_t stack)
{
    const lapse_profile *profile = self->profile;
    const profile_stack *found = &profile->stacks.items[stack];
    for (uint32_t i = 0; i < found->length; i++) {
        const profile_location *location = &profile->locations.items[found->locations[i]];
        for (uint32_t j = 0; j < location->frame_count; j++)
            if (self->facts[location->frames[j]].is_hosted)
                return true;
    }
    return false;
}

bool stacks_shows_c(const report *self, uint32_t stack)
{
    return self->options->C || !stacks_has_hosted(self, stack);
}

static const lapse_source_frame *outermost_at(const lapse_profile *profile, uint32_t location)
{
    const profile_location *found = &profile->locations.items[location];
    return &profile->frames.items[found->frames[found->frame_count - 1]];
}

static bool has_users_frame(const report *self, uint32_t location)
{
    const profile_location *found = &self->profile->locations.items[location];
    for (uint32_t i = 0; i < found->frame_count; i++) {
        const frame_facts *facts = &self->facts[found->frames[i]];
        if (facts->is_chosen || (facts->is_hosted && !self->profile->frames.items[found->frames[i]].library))
            return true;
    }
    return false;
}

/* The hosted library's frames outside all of the user's only start a script or a task. */
static index_span without_launcher(const report *self, index_span stack)
{
    const lapse_profile *profile = self->profile;
    for (size_t count = stack.count; count > 0; count--) {
        if (has_users_frame(self, stack.items[count - 1]))
            return (index_span){stack.items, count};
        const lapse_source_frame *frame = outermost_at(profile, stack.items[count - 1]);
        if (!frame->from_c && !frame->library)
            break;
    }
    return stack;
}

/* The number of the runtime's own C frames, from `start` outwards, for which the interpreted frame before
 * them stands: the one that holds it, and any others of that source file that lead straight to a hosted
 * caller. */
static size_t interpreter_frames(const lapse_profile *profile, index_span stack, size_t start)
{
    const lapse_source_frame *holder = outermost_at(profile, stack.items[start]);
    if (!holder->from_c || !holder->library)
        return 0;
    for (size_t i = start + 1; i < stack.count && holder->line; i++) {
        const lapse_source_frame *frame = outermost_at(profile, stack.items[i]);
        if (!frame->from_c)
            return i - start;
        if (frame->file != holder->file)
            break;
    }
    return 1;
}

static index_span without_interpreter(report *self, index_span stack)
{
    self->shown.count = 0;
    ARRAY_RESERVE(&self->memory, self->shown, stack.count);
    for (size_t i = 0; i < stack.count; i++) {
        self->shown.items[self->shown.count++] = stack.items[i];
        if (i + 1 < stack.count && outermost_at(self->profile, stack.items[i])->interpreted)
            i += interpreter_frames(self->profile, stack, i + 1);
    }
    return (index_span){self->shown.items, self->shown.count};
}

const char *stacks_interpreter_file(const lapse_profile *profile, uint32_t stack)
{
    const profile_stack *found = &profile->stacks.items[stack];
    for (uint32_t i = 1; i < found->length; i++) {
        const lapse_source_frame *holder = outermost_at(profile, found->locations[i]);
        if (holder->from_c && outermost_at(profile, found->locations[i - 1])->interpreted)
            return holder->file;
    }
    return "";
}

index_span stacks_locations(report *self, uint32_t stack, bool with_c)
{
    const profile_stack *found = &self->profile->stacks.items[stack];
    const index_span whole = {found->locations, found->length};
    if (self->options->combine == LAPSE_COMBINE_NONE)
        return whole;
    return with_c ? without_interpreter(self, whole) : without_launcher(self, whole);
}

index_span stacks_frames(report *self, uint32_t stack, bool with_c)
{
    index_span locations = stacks_locations(self, stack, with_c);
    self->path.count = 0;
    for (size_t i = 0; i < locations.count; i++) {
        const profile_location *location = &self->profile->locations.items[locations.items[i]];
        ARRAY_RESERVE(&self->memory, self->path, location->frame_count);
        for (uint32_t j = 0; j < location->frame_count; j++)
            self->path.items[self->path.count++] = location->frames[j];
    }
    return (index_span){self->path.items, self->path.count};
}
