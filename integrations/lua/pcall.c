#include "integrations/lua/pcall.h"
#include "integrations/lua/stock.h"

#include <lauxlib.h>

enum { HANDLER = 1 };

int pcall_handler(lua_State *state)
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

void pcall_replace(lua_State *state)
{
    stock_replace(state, LUA_GNAME, "pcall", stock.pcall, call_protected);
}
