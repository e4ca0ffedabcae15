#include "integrations/lua/coroutines.h"
#include "integrations/lua/names.h"
#include "integrations/lua/sampling.h"

#include <lauxlib.h>
#include <lualib.h>

enum { PROFILER = 1, WRAPPED = 2 };

static bool fail(lua_State *state, const char *message)
{
    lua_pushstring(state, message);
    return false;
}

/* Replaces the values above `base` by what the coroutine yields or returns, or leaves an error on top.
 * It is inlined because every return after a yield's longjmp is mispredicted. */
__attribute__((always_inline)) static inline bool transfer(lua_State *state, lua_State *coroutine, int base)
{
    int count = lua_gettop(state) - base;
    if (!lua_checkstack(coroutine, count))
        return fail(state, "too many arguments to resume");
    lua_xmove(state, coroutine, count);
    lua_profiler *profiler = lua_touserdata(state, lua_upvalueindex(PROFILER));
    activation *resumer = profiler->running, resumed = {coroutine, resumer};
    sampling_switch(profiler, &resumed, resumer);
    int status = lua_resume(coroutine, state, count, &count);
    sampling_switch(profiler, resumer, &resumed);
    bool succeeded = status == LUA_OK || status == LUA_YIELD;
    if (succeeded && !lua_checkstack(state, count + 1)) {
        lua_pop(coroutine, count);
        return fail(state, "too many results to resume");
    }
    lua_xmove(coroutine, state, succeeded ? count : 1);
    return succeeded;
}

static int resume(lua_State *state)
{
    luaL_argexpected(state, lua_isthread(state, 1), 1, "thread");
    bool succeeded = transfer(state, lua_tothread(state, 1), 1);
    int count = succeeded ? lua_gettop(state) - 1 : 1;
    lua_pushboolean(state, succeeded);
    lua_insert(state, -count - 1);
    return count + 1;
}

/* An error closes the coroutine's pending variables, which may replace it, and goes on to the caller. */
static int call_wrapped(lua_State *state)
{
    lua_State *coroutine = lua_tothread(state, lua_upvalueindex(WRAPPED));
    if (transfer(state, coroutine, 0))
        return lua_gettop(state);
    int status = lua_status(coroutine);
    if (status > LUA_YIELD) {
        status = lua_resetthread(coroutine);
        lua_xmove(coroutine, state, 1);
    }
    if (status != LUA_ERRMEM && lua_type(state, -1) == LUA_TSTRING) {
        luaL_where(state, 1);
        lua_rotate(state, -2, 1);
        lua_concat(state, 2);
    }
    return lua_error(state);
}

static int wrap(lua_State *state)
{
    luaL_checktype(state, 1, LUA_TFUNCTION);
    lua_pushvalue(state, lua_upvalueindex(PROFILER));
    lua_State *coroutine = lua_newthread(state);
    lua_pushvalue(state, 1);
    lua_xmove(state, coroutine, 1);
    lua_pushcclosure(state, call_wrapped, WRAPPED);
    return 1;
}

void coroutines_follow(lua_State *state, int profiler)
{
    static const luaL_Reg functions[] = {{"resume", resume}, {"wrap", wrap}, {NULL, NULL}};
    names_give(&((lua_profiler *)lua_touserdata(state, profiler))->names, call_wrapped, "coroutine.wrap");
    luaL_getsubtable(state, LUA_REGISTRYINDEX, LUA_LOADED_TABLE);
    if (lua_getfield(state, -1, LUA_COLIBNAME) == LUA_TTABLE) {
        lua_pushvalue(state, profiler);
        luaL_setfuncs(state, functions, PROFILER);
    }
    lua_pop(state, 2);
}
