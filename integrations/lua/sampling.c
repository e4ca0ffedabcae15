#include "integrations/lua/sampling.h"
#include "integrations/lua/coroutines.h"
#include "integrations/lua/ending.h"
#include "integrations/lua/frames.h"
#include "integrations/lua/hook_switch.h"
#include "integrations/lua/hooks.h"
#include "integrations/lua/iteration.h"
#include "integrations/lua/reachable.h"
#include "integrations/lua/stock.h"
#include "runtime/api/lapse_private.h"

#include <errno.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

/* A stack that is slow to read is read less often, so that this takes one part in so many of the time. */
enum { READING_PARTS = 40, CHEAP_READING_NS = 10000 };

/* A request comes from a handler on the state's own thread, or from the sampler's thread. Whoever sets
 * `is_held` may use the hooks and the fields below it. A request that finds it set only counts itself, and
 * the holder arms the hooks for it. Since every hook waits for it, the frames that lua_sethook goes through
 * on the sampler's thread cannot be left and freed meanwhile. */
struct lua_profiler {
    lua_State *_Atomic main; /* null once it is closed */
    coroutine_set *coroutines;
    name_cache names;
    _Atomic pid_t sampling_process; /* zero while stopped */

    atomic_uint unanswered;
    atomic_bool was_passed_over, is_held;
    /* The coroutine that has a hook of the program's and whose hooks a sample has switched on, or null. */
    lua_State *_Atomic switched_on;

    lua_State *active[COROUTINES_MOST_NESTED];
    size_t active_count;
    uintptr_t pc;
    frame_list frames;
    lua_State *iterating; /* the coroutine whose iteration the frames wait for, or null */
    const void *lapping_call;
    iteration iteration;
    unsigned seed;
};

static _Thread_local lua_profiler *sampled;

/* ---- Requests ---- */

static bool is_listed(const lua_profiler *self, const lua_State *coroutine)
{
    for (size_t i = 0; i < self->active_count; i++)
        if (self->active[i] == coroutine)
            return true;
    return false;
}

/* Neither a finalizer nor a hook can yield, so a coroutine that is no longer active has left them. */
static void switch_hooks_on(lua_profiler *self, lua_State *coroutine)
{
    if (!hooks_is_armed(coroutine)) {
        if (self->switched_on != coroutine && is_listed(self, self->switched_on))
            return;
        self->switched_on = coroutine;
    }
    hook_switch_turn_on(coroutine);
}

static bool arm(lua_profiler *self, const lapse_origin *origin)
{
    bool is_armed = true;
    if (origin->is_waiting)
        coroutines_lock(self->coroutines);
    self->pc = origin->pc;
    self->active_count = coroutines_list_active(self->coroutines, self->main, origin, self->active);
    for (size_t i = self->active_count; is_armed && i-- > 0;) {
        is_armed = hooks_arm(self->active[i]);
        if (is_armed && hook_switch_is_off(self->active[i]))
            switch_hooks_on(self, self->active[i]);
    }
    if (is_armed && !origin->is_waiting)
        calls_copy(&self->frames.copies, self->active, self->active_count);
    if (origin->is_waiting)
        coroutines_unlock(self->coroutines);
    return is_armed;
}

static void request_safe_point(void *profiler)
{
    lua_profiler *self = profiler;
    const lapse_origin origin = lapse_request_origin();
    self->unanswered++;
    if (atomic_exchange(&self->is_held, true)) {
        self->was_passed_over = true;
        return;
    }
    self->was_passed_over = false;
    self->frames.copies.coroutine = NULL;
    if (!self->main || !arm(self, &origin)) {
        self->unanswered = 0;
        self->iterating = NULL;
        if (!origin.is_waiting)
            lapse_frames_supply(NULL, 0);
    }
    self->is_held = false;
}

static void hold(lua_profiler *self)
{
    while (atomic_exchange(&self->is_held, true))
        sched_yield();
}

static void let_go(lua_profiler *self, lua_State *running)
{
    self->is_held = false;
    while (self->was_passed_over) {
        hold(self);
        self->was_passed_over = false;
        hooks_arm(running);
        self->is_held = false;
    }
}

