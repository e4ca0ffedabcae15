/* The fields of Lua's private structures that the module needs and that the API does not give. They are laid
 * out alike in all releases from 5.4.3 on. Use them only if `stock.has_known_layout`. */
#ifndef LAPSE_LUA_LAYOUT_H
#define LAPSE_LUA_LAYOUT_H

#include <lua.h>
#include <stdint.h>

enum { OLDEST_KNOWN_RELEASE = 3 };

enum { TAG_MASK = 0x3f, TAG_LUA_FUNCTION = 0x06, TAG_C_FUNCTION = 0x16, TAG_C_CLOSURE = 0x26 };

/* Lua's StackValue. */
typedef struct __attribute__((may_alias)) {
    union {
        void *pointer;
        lua_Number number;
    } value;
    uint8_t tag;
} stack_slot;

enum { CALL_IS_C = 1 << 1, CALL_RUNS_HOOK = 1 << 3, CALL_RUNS_FINALIZER = 1 << 7 };

/* Lua's CallInfo, to which the `i_ci` of a lua_Debug points. */
typedef struct __attribute__((may_alias)) call_info {
    stack_slot *function, *top;
    struct call_info *caller, *next;
    const uint32_t *next_instruction; /* of a Lua function, as of its latest call or slow instruction */
    void *unused_pointers[2];
    int unused_count;
    short wanted_results;
    unsigned short status;
} call_info;

/* The start of Lua's lua_State. */
typedef struct __attribute__((may_alias)) {
    void *next_object;
    uint8_t type, color, status;
    volatile uint8_t allows_hooks;
    unsigned short call_count;
    stack_slot *top;
    void *global_state;
    call_info *call;
    stack_slot *stack_end, *stack;
} state_head;

static inline state_head *layout_of_state(lua_State *state)
{
    return (state_head *)state;
}

static inline call_info *layout_of_call(const lua_Debug *record)
{
    return (call_info *)record->i_ci;
}

#endif
