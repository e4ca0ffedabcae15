/* The half of a deferred walk that runs in a signal handler. */
#include "runtime/unwind/deferred-walk.h"

/* Where a coroutine's stack ends is not known, so this much of it is copied. */
enum { UNKNOWN_STACK_BYTES = 64 * 1024 };

static size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

/* A stack that does not fit is cut. Its inner part still teaches rules that take the next walk further. */
static size_t copy_rest(stack_walk *walk, char *copy, size_t room)
{
    if (walk->off_stack)
        return walk_detach_unknown(walk, copy, smaller(room, UNKNOWN_STACK_BYTES));
    if (walk->stop_at && walk->stop_at < walk->readable.high)
        walk->readable.high = walk->stop_at;
    const size_t wanted = walk_remaining_bytes(walk), size = smaller(wanted, room);
    walk->readable.high -= wanted - size;
    walk_detach(walk, copy);
    return size;
}

size_t deferred_walk_begin(deferred_walk *self, char *room, size_t most_copied)
{
    stack_walk *walk = &self->walk;
    walk->entries = (lapse_entry *)room;
    walk->capacity = STACK_ENTRY_LIMIT;
    self->is_finished = rec_backtrace_ctx(walk, NULL);
    self->copied_bytes = 0;
    const size_t entry_bytes = smaller(walk->recorded, walk->capacity) * sizeof(lapse_entry);
    if (!self->is_finished) {
        witnesses_take(self->witnesses, walk_address(walk));
        self->copied_bytes = copy_rest(walk, room + entry_bytes, most_copied);
    }
    return entry_bytes + self->copied_bytes;
}
