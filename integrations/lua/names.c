#include "integrations/lua/names.h"
#include "integrations/lua/definition.h"

#include <lauxlib.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { NAME_BYTES = 256, LINE_BYTES = 1024, SEARCH_SLOTS = 8, HASHED_BYTES = 128 };

static const char C_FILE[] = "[C]";

/* The functions of the standard library, which do not change once they are learned. */
static void *standard;
static lapse_function collector;

typedef struct {
    uint64_t key;
    lapse_function function;
} known_name;

static int by_key(const void *left, const void *right)
{
    uint64_t a = ((const known_name *)left)->key, b = ((const known_name *)right)->key;
    return (a > b) - (a < b);
}

static const known_name *recall(void *const *known, uint64_t key)
{
    known_name **found = tfind(&(known_name){.key = key}, known, by_key);
    return found ? *found : NULL;
}

static lapse_function remember(void **known, uint64_t key, const char *name, const char *file)
{
    lapse_function function = 0;
    if (*name)
        lapse_function_register(name, file, file == C_FILE, &function);
    known_name *entry = recall(known, key) ? NULL : malloc(sizeof *entry);
    if (entry)
        *entry = (known_name){key, function};
    if (entry && !tsearch(entry, known, by_key))
        free(entry);
    return function;
}

void names_prepare(name_cache *self)
{
    self->known = NULL;
    sources_prepare(&self->sources);
}

void names_free(name_cache *self)
{
    tdestroy(self->known, free);
    sources_free(&self->sources);
}

lapse_function names_of_gap(void)
{
    lapse_function function = 0;
    lapse_function_register("[frames left out]", "", true, &function);
    return function;
}

lapse_function names_of_collector(void)
{
    return collector;
}

static void name_from_caller(lua_State *state, lua_Debug *record, char name[NAME_BYTES])
{
    if (lua_getinfo(state, "n", record) && record->name && strcmp(record->name, "?") != 0)
        snprintf(name, NAME_BYTES, "%s", record->name);
}

/* ---- Lua functions are named by the line that defines them ---- */

static uint64_t mix(uint64_t key, uint64_t word)
{
    key = (key ^ word) * UINT64_C(0x9e3779b97f4a7c15);
    return key ^ key >> 32;
}

static uint64_t mix_text(uint64_t key, const char *text, size_t length)
{
    uint64_t word = 0;
    for (; length >= sizeof word; text += sizeof word, length -= sizeof word) {
        memcpy(&word, text, sizeof word);
        key = mix(key, word);
    }
    for (word = 0; length--;)
        word = word << 8 | (unsigned char)*text++;
    return mix(key, word);
}

/* The address of the source will not do, since the collector reuses it. It may be a whole program. */
static uint64_t key_of_chunk(const lua_Debug *record)
{
    const size_t head = record->srclen < HASHED_BYTES ? record->srclen : HASHED_BYTES;
    const size_t tail = record->srclen - head < HASHED_BYTES ? record->srclen - head : HASHED_BYTES;
    const uint64_t key = mix_text(mix(0, record->srclen), record->source, head);
    return mix_text(key, record->source + record->srclen - tail, tail);
}

static uint64_t key_of(const lua_Debug *record)
{
    const uint64_t lines = (uint64_t)record->linedefined << 32 | (uint32_t)record->lastlinedefined;
    return mix(mix(key_of_chunk(record), lines), 2U * record->nparams + (record->isvararg != 0));
}

/* Unless `load` is given a name, a chunk's name is its text. Lua does not tell the two apart, but one word,
 * such as "init.lua", can be a program only if it is a `return`. */
