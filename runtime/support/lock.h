/* The sampler's locks. A thread that holds several took them in this order. They all survive fork.
 * No holder calls its host or the dynamic loader, and the sampling handler takes none. */
#ifndef LAPSE_SUPPORT_LOCK_H
#define LAPSE_SUPPORT_LOCK_H

#include <stdbool.h>

typedef enum {
    LOCK_SAMPLER, /* the settings, the sampled threads and the store of time samples */
    /* The store of allocations. It has its own lock because the sampler holds LOCK_SAMPLER at each tick, so a
     * thread that needed that one would often be sampled while it waited for it. */
    LOCK_ALLOCATIONS,
    LOCK_CODE,  /* the code registry, unwind data, and writes to the rule cache */
    LOCK_NAMES, /* functions, interned text, and the names of threads and tasks */
    LOCK_COUNT
} lock_id;

void lock_take(lock_id lock);
/* For the handler of a fatal signal, whose thread may hold the lock or block its holder. */
bool lock_take_or_give_up(lock_id lock);
void lock_drop(lock_id lock);

/* `reset` runs in the child of a fork, with no lock held and no other thread. */
void lock_on_fork(void (*reset)(void));

#endif