bool sampling_admits_hook(lua_State *state)
{
    lua_profiler *self = sampled;
    if (!self || self->switched_on != state)
        return true;
    hold(self);
    const bool should_be_off = hook_switch_should_be_off(state);
    if (!should_be_off) {
        self->switched_on = NULL;
        hook_switch_turn_off(state);
    }
    let_go(self, state);
    return !should_be_off;
}

void sampling_set_hook(lua_State *coroutine, lua_Hook hook, int mask, int count)
{
    lua_profiler *self = sampled;
    if (self)
        hold(self);
    lua_sethook(coroutine, hook, mask, count);
    if (hook && hook_switch_should_be_off(coroutine))
        hook_switch_turn_off(coroutine);
    if (self) {
        self->was_passed_over = self->unanswered != 0;
        let_go(self, coroutine);
    }
}

/* ---- Safe points ---- */

/* A coroutine that yielded may have been collected since, and the hooked one may have been resumed since. */
static void review_active(lua_profiler *self, lua_State *hooked)
{
    size_t count = 0;
    self->active[count++] = self->main;
    for (size_t i = 1; i < self->active_count; i++)
        if (self->active[i] != hooked && coroutines_has(self->coroutines, self->active[i]))
            self->active[count++] = self->active[i];
    if (hooked != self->main && count < COROUTINES_MOST_NESTED)
        self->active[count++] = hooked;
    self->active_count = count;
}

static uint32_t line_at(lua_State *state, lua_Debug *record)
{
    lua_getinfo(state, "l", record);
    return record->currentline > 0 ? (uint32_t)record->currentline : 0;
}

/* Each of these three returns whether the frames are ready. */
static bool read_frames(lua_profiler *self, lua_State *state, lua_Debug *record, unsigned samples)
{
    frames_read(&self->frames, &self->names, self->active, self->active_count, state, record);
    if (record->event != LUA_HOOKCOUNT || samples > 1 || !hooks_is_armed(state) || !self->frames.running ||
        self->active[self->active_count - 1] != state)
        return true;
    self->iterating = state;
    self->lapping_call = record->i_ci;
    self->iteration.count = self->iteration.first_end = self->iteration.second_start =
        self->iteration.second_end = 0;
    return !iteration_step(&self->iteration, line_at(state, record));
}

/* A new sample ends the iteration. It was taken in the latest instruction, which stands for both. */
static bool follow_iteration(lua_profiler *self, lua_State *state, lua_Debug *record, unsigned samples)
{
    iteration *so_far = &self->iteration;
    if (!samples && state == self->iterating && record->event == LUA_HOOKCOUNT &&
        iteration_step(so_far, line_at(state, record)))
        return false;
    const bool in_interpreter = so_far->second_end && stock_function_at(self->pc) == stock.interpreter;
    self->frames.running->line = samples
                                     ? so_far->lines[so_far->count - 1]
                                     : iteration_line(so_far, in_interpreter, (uint32_t)rand_r(&self->seed));
    return true;
}

/* An iteration may run into a finalizer, and a sample there needs other frames than the iteration's. */
static bool answer(lua_profiler *self, lua_State *state, lua_Debug *record, unsigned samples)
{
    review_active(self, state);
    if (!self->iterating)
        return read_frames(self, state, record, samples);
    if (samples && record->i_ci != self->lapping_call)
        return read_frames(self, state, record, samples + 1);
    return follow_iteration(self, state, record, samples);
}

static void supply(lua_profiler *self)
{
    self->iterating = NULL;
    for (size_t i = 0; i < self->active_count; i++)
        hooks_disarm(self->active[i]);
    self->unanswered = 0;
    self->was_passed_over = false;
    self->frames.copies.coroutine = NULL;
    lapse_frames_supply(self->frames.items, self->frames.count);
    if (self->frames.cost_ns > CHEAP_READING_NS)
        lapse_thread_rest(READING_PARTS * self->frames.cost_ns);
}

bool sampling_reach(lua_State *state, lua_Debug *record)
{
    lua_profiler *self = sampled;
    if (!self || !(self->unanswered || self->iterating)) {
        ending_reach();
        return false;
    }
    const int saved_errno = errno;
    hold(self);
    const unsigned samples = self->unanswered ? atomic_exchange(&self->unanswered, 0) : 0;
    if (self->main && answer(self, state, record, samples))
        supply(self);
    let_go(self, state);
    ending_reach();
    errno = saved_errno;
    return true;
}

