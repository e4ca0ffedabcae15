/* Reads Lua's stacks at a safe point. Nothing here raises an error or runs the collector. */
#ifndef LAPSE_LUA_FRAMES_H
#define LAPSE_LUA_FRAMES_H

#include "integrations/lua/calls.h"
#include "integrations/lua/names.h"

enum { CALL_SITES = 1024 };

typedef struct {
    lapse_function caller, callee;
    uint32_t line;
    bool is_from_c;
} call_site;

/* Starts zeroed. */
typedef struct {
    lapse_host_frame items[LAPSE_MOST_HOST_FRAMES]; /* innermost first */
    size_t count;
    lapse_host_frame *running; /* the innermost that is a function of the program's, or null */
    call_copies copies;        /* from the latest sample. Reading the frames uses them up */
    uint64_t cost_ns;          /* an estimate of what reading them took */
    call_site sites[CALL_SITES];
} frame_list;

/* Reads the main coroutine, which comes first, and those that were active at a sample, which it reorders.
 * `hooked` is at an event. If that is a call, the new function has not yet used any time. With a null `event`
 * the stacks are read as they are. */
void frames_read(frame_list *frames, name_cache *names, lua_State **coroutines, size_t count,
                 lua_State *hooked, lua_Debug *event);

#endif
