#include "integrations/lua/stock.h"
#include "integrations/lua/layout.h"
#include "integrations/lua/names.h"

#include <lauxlib.h>
#include <lualib.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unwind.h>

/* Lua allows 200 nested C calls, of a few native frames each. */
enum { PROBE_ENTRIES = 4096 };

/* A call and a tail call leave the interpreter from two places, above which the native stacks are equal.
 * A finalizer and a function under pcall have equal stacks up to the function that calls finalizers.
 * Restarting the collector makes the next allocation do a step. */
static const char TRIAL[] =
    "local probe = ...\n"
    "local function call() local stack = probe() return stack end\n"
    "local function tail_call() return probe() end\n"
    "local stacks = {}\n"
    "for i, f in ipairs{call, tail_call} do stacks[i] = coroutine.wrap(f)() end\n"
    "local function keep() stacks[#stacks + 1] = probe() end\n"
    "pcall(keep)\n"
    "for i, mode in ipairs{'incremental', 'generational'} do\n"
    "  collectgarbage(mode) setmetatable({}, {__gc = keep})\n"
    "  for _ = 1, 10000 do\n"
    "    if stacks[3 + i] then break end\n"
    "    collectgarbage('restart') local _ = {}\n"
    "  end\n"
    "end\n"
    "debug.sethook(probe, '', 1 << 30)\n"
    "local others = {['coroutine.wrap'] = coroutine.wrap(probe), ['io.lines'] = io.stdin:lines(),\n"
    "  ['string.gmatch'] = string.gmatch('', ''), ['utf8.codes'] = utf8.codes(''), ipairs = ipairs{}}\n"
    "for name, method in pairs(getmetatable(io.stdin).__index) do others['file:' .. name] = method end\n"
    "local a, b, c, d, e = table.unpack(stacks)\n"
    "return a, b, c, d, e, pcall, debug.sethook, debug.gethook, others";
enum { CALL_STACK = 1, TAIL_CALL_STACK, PCALL_STACK, FINALIZER_STACK, GENERATIONAL_FINALIZER_STACK };
enum { PCALL = GENERATIONAL_FINALIZER_STACK + 1, SETHOOK, GETHOOK, OTHER_FUNCTIONS };

typedef struct {
    bool fits_layout, allows_hooks, is_in_finalizer;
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

/* Each pointer is followed only once the API has confirmed the field before it. */
static void probe_layout(lua_State *state, native_stack *stack)
{
    lua_Debug own, caller, outer;
    const state_head *head = layout_of_state(state);
    stack->fits_layout = lua_getstack(state, 0, &own) && lua_getstack(state, 1, &caller) &&
                         lua_getstack(state, 2, &outer) && head->call == layout_of_call(&own) &&
                         head->call->caller == layout_of_call(&caller) && head->call->status & CALL_IS_C &&
                         head->call->function > head->stack && head->top < head->stack_end &&
                         head->call->function + lua_gettop(state) + 1 == head->top &&
                         head->call->function->tag == TAG_C_FUNCTION;
    stack->allows_hooks = head->allows_hooks;
    stack->is_in_finalizer = stack->fits_layout && layout_of_call(&outer)->status & CALL_RUNS_FINALIZER;
}

static int probe(lua_State *state)
{
    native_stack *stack = lua_newuserdatauv(state, sizeof *stack, 0);
    probe_layout(state, stack);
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

static uintptr_t function_of(const native_stack *stack, size_t index)
{
    return index < stack->count ? stock_function_at(stack->entries[index].value - 1) : 0;
}

static size_t first_difference(const native_stack *first, const native_stack *second)
{
    size_t i = 0;
    while (i < first->count && function_of(first, i) == function_of(second, i))
        i++;
    return i;
}

/* A compiler may have inlined the function that calls finalizers, once for each mode of the collector. */
static void find_collector(const native_stack *protected, const native_stack *incremental,
                           const native_stack *generational)
{
    size_t i = first_difference(incremental, protected);
    if (function_of(incremental, i) == function_of(generational, i))
        stock.finalize = function_of(incremental, i);
    while (i < incremental->count && function_of(incremental, i + 1) != stock.interpreter)
        i++;
    stock.collect = stock.interpreter ? function_of(incremental, i) : 0;
}

/* Earlier releases also leave pointers to a freed stack in place while they move it. */
static bool has_known_layout(const native_stack *protected, const native_stack *finalizer)
{
    static const char series[] = "Lua 5.4.";
    const char *version = strstr(lua_ident, series);
    return version && strtol(version + strlen(series), NULL, 10) >= OLDEST_KNOWN_RELEASE &&
           protected->fits_layout && protected->allows_hooks && !protected->is_in_finalizer &&
           !finalizer->allows_hooks && finalizer->is_in_finalizer;
}

static int try_out(lua_State *state)
{
    luaL_openlibs(state);
    if (luaL_loadstring(state, TRIAL) != LUA_OK)
        return lua_error(state);
    lua_pushcfunction(state, probe);
    lua_call(state, 1, OTHER_FUNCTIONS);
    compare_stacks(lua_touserdata(state, CALL_STACK), lua_touserdata(state, TAIL_CALL_STACK));
    const native_stack *protected = lua_touserdata(state, PCALL_STACK),
                       *finalizer = lua_touserdata(state, FINALIZER_STACK),
                       *generational = lua_touserdata(state, GENERATIONAL_FINALIZER_STACK);
    if (generational) {
        find_collector(protected, finalizer, generational);
        stock.has_known_layout = has_known_layout(protected, finalizer);
    }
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
