#include "integrations/lua/calls.h"
#include "integrations/lua/pcall.h"
#include "integrations/lua/stock.h"

/* A function that was about to return leaves its caller to make the tail call. */
enum { TAIL_CALL_LEVELS = 2 };
enum { MOST_SEARCHED_SLOTS = 256 };
enum { OPCODE_MASK = 0x7f, OPCODE_TAIL_CALL = 69, OPCODE_LAST_RETURN = 72 };

/* ---- In the signal handler ---- */

/* False for the garbage in a call that is being set up, and for any slot while Lua moves its stack. */
static bool is_on_stack(const state_head *state, const stack_slot *slot)
{
    return slot >= state->stack && slot < state->stack_end;
}

/* A return overwrites the function with its first result, the value before the tag. That result is then still
 * among the function's own slots. */
static bool may_be_returning(const state_head *state, const call_info *call)
{
    const stack_slot *end = call->status & CALL_IS_C || state->top > call->top ? state->top : call->top;
    if (!is_on_stack(state, end - 1) || end - call->function > MOST_SEARCHED_SLOTS)
        return true;
    for (const stack_slot *slot = call->function + 1; slot < end; slot++)
        if (slot->value.pointer == call->function->value.pointer)
            return true;
    return false;
}

/* One that waits for another is in a C function. The order of the list is only a guess. */
static lua_State *find_running(lua_State *const *active, size_t count)
{
    for (size_t i = count; i-- > 0;)
        if (!(layout_of_state(active[i])->call->status & CALL_IS_C))
            return active[i];
    return active[count - 1];
}

/* Where the coroutine cannot yield, pcall has a message handler, which runs before frames are discarded. */
void calls_copy(call_copies *self, lua_State *const *active, size_t count)
{
    self->coroutine = NULL;
    if (!stock.has_known_layout)
        return;
    lua_State *running = find_running(active, count);
    const state_head *state = layout_of_state(running);
    const int most = lua_isyieldable(running) ? CALLS_MOST_COPIED : TAIL_CALL_LEVELS;
    self->count = 0;
    for (const call_info *call = state->call; call && self->count < most; call = call->caller) {
        if (!is_on_stack(state, call->function))
            return;
        self->calls[self->count++] = (copied_call){*call, *call->function, call};
    }
    self->may_be_returning = most == TAIL_CALL_LEVELS || may_be_returning(state, &self->calls[0].info);
    self->stack_slots = state->stack_end - state->stack;
    self->coroutine = running;
}

/* ---- In the hook ---- */

/* The count of copies if the call is not among them. */
static int index_of(const call_copies *self, const call_info *call)
{
    int index = 0;
    while (index < self->count && self->calls[index].original != call)
        index++;
    return index;
}

/* A sample during the tail call itself may have found the callee's function or its code already in place. The
 * hook is called at most two instructions into that code. */
static discarded_calls discarded_by_tail_call(const call_copies *self, const call_info *callee)
{
    const int index = index_of(self, callee);
    if (index >= TAIL_CALL_LEVELS || index == self->count)
        return (discarded_calls){0};
    const copied_call *caller = &self->calls[index];
    const uintptr_t bytes_run =
        (uintptr_t)callee->next_instruction - (uintptr_t)caller->info.next_instruction;
    if (caller->function.value.pointer == callee->function->value.pointer ||
        bytes_run <= 2 * sizeof(uint32_t))
        return (discarded_calls){0};
    return (discarded_calls){index, index + 1, false};
}

static bool is_innermost_sound(const call_copies *self)
{
    const copied_call *call = self->calls;
    const int tag = call->function.tag & TAG_MASK;
    if (self->may_be_returning)
        return false;
    if (call->info.status & CALL_IS_C)
        return tag == TAG_C_FUNCTION || tag == TAG_C_CLOSURE;
    const uint32_t opcode = call->info.next_instruction[-1] & OPCODE_MASK;
    return tag == TAG_LUA_FUNCTION && (opcode < OPCODE_TAIL_CALL || opcode > OPCODE_LAST_RETURN);
}

/* In a finalizer or a hook, an error may turn hooks off again. The event would then be a later one. */
static discarded_calls discarded_by_error(const call_copies *self, const call_info *pcall)
{
    const int end = index_of(self, pcall);
    for (int i = 0; i < self->count; i++)
        if (self->calls[i].info.status & (CALL_RUNS_HOOK | CALL_RUNS_FINALIZER))
            return (discarded_calls){0};
    if (!end || (end == self->count && end < CALLS_MOST_COPIED))
        return (discarded_calls){0};
    return (discarded_calls){!is_innermost_sound(self), end, end == self->count};
}

/* After an error, pcall either returns or first calls a `__close` method. If that call had to grow the stack,
 * the collector may have run. */
discarded_calls calls_find_discarded(const call_copies *self, lua_State *hooked, lua_Debug *event)
{
    lua_Debug caller;
    if (self->coroutine != hooked)
        return (discarded_calls){0};
    const state_head *state = layout_of_state(hooked);
    if (event->event == LUA_HOOKTAILCALL)
        return discarded_by_tail_call(self, layout_of_call(event));
    if (event->event == LUA_HOOKRET && pcall_is_running(hooked, event))
        return discarded_by_error(self, layout_of_call(event));
    if (event->event == LUA_HOOKCALL && state->stack_end - state->stack == self->stack_slots &&
        lua_getstack(hooked, 1, &caller) && pcall_is_running(hooked, &caller))
        return discarded_by_error(self, layout_of_call(&caller));
    return (discarded_calls){0};
}

/* Lua may have freed the discarded calls, so the copies refer to each other. */
void calls_get(call_copies *self, discarded_calls discarded, int index, lua_Debug *record)
{
    static call_info nameless_caller = {.status = CALL_IS_C};
    copied_call *call = &self->calls[index];
    call->info.function = &call->function;
    if (index + 1 < discarded.end)
        call->info.caller = &call[1].info;
    else if (discarded.has_gap)
        call->info.caller = &nameless_caller;
    record->i_ci = (void *)&call->info;
}
