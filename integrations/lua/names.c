#include "integrations/lua/names.h"

#include <ctype.h>
#include <lauxlib.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { NAME_BYTES = 256, SEARCH_SLOTS = 8 };

static const char C_FILE[] = "[C]", KEYWORD[] = "function";

typedef struct {
    uint64_t key;
    lapse_function function;
} known_name;

static int by_key(const void *left, const void *right)
{
    uint64_t a = ((const known_name *)left)->key, b = ((const known_name *)right)->key;
    return (a > b) - (a < b);
}

static const known_name *recall(void **known, uint64_t key)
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

void names_free(void **known)
{
    tdestroy(*known, free);
    *known = NULL;
}

lapse_function names_of_gap(void)
{
    lapse_function function = 0;
    lapse_function_register("[frames left out]", "", true, &function);
    return function;
}

/* ---- Lua functions are named by the line that defines them ---- */

static bool is_in_name(char character)
{
    return isalnum((unsigned char)character) || (character && strchr("_.:", character));
}

static const char *find_keyword(const char *line)
{
    const char *found = strstr(line, KEYWORD);
    while (found && ((found > line && is_in_name(found[-1])) || is_in_name(found[strlen(KEYWORD)])))
        found = strstr(found + 1, KEYWORD);
    return found;
}

static const char *back_over_blanks(const char *line, const char *end)
{
    while (end > line && isblank((unsigned char)end[-1]))
        end--;
    return end;
}

/* Knows `function NAME` and `NAME = function`, and otherwise leaves `name` alone. */
static void read_definition(const char *line, char name[NAME_BYTES])
{
    const char *keyword = find_keyword(line);
    if (!keyword)
        return;
    const char *start = keyword + strlen(KEYWORD) + strspn(keyword + strlen(KEYWORD), " \t"), *end = start;
    while (is_in_name(*end))
        end++;
    const char *before = back_over_blanks(line, keyword);
    if (start == end && before > line && before[-1] == '=')
        for (start = end = back_over_blanks(line, before - 1); start > line && is_in_name(start[-1]);)
            start--;
    if (start < end)
        snprintf(name, NAME_BYTES, "%.*s", (int)(end - start), start);
}

/* To read a pipe or a terminal would take the program's input. */
static FILE *open_source(const lua_Debug *record)
{
    struct stat status;
    if (record->source[0] != '@')
        return record->source[0] == '=' ? NULL : fmemopen((void *)record->source, record->srclen, "r");
    return stat(record->source + 1, &status) == 0 && S_ISREG(status.st_mode) ? fopen(record->source + 1, "re")
                                                                             : NULL;
}

static void name_from_source(const lua_Debug *record, char name[NAME_BYTES])
{
    FILE *source = open_source(record);
    if (!source)
        return;
    char *line = NULL;
    size_t capacity = 0;
    int number = 0;
    while (number < record->linedefined && getline(&line, &capacity, source) >= 0)
        number++;
    if (line && number == record->linedefined)
        read_definition(line, name);
    free(line);
    fclose(source);
}

/* The address of the source's text will not do, since the collector reuses it. */
static uint64_t key_of(const lua_Debug *record, const char *file)
{
    const uint64_t prime = UINT64_C(0x100000001b3);
    uint64_t key = ((uint64_t)record->linedefined << 32 | (uint32_t)record->srclen) * prime;
    for (; *file; file++)
        key = (key ^ (unsigned char)*file) * prime;
    return key;
}

lapse_function names_of_lua_function(void **known, const lua_Debug *record)
{
    const char *file = record->source[0] == '@' ? record->source + 1 : record->short_src;
    const uint64_t key = key_of(record, file);
    const known_name *found = recall(known, key);
    if (found)
        return found->function;
    char name[NAME_BYTES] = "main chunk";
    if (record->linedefined > 0) {
        snprintf(name, sizeof name, "function at line %d", record->linedefined);
        name_from_source(record, name);
    }
    return remember(known, key, name, file);
}

/* ---- C functions are named by the module that holds them ---- */

/* Looks through the table on top of the stack. */
static void name_from_module(lua_State *state, const char *module, lua_CFunction function,
                             char name[NAME_BYTES])
{
    bool is_global = strcmp(module, LUA_GNAME) == 0;
    for (lua_pushnil(state); lua_next(state, -2); lua_pop(state, 1))
        if (lua_tocfunction(state, -1) == function && lua_type(state, -2) == LUA_TSTRING &&
            !(is_global && *name))
            snprintf(name, NAME_BYTES, "%s%s%s", is_global ? "" : module, is_global ? "" : ".",
                     lua_tostring(state, -2));
}

static void name_from_modules(lua_State *state, lua_CFunction function, char name[NAME_BYTES])
{
    if (lua_getfield(state, LUA_REGISTRYINDEX, LUA_LOADED_TABLE) == LUA_TTABLE)
        for (lua_pushnil(state); lua_next(state, -2); lua_pop(state, 1))
            if (lua_istable(state, -1) && lua_type(state, -2) == LUA_TSTRING)
                name_from_module(state, lua_tostring(state, -2), function, name);
    lua_pop(state, 1);
}

lapse_host_frame names_of_c_function(void **known, lua_State *state, lua_Debug *record)
{
    if (!lua_checkstack(state, SEARCH_SLOTS))
        return (lapse_host_frame){0};
    lua_getinfo(state, "f", record);
    const lua_CFunction function = lua_tocfunction(state, -1);
    const uintptr_t address = (uintptr_t)function;
    lua_pop(state, 1);
    const known_name *found = recall(known, address);
    if (found)
        return (lapse_host_frame){found->function, 0, address};
    char name[NAME_BYTES] = "";
    name_from_modules(state, function, name);
    if (!*name && lua_getinfo(state, "n", record) && record->name)
        snprintf(name, sizeof name, "%s", record->name);
    return (lapse_host_frame){remember(known, address, name, C_FILE), 0, address};
}

void names_give(void **known, lua_CFunction function, const char *name)
{
    remember(known, (uintptr_t)function, name, C_FILE);
}
