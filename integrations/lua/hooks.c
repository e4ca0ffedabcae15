#include "integrations/lua/hooks.h"
#include "integrations/lua/pcall.h"
#include "integrations/lua/sampling.h"
#include "integrations/lua/stock.h"

#include <lauxlib.h>
#include <lualib.h>
#include <string.h>

enum { CALL_AND_RETURN = LUA_MASKCALL | LUA_MASKRET };

static const char *const EVENT_NAMES[] = {[LUA_HOOKCALL] = "call",
                                          [LUA_HOOKRET] = "return",
                                          [LUA_HOOKLINE] = "line",
                                          [LUA_HOOKCOUNT] = "count",
                                          [LUA_HOOKTAILCALL] = "tail call"};
static const char EVENT_LETTERS[] = {[LUA_HOOKCALL] = 'c', [LUA_HOOKRET] = 'r', [LUA_HOOKLINE] = 'l'};

/* Its address is the registry's key for a table from coroutines to the program's hook functions. */
static const char FUNCTIONS_KEY;

/* ---- The hook that is shared ---- */

/* Lua drops what a hook leaves on the stack. */
static void serve_both(lua_State *state, lua_Debug *record, int wanted)
{
    const int mask = record->event == LUA_HOOKTAILCALL ? LUA_MASKCALL : 1 << record->event;
    sampling_reach(state, record);
    if (mask & CALL_AND_RETURN && (!(mask & wanted) || pcall_handler_is_running(state, record)))
        return;
    if (!sampling_admits_hook(state))
        return;
    lua_rawgetp(state, LUA_REGISTRYINDEX, &FUNCTIONS_KEY);
    lua_pushthread(state);
    if (lua_rawget(state, -2) != LUA_TFUNCTION)
        return;
    lua_pushstring(state, EVENT_NAMES[record->event]);
    if (record->event == LUA_HOOKLINE && record->currentline >= 0)
        lua_pushinteger(state, record->currentline);
    else
        lua_pushnil(state);
    lua_call(state, 2, 0);
    sampling_reach(state, record);
}

/* The function itself says which of calls and returns the program wants, so new coroutines inherit that. */
#define SHARED_HOOK(wanted)                                                                                  \
    static void shared_hook_##wanted(lua_State *state, lua_Debug *record)                                    \
    {                                                                                                        \
        serve_both(state, record, wanted);                                                                   \
    }
SHARED_HOOK(0)
SHARED_HOOK(1)
SHARED_HOOK(2)
SHARED_HOOK(3)

static const lua_Hook SHARED_HOOKS[CALL_AND_RETURN + 1] = {shared_hook_0, shared_hook_1, shared_hook_2,
                                                           shared_hook_3};

/* Negative for a hook that is not shared. */
static int wanted_by(lua_Hook hook)
{
    int wanted = CALL_AND_RETURN;
    while (wanted >= 0 && SHARED_HOOKS[wanted] != hook)
        wanted--;
    return wanted;
}

/* ---- The profiler's own ---- */

static void on_safe_point(lua_State *state, lua_Debug *record)
{
    if (!sampling_reach(state, record))
        sampling_set_hook(state, NULL, 0, 0);
}

/* lua_sethook is meant to be called from signal handlers. */
bool hooks_arm(lua_State *coroutine)
{
    const lua_Hook hook = lua_gethook(coroutine);
    if (hook && hook != on_safe_point)
        return wanted_by(hook) >= 0;
    lua_sethook(coroutine, on_safe_point, CALL_AND_RETURN | LUA_MASKCOUNT, 1);
    return true;
}

bool hooks_is_armed(lua_State *coroutine)
{
    return lua_gethook(coroutine) == on_safe_point;
}

void hooks_disarm(lua_State *coroutine)
{
    if (hooks_is_armed(coroutine))
        lua_sethook(coroutine, NULL, 0, 0);
}

/* ---- What the program calls ---- */

/* Pops a coroutine and its function. */
static void share(lua_State *state, int mask, int count)
{
    lua_State *coroutine = lua_tothread(state, -2);
    lua_rawgetp(state, LUA_REGISTRYINDEX, &FUNCTIONS_KEY);
    lua_insert(state, -3);
    lua_rawset(state, -3);
    lua_pop(state, 1);
    sampling_set_hook(coroutine, mask ? SHARED_HOOKS[mask & CALL_AND_RETURN] : NULL,
                      mask ? mask | CALL_AND_RETURN : 0, count);
}

static void push_subject(lua_State *state)
{
    if (lua_isthread(state, 1))
        lua_pushvalue(state, 1);
    else
        lua_pushthread(state);
}

static int set_hook(lua_State *state)
{
    const int function = lua_isthread(state, 1) + 1;
    int mask = 0, count = 0;
    if (!lua_isnoneornil(state, function)) {
        const char *letters = luaL_checkstring(state, function + 1);
        luaL_checktype(state, function, LUA_TFUNCTION);
        count = (int)luaL_optinteger(state, function + 2, 0);
        mask = count > 0 ? LUA_MASKCOUNT : 0;
        for (size_t event = 0; event < sizeof EVENT_LETTERS; event++)
            mask |= strchr(letters, EVENT_LETTERS[event]) ? 1 << event : 0;
    }
    lua_settop(state, function);
    push_subject(state);
    lua_insert(state, -2);
    share(state, mask, count);
    return 0;
}

static int get_hook(lua_State *state)
{
    lua_State *coroutine = lua_isthread(state, 1) ? lua_tothread(state, 1) : state;
    const lua_Hook hook = lua_gethook(coroutine);
    if (!hook || hook == on_safe_point) {
        luaL_pushfail(state);
        return 1;
    }
    if (wanted_by(hook) < 0)
        return stock.gethook(state);
    const int mask = wanted_by(hook) | (lua_gethookmask(coroutine) & LUA_MASKLINE);
    char letters[sizeof EVENT_LETTERS];
    size_t length = 0;
    for (size_t event = 0; event < sizeof EVENT_LETTERS; event++)
        if (mask & 1 << event)
            letters[length++] = EVENT_LETTERS[event];
    lua_rawgetp(state, LUA_REGISTRYINDEX, &FUNCTIONS_KEY);
    push_subject(state);
    lua_rawget(state, -2);
    lua_pushlstring(state, letters, length);
    lua_pushinteger(state, lua_gethookcount(coroutine));
    return 3;
}

void hooks_take_over(lua_State *state)
{
    lua_State *coroutine = lua_tothread(state, -1);
    if (lua_gethook(coroutine) != stock.debug_hook)
        return;
    lua_pushvalue(state, -1);
    lua_pushcfunction(state, stock.gethook);
    lua_pushvalue(state, -2);
    lua_call(state, 1, 1);
    share(state, lua_gethookmask(coroutine), lua_gethookcount(coroutine));
}

void hooks_replace_functions(lua_State *state)
{
    lua_newtable(state);
    lua_createtable(state, 0, 1);
    lua_pushliteral(state, "k");
    lua_setfield(state, -2, "__mode");
    lua_setmetatable(state, -2);
    lua_rawsetp(state, LUA_REGISTRYINDEX, &FUNCTIONS_KEY);
    stock_replace(state, LUA_DBLIBNAME, "sethook", stock.sethook, set_hook);
    stock_replace(state, LUA_DBLIBNAME, "gethook", stock.gethook, get_hook);
}
