/* Samples one Lua state. A sample's signal sets a hook on the active coroutines. The hook runs at the next
 * call, return or jump, removes itself, and gives the library Lua's frames. */
#ifndef LAPSE_LUA_SAMPLING_H
#define LAPSE_LUA_SAMPLING_H

#include "integrations/lua/names.h"

/* A state has one. */
typedef struct lua_profiler lua_profiler;

/* Null if memory ran out. It is freed while its state is being closed. */
lua_profiler *sampling_new(lua_State *state);
void sampling_free(lua_profiler *self);

/* Begins to follow the state's coroutines, unless it already does. May raise a memory error.
 * False if too many states are followed. */
bool sampling_prepare(lua_profiler *self, lua_State *state);

/* An OS thread samples one state at a time. */
lapse_status sampling_start(lua_profiler *self, lapse_mode mode, uint64_t interval_ns);
lapse_status sampling_stop(lua_profiler *self);

name_cache *sampling_names(lua_profiler *self);

/* For the handler of a signal that will end the process. The first has the next safe point call ending_reach.
 * The second says whether the handler has interrupted the profiler. The third gives frames to the samples
 * that await them, in a C function that will not be returned to. */
void sampling_request_safe_point(lua_profiler *self);
bool sampling_is_busy(const lua_profiler *self);
void sampling_supply_now(lua_profiler *self);

/* For any hook to call. Returns false, having done nothing, if no frames are due. */
bool sampling_reach(lua_State *state, lua_Debug *record);
/* For the program's own hook to ask. False if Lua calls it only because a sample has switched hooks on. */
bool sampling_admits_hook(lua_State *state);
/* lua_sethook, kept apart from the one that a sample makes. */
void sampling_set_hook(lua_State *coroutine, lua_Hook hook, int mask, int count);

#endif
