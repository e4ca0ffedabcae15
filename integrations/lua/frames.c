#include "integrations/lua/frames.h"
#include "integrations/lua/coroutines.h"
#include "integrations/lua/stock.h"
#include "runtime/api/lapse_private.h"

#include <string.h>

/* lua_getstack takes a step for each level above the one that it finds. So a deep stack keeps its two ends,
 * and the deeper it is, the less of its outer end. */
enum { INNER_LEVELS = 200, MOST_OUTER_LEVELS = 300, FEWEST_OUTER_LEVELS = 16, OUTER_STEPS = 200000 };
enum { STEP_NS = 1, FRAME_NS = 100 };
/* Beside the levels of the stacks there may be discarded calls and their gap, a finalizer's boundary, and two
 * frames of the collector. */
enum { LEVELS_ROOM = LAPSE_MOST_HOST_FRAMES - CALLS_MOST_COPIED - 4 };

typedef struct {
    frame_list *frames;
    name_cache *names;
    lua_State *state;
    /* The frame before this one, if it was of a Lua function. */
    lapse_host_frame *lua_callee;
    lua_Debug callee_record;
    bool has_finalizer;
} reader;

static int smaller(int a, int b)
{
    return a < b ? a : b;
}

static bool find_level(const reader *self, int level, lua_Debug *record)
{
    self->frames->cost_ns += (uint64_t)level * STEP_NS;
    return lua_getstack(self->state, level, record);
}

/* `known` is a level that exists. */
static int find_depth(const reader *self, int known)
{
    lua_Debug record;
    int beyond = 2 * known + 1;
    for (; find_level(self, beyond, &record); beyond *= 2)
        known = beyond;
    while (beyond - known > 1) {
        const int middle = known + (beyond - known) / 2;
        *(find_level(self, middle, &record) ? &known : &beyond) = middle;
    }
    return beyond;
}

/* Lua starts its interpreter anew for these. It reads all the caller's code to tell, so answers are kept. */
static bool is_called_from_c(reader *self, const lapse_host_frame *caller)
{
    static const char *const kinds[] = {"metamethod", "for iterator", "hook"};
    const lapse_function callee = self->lua_callee->function;
    call_site *site = &self->frames->sites[(caller->function * 31 + caller->line * 7 + callee) % CALL_SITES];
    if (self->callee_record.istailcall)
        return false;
    if (site->caller == caller->function && site->line == caller->line && site->callee == callee)
        return site->is_from_c;
    *site = (call_site){caller->function, callee, caller->line, false};
    lua_getinfo(self->state, "n", &self->callee_record);
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++)
        site->is_from_c |= strcmp(self->callee_record.namewhat, kinds[i]) == 0;
    return site->is_from_c;
}

static void add(frame_list *frames, lapse_host_frame frame)
{
    frames->items[frames->count++] = frame;
}

static void add_collector(frame_list *frames)
{
    if (stock.collect)
        add(frames, (lapse_host_frame){names_of_collector(), LAPSE_ONLY_IF_CALLED, stock.collect});
}

/* Samples from before the finalizer began may still await frames. The boundary keeps its frames from them. */
static void add_finalizer_call(reader *self)
{
    add(self->frames, (lapse_host_frame){.native = stock.finalize});
    add_collector(self->frames);
    self->lua_callee = NULL;
    self->has_finalizer = true;
}

/* Calls from Lua to Lua share one native frame, which is therefore given to the outermost of them. */
static void add_frame(reader *self, lua_Debug *record)
{
    if (stock.has_known_layout && layout_of_call(record)->status & CALL_RUNS_FINALIZER &&
        !self->has_finalizer)
        add_finalizer_call(self);
    lapse_host_frame *frame = &self->frames->items[self->frames->count];
    lua_getinfo(self->state, "Slut", record);
    if (record->what[0] == 'C') {
        *frame = names_of_c_function(self->names, self->state, record);
        self->lua_callee = NULL;
    } else {
        *frame = (lapse_host_frame){names_of_lua_function(self->names, self->state, record),
                                    record->currentline > 0 ? (uint32_t)record->currentline : 0,
                                    stock.interpreter};
        if (self->lua_callee && !is_called_from_c(self, frame))
            self->lua_callee->native = 0;
        self->lua_callee = frame;
        self->callee_record = *record;
    }
    if (!self->frames->running && frame->function)
        self->frames->running = frame;
    self->frames->count += frame->function != 0;
    self->frames->cost_ns += FRAME_NS;
}

