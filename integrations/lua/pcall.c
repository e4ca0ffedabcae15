#include "integrations/lua/pcall.h"
#include "integrations/lua/stock.h"

#include <lauxlib.h>

enum { HANDLER = 1 };

static int pcall_handler(lua_State *state)
{
    (void)state;
    return 1;
}

/* Closing a suspended coroutine discards a handler without forgetting it, so that Lua 5.4.4 calls whatever
 * takes its place. A call that could be suspended therefore gets none. */
static int call_protected(lua_State *state)
{
    const int arguments = lua_gettop(state) - 1;
    if (arguments < 0 || lua_isyieldable(state))
        return stock.pcall(state);
    lua_pushcfunction(state, pcall_handler);
    lua_insert(state, HANDLER);
    const bool succeeded = lua_pcall(state, arguments, LUA_MULTRET, HANDLER) == LUA_OK;
    luaL_checkstack(state, 1, NULL); /* the results may have filled it */
    lua_pushboolean(state, succeeded);
    lua_replace(state, HANDLER);
    return lua_gettop(state);
}

static lua_CFunction function_of(lua_State *state, lua_Debug *event)
{
    lua_getinfo(state, "f", event);
    const lua_CFunction function = lua_tocfunction(state, -1);
    lua_pop(state, 1);
    return function;
}

bool pcall_is_running(lua_State *state, lua_Debug *event)
{
    const lua_CFunction function = function_of(state, event);
    return function == call_protected || function == stock.pcall;
}

bool pcall_handler_is_running(lua_State *state, lua_Debug *event)
{
    return function_of(state, event) == pcall_handler;
}

void pcall_replace(lua_State *state)
{
    stock_replace(state, LUA_GNAME, "pcall", stock.pcall, call_protected);
}