static bool has_plain_name(const lua_Debug *record)
{
    static const char WORD[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_./-";
    return strspn(record->source, WORD) == record->srclen &&
           strncmp(record->source, "return", strlen("return")) != 0;
}

/* A profile must not give away the text of a chunk, so a hash stands for it. */
static const char *file_of(const lua_Debug *record, char hashed[NAME_BYTES])
{
    if (record->source[0] == '@' || record->source[0] == '=')
        return record->source + 1;
    if (has_plain_name(record))
        return record->short_src;
    snprintf(hashed, NAME_BYTES, "[string %08x]", (unsigned)(key_of_chunk(record) >> 32));
    return hashed;
}

lapse_function names_of_lua_function(name_cache *self, lua_State *state, lua_Debug *record)
{
    const uint64_t key = key_of(record);
    const known_name *found = recall(&self->known, key);
    if (found)
        return found->function;
    char name[NAME_BYTES] = "main chunk", line[LINE_BYTES];
    if (record->linedefined > 0) {
        snprintf(name, sizeof name, "function at line %d", record->linedefined);
        sources_line(&self->sources, record->source, record->srclen, record->linedefined, line, sizeof line);
        if (*line && !has_plain_name(record))
            definition_read(line, record, name, sizeof name);
        else
            name_from_caller(state, record, name);
    }
    char hashed[NAME_BYTES];
    return remember(&self->known, key, name, file_of(record, hashed));
}

/* ---- C functions are named by the module that holds them ---- */

typedef void field_visitor(void *data, lua_CFunction function, const char *module, const char *field);

/* Goes through the table on top of the stack. */
static void visit_module(lua_State *state, const char *module, field_visitor *visit, void *data)
{
    for (lua_pushnil(state); lua_next(state, -2); lua_pop(state, 1))
        if (lua_iscfunction(state, -1) && lua_type(state, -2) == LUA_TSTRING)
            visit(data, lua_tocfunction(state, -1), strcmp(module, LUA_GNAME) == 0 ? NULL : module,
                  lua_tostring(state, -2));
}

/* The module of a global function is null. */
static void visit_c_functions(lua_State *state, int modules, field_visitor *visit, void *data)
{
    for (lua_pushnil(state); lua_next(state, modules); lua_pop(state, 1))
        if (lua_istable(state, -1) && lua_type(state, -2) == LUA_TSTRING)
            visit_module(state, lua_tostring(state, -2), visit, data);
}

static void spell(char name[NAME_BYTES], const char *module, const char *field)
{
    snprintf(name, NAME_BYTES, "%s%s%s", module ? module : "", module ? "." : "", field);
}

static void learn_standard(void *unused, lua_CFunction function, const char *module, const char *field)
{
    (void)unused;
    char name[NAME_BYTES];
    spell(name, module, field);
    remember(&standard, (uintptr_t)function, name, C_FILE);
}

void names_learn_standard(lua_State *state)
{
    lapse_function_register("[garbage collection]", C_FILE, true, &collector);
    visit_module(state, LUA_GNAME, learn_standard, NULL);
    lua_getfield(state, LUA_REGISTRYINDEX, LUA_LOADED_TABLE);
    visit_c_functions(state, lua_gettop(state), learn_standard, NULL);
    lua_pop(state, 1);
}

typedef struct {
    lua_CFunction function;
    size_t rank;
    char name[NAME_BYTES];
} name_search;

/* Other modules export a function again, and tables have no order. The shortest module is likely its own. */
static void consider(void *data, lua_CFunction function, const char *module, const char *field)
{
    name_search *search = data;
    char name[NAME_BYTES];
    if (function != search->function)
        return;
    const size_t rank = module ? strlen(module) : SIZE_MAX;
    spell(name, module, field);
    if (!*search->name || rank < search->rank || (rank == search->rank && strcmp(name, search->name) < 0)) {
        search->rank = rank;
        memcpy(search->name, name, sizeof name);
    }
}

static void search_modules(lua_State *state, name_search *search)
{
    const int top = lua_gettop(state);
    if (lua_getfield(state, LUA_REGISTRYINDEX, LUA_LOADED_TABLE) == LUA_TTABLE)
        visit_c_functions(state, top + 1, consider, search);
    lua_settop(state, top);
}

lapse_host_frame names_of_c_function(name_cache *self, lua_State *state, lua_Debug *record)
{
    if (!lua_checkstack(state, SEARCH_SLOTS))
        return (lapse_host_frame){0};
    lua_getinfo(state, "f", record);
    const lua_CFunction function = lua_tocfunction(state, -1);
    const uintptr_t address = (uintptr_t)function;
    lua_pop(state, 1);
    const known_name *found = recall(&standard, address);
    found = found ? found : recall(&self->known, address);
    if (found)
        return (lapse_host_frame){found->function, 0, address};
    name_search search = {.function = function};
    search_modules(state, &search);
    if (!*search.name)
        name_from_caller(state, record, search.name);
    return (lapse_host_frame){remember(&self->known, address, search.name, C_FILE), 0, address};
}
