#include "stdlib-profile/files/call_nodes.h"

#include <inttypes.h>

uint32_t call_nodes_add(call_nodes *self, uint32_t parent, uint32_t frame)
{
    reading_check_room(self->file, self->all.count, "distinct calls");
    return (uint32_t)ARRAY_APPEND(self->file->memory, self->all, (call_node){parent, frame, NO_INDEX});
}

uint32_t call_nodes_child(call_nodes *self, uint32_t parent, uint32_t frame)
{
    const uint64_t key = (uint64_t)parent << 32 | frame;
    uint32_t node = word_index_find(&self->by_parent_and_frame, key);
    if (node == NO_INDEX) {
        node = call_nodes_add(self, parent, frame);
        word_index_put(self->file->memory, &self->by_parent_and_frame, key, node);
    }
    return node;
}

static uint32_t make_stack(call_nodes *self, uint32_t node)
{
    reading *file = self->file;
    lapse_profile *profile = file->profile;
    profile->scratch.count = 0;
    for (size_t depth = 0; node != NO_INDEX; node = self->all.items[node].parent, depth++) {
        const uint32_t frame = self->all.items[node].frame;
        if (depth == self->all.count)
            reading_refuse(file, "is corrupt: a node is among its own callers");
        if (frame >= self->locations.count)
            reading_refuse(file, "is corrupt: it refers to frame %" PRIu32 ", which it lacks", frame);
        /* Different nodes may have one stack, which reading_stack counts only once. */
        if (++self->steps > MOST_FRAMES)
            reading_refuse(file, "has more than the limit of %d frames in its stacks", MOST_FRAMES);
        if (self->locations.items[frame] != NO_INDEX)
            ARRAY_APPEND(file->memory, profile->scratch, self->locations.items[frame]);
    }
    return reading_stack(file, profile->scratch.count == 0);
}

uint32_t call_nodes_stack(call_nodes *self, uint32_t node)
{
    if (node == NO_INDEX)
        return make_stack(self, node);
    if (self->all.items[node].stack == NO_INDEX)
        self->all.items[node].stack = make_stack(self, node);
    return self->all.items[node].stack;
}
