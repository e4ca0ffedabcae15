/* Reads a function's name from the line that defines it. */
#ifndef LAPSE_LUA_DEFINITION_H
#define LAPSE_LUA_DEFINITION_H

#include <lua.h>
#include <stdbool.h>

/* Knows `function NAME` and `NAME = function`. Of several on the line it takes the only one that has the
 * parameters of `record`. Otherwise it leaves `name` alone. */
void definition_read(const char *line, const lua_Debug *record, char *name, size_t room);

#endif
