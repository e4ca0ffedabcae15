/* A tail call discards its caller's frame before any hook runs, and an error discards all frames up to the
 * pcall that catches it. So a sample copies the innermost calls, and the hook reads the discarded ones from
 * the copy.
 *
 * The signal may come in the middle of a call or a return, and so the copy may hold anything. It is only read
 * when the hook's event shows that it is sound, and that the collector has not run since the frames went. */
#ifndef LAPSE_LUA_CALLS_H
#define LAPSE_LUA_CALLS_H

#include "integrations/lua/layout.h"

#include <stdbool.h>
#include <stddef.h>

enum { CALLS_MOST_COPIED = 32 };

typedef struct {
    call_info info;
    stack_slot function;
    const call_info *original;
} copied_call;

typedef struct {
    lua_State *coroutine; /* null if there is no copy */
    ptrdiff_t stack_slots;
    int count;
    bool may_be_returning;
    copied_call calls[CALLS_MOST_COPIED]; /* innermost first */
} call_copies;

/* The copies from `first` up to `end` stand for frames that have been discarded. */
typedef struct {
    int first, end;
    bool has_gap; /* further frames were discarded, which were too far out to be copied */
} discarded_calls;

/* For the signal handler. Copies the calls of the one among these active coroutines that is running. */
void calls_copy(call_copies *self, lua_State *const *active, size_t count);

/* For the first hook after the copy was made. */
discarded_calls calls_find_discarded(const call_copies *self, lua_State *hooked, lua_Debug *event);

/* Like lua_getstack, for a discarded call. It must be called for each one before lua_getinfo is for any. */
void calls_get(call_copies *self, discarded_calls discarded, int index, lua_Debug *record);

#endif