/* Returns whether the level `end` exists. */
static bool add_levels(reader *self, int level, int end)
{
    lua_Debug record;
    for (; find_level(self, level, &record); level++) {
        if (level == end)
            return true;
        add_frame(self, &record);
    }
    return false;
}

static void add_stack(reader *self, int first, int room)
{
    const int inner = smaller(INNER_LEVELS, room / 2), inner_end = first + inner;
    if (!add_levels(self, first, inner_end))
        return;
    const int depth = find_depth(self, inner_end);
    const int outer =
        smaller(smaller(MOST_OUTER_LEVELS, FEWEST_OUTER_LEVELS + OUTER_STEPS / depth), room - inner - 1);
    const bool has_gap = depth - outer > inner_end;
    if (has_gap)
        add(self->frames, (lapse_host_frame){.function = names_of_gap()});
    add_levels(self, has_gap ? depth - outer : inner_end, depth);
}

/* Adds the frames that Lua has discarded since the sample. Returns the first level that was there then. */
static int undo_event(reader *self, lua_Debug *event)
{
    lua_Debug records[CALLS_MOST_COPIED];
    const discarded_calls discarded = calls_find_discarded(&self->frames->copies, self->state, event);
    for (int i = discarded.first; i < discarded.end; i++)
        calls_get(&self->frames->copies, discarded, i, &records[i]);
    for (int i = discarded.first; i < discarded.end; i++)
        add_frame(self, &records[i]);
    if (discarded.has_gap)
        add(self->frames, (lapse_host_frame){.function = names_of_gap()});
    return event->event == LUA_HOOKCALL || (event->event == LUA_HOOKTAILCALL && discarded.end);
}

/* ---- The order of coroutines ---- */

/* A function that resumes a coroutine usually has it for its first argument, or for its first upvalue. */
static bool seems_to_resume(lua_State *resumer, const lua_State *coroutine)
{
    lua_Debug record;
    if (!lua_getstack(resumer, 0, &record) || !lua_checkstack(resumer, 2))
        return false;
    const int top = lua_gettop(resumer);
    lua_getinfo(resumer, "f", &record);
    if (!lua_getupvalue(resumer, -1, 1))
        lua_getlocal(resumer, &record, 1);
    const bool is_named = lua_tothread(resumer, -1) == coroutine;
    lua_settop(resumer, top);
    return is_named;
}

/* The lowest comes next. One that has yielded or failed since the sample was inside the hooked one. */
static int distance(lua_State *resumer, lua_State *coroutine, const lua_State *hooked)
{
    if (!coroutines_is_active(coroutine))
        return 3;
    if (coroutine == hooked)
        return 2;
    return !seems_to_resume(resumer, coroutine);
}

static void sort_from_outermost(lua_State **coroutines, size_t count, const lua_State *hooked)
{
    for (size_t i = 1; i + 1 < count; i++) {
        size_t best = i;
        int shortest = distance(coroutines[i - 1], coroutines[i], hooked);
        for (size_t j = i + 1; j < count && shortest; j++) {
            const int next = distance(coroutines[i - 1], coroutines[j], hooked);
            best = next < shortest ? j : best;
            shortest = smaller(next, shortest);
        }
        for (lua_State *chosen = coroutines[best]; best > i; best--) {
            coroutines[best] = coroutines[best - 1];
            coroutines[best - 1] = chosen;
        }
    }
}

/* One that cannot yield may be run by lua_call, with no resume on the native stack. */
void frames_read(frame_list *frames, name_cache *names, lua_State **coroutines, size_t count,
                 lua_State *hooked, lua_Debug *event)
{
    reader self = {.frames = frames, .names = names};
    frames->count = frames->cost_ns = 0;
    frames->running = NULL;
    add_collector(frames);
    sort_from_outermost(coroutines, count, hooked);
    int room = LEVELS_ROOM;
    for (size_t i = count; i-- > 0;) {
        self.state = coroutines[i];
        self.lua_callee = NULL;
        const int first = event && self.state == hooked ? undo_event(&self, event) : 0;
        const size_t start = frames->count;
        add_stack(&self, first, room / (int)(i + 1) - 1);
        if (lua_isyieldable(self.state))
            add(frames, (lapse_host_frame){.native = stock.resume});
        room -= (int)(frames->count - start);
    }
    frames->copies.coroutine = NULL;
}
