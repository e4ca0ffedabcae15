/* Lua's API cannot say which coroutine is running, so the two functions that resume one are replaced. */
#ifndef LAPSE_LUA_COROUTINES_H
#define LAPSE_LUA_COROUTINES_H

#include <lua.h>

/* `profiler` is the absolute index of the state's lua_profiler. */
void coroutines_follow(lua_State *state, int profiler);

#endif
