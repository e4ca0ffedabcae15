#include "integrations/lua/reachable.h"

#include <lauxlib.h>

enum { WORKING_SLOTS = 16 };

/* Three tables, by their indices on the stack. Nothing that is called once they exist runs the collector. */
typedef struct {
    lua_State *state;
    int found, seen, unvisited;
    lua_Integer unvisited_count;
} search;

/* Pops a value. */
static void note(search *self)
{
    lua_State *state = self->state;
    const int type = lua_type(state, -1);
    if (type == LUA_TTABLE || type == LUA_TFUNCTION || type == LUA_TUSERDATA || type == LUA_TTHREAD) {
        lua_pushvalue(state, -1);
        if (lua_rawget(state, self->seen) == LUA_TNIL) {
            lua_pushvalue(state, -2);
            lua_pushboolean(state, 1);
            lua_rawset(state, self->seen);
            lua_pushvalue(state, -2);
            lua_rawseti(state, self->unvisited, ++self->unvisited_count);
        }
        lua_pop(state, 1);
    }
    lua_pop(state, 1);
}

static void note_from(search *self, lua_State *coroutine)
{
    lua_xmove(coroutine, self->state, 1);
    note(self);
}

/* One that has not begun has values but no level. */
static void visit_coroutine(search *self, lua_State *coroutine)
{
    lua_Debug record;
    if (!lua_checkstack(coroutine, 1))
        return;
    for (int level = 0; lua_getstack(coroutine, level, &record); level++) {
        lua_getinfo(coroutine, "f", &record);
        note_from(self, coroutine);
        for (int local = 1; lua_getlocal(coroutine, &record, local); local++)
            note_from(self, coroutine);
        for (int vararg = -1; lua_getlocal(coroutine, &record, vararg); vararg--)
            note_from(self, coroutine);
    }
    for (int i = lua_gettop(coroutine); i > 0; i--) {
        lua_pushvalue(coroutine, i);
        note_from(self, coroutine);
    }
}

static void visit(search *self, int object)
{
    lua_State *state = self->state;
    if (lua_getmetatable(state, object))
        note(self);
    switch (lua_type(state, object)) {
    case LUA_TTABLE:
        for (lua_pushnil(state); lua_next(state, object); note(self)) {
            lua_pushvalue(state, -2);
            note(self);
        }
        break;
    case LUA_TFUNCTION:
        for (int i = 1; lua_getupvalue(state, object, i); i++)
            note(self);
        break;
    case LUA_TUSERDATA:
        for (int i = 1; lua_getiuservalue(state, object, i) != LUA_TNONE; i++)
            note(self);
        break;
    default:
        visit_coroutine(self, lua_tothread(state, object));
        lua_pushvalue(state, object);
        lua_rawseti(state, self->found, (lua_Integer)lua_rawlen(state, self->found) + 1);
    }
}

void reachable_push_coroutines(lua_State *state)
{
    luaL_checkstack(state, WORKING_SLOTS, NULL);
    const int top = lua_gettop(state);
    search self = {state, top + 1, top + 2, top + 3, 0};
    for (int table = self.found; table <= self.unvisited; table++)
        lua_newtable(state);
    for (int table = self.found; table <= self.unvisited; table++) {
        lua_pushvalue(state, table);
        lua_pushboolean(state, 1);
        lua_rawset(state, self.seen);
    }
    lua_pushvalue(state, LUA_REGISTRYINDEX);
    note(&self);
    lua_pushthread(state);
    note(&self);
    while (self.unvisited_count) {
        lua_rawgeti(state, self.unvisited, self.unvisited_count--);
        visit(&self, lua_gettop(state));
        lua_settop(state, self.unvisited);
    }
    lua_settop(state, self.found);
}
