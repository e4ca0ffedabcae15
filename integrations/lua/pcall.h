/* An error discards its frames before any hook runs, unless a message handler is called. So `pcall` is
 * replaced by one with a handler that does nothing, whose call is a safe point. */
#ifndef LAPSE_LUA_PCALL_H
#define LAPSE_LUA_PCALL_H

#include <lua.h>
#include <stdbool.h>

void pcall_replace(lua_State *state);

/* For a hook: whether the function of an event or a level is pcall, or is the handler. */
bool pcall_is_running(lua_State *state, lua_Debug *event);
bool pcall_handler_is_running(lua_State *state, lua_Debug *event);

#endif
