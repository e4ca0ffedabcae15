/* What Lua's API does not say about this process's Lua, found once by trying it in a state of its own. */
#ifndef LAPSE_LUA_STOCK_H
#define LAPSE_LUA_STOCK_H

#include <lua.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    /* Where these native functions start, or zero. The first has no symbol, and the second may be inlined. */
    uintptr_t interpreter, resume;
    /* Likewise, the functions that do a step of the collector and that call a finalizer. */
    uintptr_t collect, finalize;
    bool has_known_layout; /* that of layout.h */
    /* The size of the block that the allocator gives a coroutine, and the place of its lua_State there. */
    size_t coroutine_bytes, coroutine_offset;
    lua_CFunction pcall, sethook, gethook;
    lua_Hook debug_hook; /* the one that debug.sethook sets */
} stock_lua;

/* Filled by the first stock_study, which returns false if memory ran out. */
extern stock_lua stock;
bool stock_study(void);

/* The start of the native function that holds an address, or zero. */
uintptr_t stock_function_at(uintptr_t address);

/* Replaces a field of a loaded module, unless the program or its host has already done so. */
void stock_replace(lua_State *state, const char *module, const char *name, lua_CFunction original,
                   lua_CFunction replacement);

#endif
