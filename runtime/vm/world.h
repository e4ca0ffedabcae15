/* World ages, as in Julia. Each change of a definition starts a new world. A thread stays in the world
 * that its top-level statement began in, so running code is never changed under it, and what the JIT has
 * assumed holds until that code returns.
 *
 * Except for the pins, everything here needs the runtime lock. */
#ifndef LAPSE_VM_WORLD_H
#define LAPSE_VM_WORLD_H

#include "runtime/vm/type.h"

typedef struct Instance Instance;

#define WORLD_OPEN UINT64_MAX

/* Instances that depend on something, held weakly. Null is an empty set. */
struct Dependents {
    LIST(Weak *) instances;
    uint32_t compact_at;
};

/* A world that a thread will go back to when an `include` returns. */
typedef struct WorldPin {
    uint64_t world;
    struct WorldPin *outer;
} WorldPin;

uint64_t world_latest(void);
void world_enter_latest(void);
void world_pin(void);
void world_unpin(void);

/* Whether a thread is in, or will go back to, a world from `first` to `last`. */
bool world_in_use(uint64_t first, uint64_t last);

/* Starts a new world and gives its number. The calling thread stays where it is. */
uint64_t world_advance(void);
/* Ends an instance, and all that depend on it, before the latest world. */
void world_retire(Instance *instance);
/* If anything depends on what has just changed, starts a new world without it. */
void world_changed(Dependents **dependents);
/* Narrows an instance to what is known in the calling thread's world. */
void world_confine(Instance *instance);

void dependents_add(Dependents **dependents, Instance *instance);
/* Drops those that are retired or collected. */
void dependents_compact(Dependents *set);

#endif
