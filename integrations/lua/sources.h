/* The text of Lua's chunks, by line. A file is read once, when a sample first needs it. */
#ifndef LAPSE_LUA_SOURCES_H
#define LAPSE_LUA_SOURCES_H

#include <stddef.h>

typedef struct {
    void *files;
    char *first_directory; /* where a relative name is tried if the program has moved since */
} source_cache;

void sources_prepare(source_cache *self);
void sources_free(source_cache *self);

/* Null for a file that cannot be read. The text lasts as long as the cache. */
const char *sources_text(source_cache *self, const char *file, size_t *size);

/* Copies as much of a line as fits, or the empty text. `source` is a chunk's name, as Lua has it. */
void sources_line(source_cache *self, const char *source, size_t length, int number, char *line, size_t room);

#endif
