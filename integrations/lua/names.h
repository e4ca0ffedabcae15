/* Lua's functions have no names of their own. These give each the one that its author would use, whoever
 * calls it. They neither raise errors nor run the collector. */
#ifndef LAPSE_LUA_NAMES_H
#define LAPSE_LUA_NAMES_H

#include "integrations/lua/sources.h"
#include "runtime/api/lapse.h"

#include <lua.h>

typedef struct {
    void *known;
    source_cache sources;
} name_cache;

/* Call once, with a state that has only the standard library. The table on top of its stack names the
 * functions that are in no module, such as iterators. */
void names_learn_standard(lua_State *state);

void names_prepare(name_cache *self);
void names_free(name_cache *self);

/* `record` has what lua_getinfo gives for "Su". A function of zero means that there is no name to show. */
lapse_function names_of_lua_function(name_cache *self, lua_State *state, lua_Debug *record);
lapse_host_frame names_of_c_function(name_cache *self, lua_State *state, lua_Debug *record);
/* Stands for frames that were not read. */
lapse_function names_of_gap(void);
/* Stands for a step of the collector. It may be used after names_learn_standard. */
lapse_function names_of_collector(void);

#endif
