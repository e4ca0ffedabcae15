/* Lua's functions have no names of their own. These give each the one that its author would use, whoever
 * calls it. `known` starts as null and remembers the answers. They neither raise errors nor run the
 * collector. */
#ifndef LAPSE_LUA_NAMES_H
#define LAPSE_LUA_NAMES_H

#include "runtime/sampler/lapse.h"

#include <lua.h>

/* `record` has what lua_getinfo gives for "S". A function of zero means that there is no name to show. */
lapse_function names_of_lua_function(void **known, const lua_Debug *record);
lapse_host_frame names_of_c_function(void **known, lua_State *state, lua_Debug *record);
/* Stands for frames that were not read. */
lapse_function names_of_gap(void);

/* For a C function that is in no module. */
void names_give(void **known, lua_CFunction function, const char *name);
void names_free(void **known);

#endif
