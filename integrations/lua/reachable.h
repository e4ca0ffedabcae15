/* Finds the coroutines that a state had before the module was loaded, by following every reference. */
#ifndef LAPSE_LUA_REACHABLE_H
#define LAPSE_LUA_REACHABLE_H

#include <lua.h>

/* Pushes a sequence of those coroutines, including the main one. Of the program's code, only finalizers
 * can run. It may raise a memory error. */
void reachable_push_coroutines(lua_State *state);

#endif
