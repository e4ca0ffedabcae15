#include "integrations/lua/stock.h"
#include "integrations/lua/names.h"

#include <lauxlib.h>
#include <lualib.h>
#include <pthread.h>
#include <stdlib.h>
#include <unwind.h>

/* Lua allows 200 nested C calls, of a few native frames each. */
enum { PROBE_ENTRIES = 4096 };

/* A call and a tail call leave the interpreter from two places, above which the native stacks are equal. */
static const char TRIAL[] =
    "local probe = ...\n"
    "local function call() local stack = probe() return stack end\n"
    "local function tail_call() return probe() end\n"
    "local stacks = {}\n"
    "for i, f in ipairs{call, tail_call} do stacks[i] = coroutine.wrap(f)() end\n"
    "debug.sethook(probe, '', 1 << 30)\n"
    "local others = {['coroutine.wrap'] = coroutine.wrap(probe), ['io.lines'] = io.stdin:lines(),\n"
    "  ['string.gmatch'] = string.gmatch('', ''), ['utf8.codes'] = utf8.codes(''), ipairs = ipairs{}}\n"
    "for name, method in pairs(getmetatable(io.stdin).__index) do others['file:' .. name] = method end\n"
    "return stacks[1], stacks[2], pcall, debug.sethook, debug.gethook, others";
enum { CALL_STACK = 1, TAIL_CALL_STACK, PCALL, SETHOOK, GETHOOK, OTHER_FUNCTIONS };

typedef struct {
    size_t count;
    lapse_entry entries[PROBE_ENTRIES];
} native_stack;

stock_lua stock;
static bool is_studied;
static void *newest_coroutine;

uintptr_t stock_function_at(uintptr_t address)
{
    return (uintptr_t)_Unwind_FindEnclosingFunction((char *)address + 1);
}

static void *allocate(void *unused, void *block, size_t old_size, size_t size)
{
    (void)unused;
    if (!size) {
        free(block);
        return NULL;
    }
    if (block || old_size != LUA_TTHREAD)
        return realloc(block, size);
    stock.coroutine_bytes = size;
    newest_coroutine = malloc(size);
    return newest_coroutine;
}

static int probe(lua_State *state)
{
    native_stack *stack = lua_newuserdatauv(state, sizeof *stack, 0);
    stack->count =
        lapse_backtrace(NULL, NULL, LAPSE_BACKTRACE_NO_MARKERS, stack->entries, PROBE_ENTRIES, NULL);
    return 1;
}

static void compare_stacks(const native_stack *first, const native_stack *second)
{
    size_t i = first->count, j = second->count;
    for (; i && j && first->entries[i - 1].value == second->entries[j - 1].value; i--, j--)
        if (stock_function_at(first->entries[i - 1].value - 1) == (uintptr_t)lua_resume)
            stock.resume = (uintptr_t)lua_resume;
    stock.interpreter = i && j ? stock_function_at(first->entries[i - 1].value - 1) : 0;
}

static int try_out(lua_State *state)
{
    luaL_openlibs(state);
    if (luaL_loadstring(state, TRIAL) != LUA_OK)
        return lua_error(state);
    lua_pushcfunction(state, probe);
    lua_call(state, 1, OTHER_FUNCTIONS);
    compare_stacks(lua_touserdata(state, CALL_STACK), lua_touserdata(state, TAIL_CALL_STACK));
    stock.pcall = lua_tocfunction(state, PCALL);
    stock.sethook = lua_tocfunction(state, SETHOOK);
    stock.gethook = lua_tocfunction(state, GETHOOK);
    stock.debug_hook = lua_gethook(state);
    names_learn_standard(state);
    const lua_State *coroutine = lua_newthread(state);
    stock.coroutine_offset = (uintptr_t)coroutine - (uintptr_t)newest_coroutine;
    return 0;
}

static void study(void)
{
    lua_State *state = lua_newstate(allocate, NULL);
    if (!state)
        return;
    lua_pushcfunction(state, try_out);
    is_studied = lua_pcall(state, 0, 0, 0) == LUA_OK;
    lua_close(state);
}

bool stock_study(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, study);
    return is_studied;
}

void stock_replace(lua_State *state, const char *module, const char *name, lua_CFunction original,
                   lua_CFunction replacement)
{
    const int top = lua_gettop(state);
    luaL_getsubtable(state, LUA_REGISTRYINDEX, LUA_LOADED_TABLE);
    if (lua_getfield(state, -1, module) == LUA_TTABLE) {
        lua_pushstring(state, name);
        lua_pushcfunction(state, replacement);
        lua_pushvalue(state, -2);
        lua_rawget(state, -4);
        const bool is_original = lua_tocfunction(state, -1) == original;
        lua_pop(state, 1);
        if (is_original)
            lua_rawset(state, -3);
    }
    lua_settop(state, top);
}
