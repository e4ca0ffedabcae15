#include "integrations/lua/sampling.h"
#include "integrations/lua/names.h"

#include <errno.h>
#include <lauxlib.h>

/* lua_getstack counts from the top for each level, so the cost of a walk grows with the square of this. */
enum { DEEPEST_LEVEL = 200 };
/* Lua allows 200 nested C calls, of a few native frames each. */
enum { PROBE_ENTRIES = 4096 };

typedef struct {
    lapse_host_frame items[LAPSE_MOST_HOST_FRAMES];
    size_t count;
} frame_list;

static _Thread_local lua_profiler *sampled;

/* ---- Reading Lua's stacks ---- */

/* Calls from Lua to Lua share one native frame, which is therefore given to the outermost of them. */
static void add_frames(lua_profiler *self, frame_list *frames, lua_State *state, int level)
{
    lapse_host_frame *lua_callee = NULL;
    lua_Debug record;
    for (; frames->count < LAPSE_MOST_HOST_FRAMES && lua_getstack(state, level, &record); level++) {
        lapse_host_frame *frame = &frames->items[frames->count];
        if (level == DEEPEST_LEVEL || frames->count == LAPSE_MOST_HOST_FRAMES - 1) {
            *frame = (lapse_host_frame){.function = names_of_gap()};
            frames->count++;
            return;
        }
        lua_getinfo(state, "Sl", &record);
        if (record.what[0] == 'C') {
            *frame = names_of_c_function(&self->names, state, &record);
            lua_callee = NULL;
        } else {
            *frame = (lapse_host_frame){names_of_lua_function(&self->names, &record),
                                        record.currentline > 0 ? (uint32_t)record.currentline : 0,
                                        self->interpreter};
            if (lua_callee)
                lua_callee->native = 0;
            lua_callee = frame;
        }
        frames->count += frame->function != 0;
    }
}

static void supply(lua_profiler *self, lua_State *state, int first_level, const activation *resumers)
{
    static _Thread_local frame_list frames;
    int saved_errno = errno;
    self->frames_are_due = false;
    frames.count = 0;
    add_frames(self, &frames, state, first_level);
    for (; resumers; resumers = resumers->resumer)
        if (resumers->state != state)
            add_frames(self, &frames, resumers->state, 0);
    lapse_frames_supply(frames.items, frames.count);
    errno = saved_errno;
}

/* A function that is being called has not yet used any time, and one that is returning has. */
static void on_safe_point(lua_State *state, lua_Debug *record)
{
    lua_sethook(state, NULL, 0, 0);
    if (sampled && sampled->frames_are_due)
        supply(sampled, state, record->event == LUA_HOOKCALL, sampled->running);
}

/* lua_sethook is the one function that Lua allows in a signal handler. A hook of the program's stays. */
static void request_safe_point(void *profiler)
{
    lua_profiler *self = profiler;
    lua_State *state = self->running->state;
    lua_Hook hook = lua_gethook(state);
    if (hook && hook != on_safe_point) {
        lapse_frames_supply(NULL, 0);
        return;
    }
    self->frames_are_due = true;
    lua_sethook(state, on_safe_point, LUA_MASKCALL | LUA_MASKRET | LUA_MASKCOUNT, 1);
}

void sampling_supply_for(lua_profiler *self, const activation *stopped)
{
    if (lua_gethook(stopped->state) == on_safe_point)
        lua_sethook(stopped->state, NULL, 0, 0);
    supply(self, stopped->state, 0, stopped->resumer);
}

/* ---- Finding the interpreter, which has no symbol ---- */

static int probe(lua_State *state)
{
    lapse_entry *entries = lua_newuserdatauv(state, PROBE_ENTRIES * sizeof *entries, 0);
    size_t count = lapse_backtrace(NULL, NULL, LAPSE_BACKTRACE_NO_MARKERS, entries, PROBE_ENTRIES, NULL);
    lua_pushinteger(state, (lua_Integer)count);
    return 2;
}

/* A call and a tail call leave the interpreter from two places, above which the native stacks are the same.
 */
static uintptr_t find_interpreter(lua_State *state)
{
    if (luaL_loadstring(state, "local probe = ... return probe()") != LUA_OK ||
        luaL_loadstring(state, "local probe = ... local stack, size = probe() return stack, size") != LUA_OK)
        lua_error(state);
    const int chunks = lua_gettop(state) - 1;
    /* The count is volatile so that both calls are made from one place. */
    for (volatile int i = 0; i < 2; i++) {
        lua_pushvalue(state, chunks + i);
        lua_pushcfunction(state, probe);
        lua_call(state, 1, 2);
    }
    const lapse_entry *first = lua_touserdata(state, -4), *second = lua_touserdata(state, -2);
    lua_Integer i = lua_tointeger(state, -3) - 1, j = lua_tointeger(state, -1) - 1;
    while (i >= 0 && j >= 0 && first[i].value == second[j].value)
        i--, j--;
    uintptr_t address = i >= 0 && j >= 0 ? first[i].value - 1 : 0;
    lua_settop(state, chunks - 1);
    return address;
}

void sampling_prepare(lua_profiler *self, lua_State *state)
{
    lua_rawgeti(state, LUA_REGISTRYINDEX, LUA_RIDX_MAINTHREAD);
    *self = (lua_profiler){.main.state = lua_tothread(state, -1), .running = &self->main};
    lua_pop(state, 1);
    self->interpreter = find_interpreter(state);
}

/* ---- Starting and stopping ---- */

lapse_status sampling_start(lua_profiler *self)
{
    lapse_status status = lapse_thread_adopt(NULL, request_safe_point, self);
    if (status != LAPSE_OK)
        return status;
    sampled = self;
    status = lapse_start(LAPSE_MODE_CPU);
    if (status != LAPSE_OK) {
        lapse_thread_release();
        sampled = NULL;
    }
    return status;
}

lapse_status sampling_stop(lua_profiler *self)
{
    if (sampled != self)
        return LAPSE_ERROR_STATE;
    lapse_thread_release();
    self->frames_are_due = false;
    sampled = NULL;
    return lapse_stop();
}
