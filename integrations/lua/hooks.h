/* A coroutine has one hook, which the profiler shares with the program. Setting it starts its count again,
 * so a hook of the program's is never touched by a sample. `debug.sethook` is instead replaced by one whose
 * hook also stops at every call and return, and `debug.gethook` by one that shows only what was asked for. */
#ifndef LAPSE_LUA_HOOKS_H
#define LAPSE_LUA_HOOKS_H

#include <lua.h>
#include <stdbool.h>

/* These two may raise errors. The second takes over an earlier hook of the coroutine on top of the stack. */
void hooks_replace_functions(lua_State *state);
void hooks_take_over(lua_State *state);

/* ---- May be called from a signal handler ---- */

/* Has the coroutine call sampling_reach at its next call, return or jump, and then at each instruction.
 * False if it has a hook that was set from C. */
bool hooks_arm(lua_State *coroutine);
bool hooks_is_armed(lua_State *coroutine);
void hooks_disarm(lua_State *coroutine);

#endif
