/* Samples one Lua state. A sample's signal sets a hook on the running coroutine. The hook runs at the next
 * call, return or jump, removes itself, and gives the library Lua's frames. */
#ifndef LAPSE_LUA_SAMPLING_H
#define LAPSE_LUA_SAMPLING_H

#include "runtime/sampler/lapse.h"

#include <lua.h>
#include <stdatomic.h>

/* A coroutine that is running, or is waiting for one that it resumed. */
typedef struct activation {
    lua_State *state;
    struct activation *resumer;
} activation;

/* A state has one, which lives as long as it does. */
typedef struct {
    activation main;
    activation *volatile running;
    volatile bool frames_are_due;
    uintptr_t interpreter; /* an address in the native function that runs Lua's bytecode, or zero */
    void *names;           /* for names.h */
} lua_profiler;

/* May raise an error. */
void sampling_prepare(lua_profiler *self, lua_State *state);

/* An OS thread samples one state at a time. */
lapse_status sampling_start(lua_profiler *self);
lapse_status sampling_stop(lua_profiler *self);

/* Supplies the frames that are due from a coroutine that has just stopped running, whose hook would come
 * late. */
void sampling_supply_for(lua_profiler *self, const activation *stopped);

static inline void sampling_switch(lua_profiler *self, activation *next, const activation *stopped)
{
    atomic_signal_fence(memory_order_seq_cst);
    self->running = next;
    if (self->frames_are_due)
        sampling_supply_for(self, stopped);
}

#endif