/* ---- The end of the process ---- */

void sampling_request_safe_point(lua_profiler *self)
{
    if (atomic_exchange(&self->is_held, true))
        return;
    if (self->main) {
        lua_State *active[COROUTINES_MOST_NESTED];
        for (size_t i = coroutines_list_active(self->coroutines, self->main, &(lapse_origin){0}, active);
             i-- > 0;)
            hooks_arm(active[i]);
    }
    self->is_held = false;
}

bool sampling_is_busy(const lua_profiler *self)
{
    return self->is_held;
}

void sampling_supply_now(lua_profiler *self)
{
    if (self != sampled || !(self->unanswered || self->iterating))
        return;
    hold(self);
    review_active(self, self->main);
    frames_read(&self->frames, &self->names, self->active, self->active_count, NULL, NULL);
    supply(self);
    self->is_held = false;
}

/* ---- Starting and stopping ---- */

lua_profiler *sampling_new(lua_State *state)
{
    lua_profiler *self = calloc(1, sizeof *self);
    if (!self)
        return NULL;
    lua_rawgeti(state, LUA_REGISTRYINDEX, LUA_RIDX_MAINTHREAD);
    self->main = lua_tothread(state, -1);
    lua_pop(state, 1);
    names_prepare(&self->names);
    return self;
}

/* If another OS thread started it, that one's requests go on coming, and its next start frees it. */
void sampling_free(lua_profiler *self)
{
    sampling_stop(self);
    hold(self);
    if (self->coroutines)
        coroutines_unfollow(self->coroutines, self->main);
    names_free(&self->names);
    self->main = self->iterating = NULL;
    if (self->sampling_process)
        self->is_held = false;
    else
        free(self);
}

bool sampling_prepare(lua_profiler *self, lua_State *state)
{
    if (self->coroutines)
        return true;
    reachable_push_coroutines(state);
    self->coroutines = coroutines_follow(state);
    for (lua_Integer i = 1; lua_rawgeti(state, -1, i) == LUA_TTHREAD; i++) {
        if (self->coroutines && lua_tothread(state, -1) != self->main)
            coroutines_add(self->coroutines, lua_tothread(state, -1));
        hooks_take_over(state);
        lua_pop(state, 1);
    }
    lua_pop(state, 2);
    return self->coroutines;
}

name_cache *sampling_names(lua_profiler *self)
{
    return &self->names;
}

static lapse_status start_region(lapse_mode mode, uint64_t interval_ns)
{
    lapse_settings settings;
    lapse_settings_get(&settings);
    const bool is_changed = settings.interval_ns != interval_ns;
    settings.interval_ns = interval_ns;
    lapse_thread_request_in_waits();
    const lapse_status status = is_changed ? lapse_settings_set(&settings) : LAPSE_OK;
    return status == LAPSE_OK ? lapse_start(mode) : status;
}

/* A fork may have ended its sampling, or another thread may have closed it. */
static void stop_if_abandoned(lua_profiler *earlier)
{
    if (!earlier->main) {
        hold(earlier);
        sampling_stop(earlier);
        free(earlier);
    } else if (earlier->sampling_process != getpid()) {
        sampling_stop(earlier);
    }
}

lapse_status sampling_start(lua_profiler *self, lapse_mode mode, uint64_t interval_ns)
{
    if (sampled)
        stop_if_abandoned(sampled);
    lapse_status status =
        self->sampling_process ? LAPSE_ERROR_STATE : lapse_thread_adopt(NULL, request_safe_point, self);
    if (status != LAPSE_OK)
        return status;
    sampled = self;
    status = start_region(mode, interval_ns);
    if (status == LAPSE_OK) {
        self->sampling_process = getpid();
    } else {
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
    self->unanswered = 0;
    self->active_count = 0;
    self->frames.copies.coroutine = self->iterating = NULL;
    self->switched_on = NULL;
    self->sampling_process = 0;
    sampled = NULL;
    return lapse_stop();
}
