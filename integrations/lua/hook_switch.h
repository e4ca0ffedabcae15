/* Lua turns a coroutine's hook off while it runs a finalizer or the hook itself, so no safe point would come
 * in that code. A sample therefore turns the hook back on. Lua resets the switch when that code ends. */
#ifndef LAPSE_LUA_HOOK_SWITCH_H
#define LAPSE_LUA_HOOK_SWITCH_H

#include <lua.h>
#include <stdbool.h>

/* These two may be called from a signal handler. */
bool hook_switch_is_off(lua_State *coroutine);
void hook_switch_turn_on(lua_State *coroutine);

/* Whether a finalizer or a hook has called the running function, directly or not. The program's own hook must
 * not be called then. It takes a step for each level of the stack. */
bool hook_switch_should_be_off(lua_State *coroutine);

/* Turns the hook off. A hook may call this too, to be sure that it is not called from within itself. */
void hook_switch_turn_off(lua_State *coroutine);

#endif
