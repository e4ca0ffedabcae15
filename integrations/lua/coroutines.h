/* Lua's API cannot say which coroutine is running, but it tells its allocator of each that begins or ends.
 * So the live ones are kept in a set, and those that run are found among the words of the native stack,
 * whoever resumed them. */
#ifndef LAPSE_LUA_COROUTINES_H
#define LAPSE_LUA_COROUTINES_H

#include "runtime/api/lapse_private.h"

#include <lua.h>

/* Lua allows 200 nested resumes. */
enum { COROUTINES_MOST_NESTED = 201, COROUTINES_MOST_STATES = 256 };

typedef struct coroutine_set coroutine_set;

/* Notes the coroutines that a state makes from now on. Null if COROUTINES_MOST_STATES are followed. */
coroutine_set *coroutines_follow(lua_State *state);
void coroutines_unfollow(coroutine_set *self, lua_State *state);
/* For one that was made earlier. */
void coroutines_add(coroutine_set *self, lua_State *coroutine);

/* Keeps every coroutine from being freed. Another thread than the state's needs this for the calls below. */
void coroutines_lock(coroutine_set *self);
void coroutines_unlock(coroutine_set *self);

/* ---- May be called from a signal handler ---- */

bool coroutines_has(const coroutine_set *self, const lua_State *coroutine);
/* Whether it runs, or waits for one that it resumed. */
bool coroutines_is_active(lua_State *coroutine);
/* Lists `main` and then the active coroutines, roughly from the outermost, and returns their number. */
size_t coroutines_list_active(coroutine_set *self, lua_State *main, const lapse_origin *origin,
                              lua_State *active[COROUTINES_MOST_NESTED]);

#endif
