/* Finds the coroutines that a state had before the module was loaded, by following every reference. */
#ifndef LAPSE_LUA_CENSUS_H
#define LAPSE_LUA_CENSUS_H

#include <lua.h>

/* Pushes a sequence of them, with the main one. It runs no code of the program's but its finalizers, and may
 * raise a memory error. */
void census_push_coroutines(lua_State *state);

#endif
