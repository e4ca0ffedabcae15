/* An error discards its frames before any hook runs, unless a message handler is called. So `pcall` is
 * replaced by one with a handler that does nothing, whose call is a safe point. */
#ifndef LAPSE_LUA_PCALL_H
#define LAPSE_LUA_PCALL_H

#include <lua.h>

void pcall_replace(lua_State *state);
int pcall_handler(lua_State *state);

#endif
