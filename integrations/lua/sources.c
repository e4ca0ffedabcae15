#include "integrations/lua/sources.h"

#include <search.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LARGEST_FILE = 16 << 20, BLOCK_LINES = 64 };

typedef struct {
    char *name, *text;
    size_t size;
    const char **blocks; /* where every BLOCK_LINES-th line starts */
    size_t block_count;
} source_file;

static bool is_break(char character)
{
    return character == '\n' || character == '\r';
}

/* To Lua a line ends in LF, CR, or one of each in either order. */
static const char *skip_lines(const char *at, const char *end, size_t count)
{
    while (count && at < end) {
        const char character = *at++;
        count -= is_break(character);
        at += is_break(character) && at < end && is_break(*at) && *at != character;
    }
    return at;
}

/* To read a pipe or a terminal would take the program's input. */
static void read_file(source_file *file, const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || status.st_size > LARGEST_FILE)
        return;
    FILE *stream = fopen(path, "re");
    if (!stream)
        return;
    file->text = malloc((size_t)status.st_size + 1);
    file->size = file->text ? fread(file->text, 1, (size_t)status.st_size, stream) : 0;
    fclose(stream);
}

static void load(const source_cache *self, source_file *file)
{
    char *path = NULL;
    read_file(file, file->name);
    if (!file->text && file->name[0] != '/' && self->first_directory &&
        asprintf(&path, "%s/%s", self->first_directory, file->name) >= 0) {
        read_file(file, path);
        free(path);
    }
    file->blocks = file->text ? malloc((file->size / BLOCK_LINES + 1) * sizeof *file->blocks) : NULL;
    if (!file->blocks)
        return;
    const char *end = file->text + file->size;
    for (const char *at = file->text; at < end; at = skip_lines(at, end, BLOCK_LINES))
        file->blocks[file->block_count++] = at;
}

static int by_name(const void *left, const void *right)
{
    return strcmp(((const source_file *)left)->name, ((const source_file *)right)->name);
}

static void free_file(void *item)
{
    source_file *file = item;
    free(file->name);
    free(file->text);
    free((void *)file->blocks);
    free(file);
}

static const source_file *file_named(source_cache *self, const char *name)
{
    static const source_file absent;
    source_file **found = tfind(&(source_file){.name = (char *)name}, &self->files, by_name);
    if (found)
        return *found;
    source_file *file = calloc(1, sizeof *file);
    if (!file)
        return &absent;
    file->name = strdup(name);
    if (!file->name || !tsearch(file, &self->files, by_name)) {
        free_file(file);
        return &absent;
    }
    load(self, file);
    return file;
}

const char *sources_text(source_cache *self, const char *file, size_t *size)
{
    const source_file *found = file_named(self, file);
    *size = found->size;
    return found->text;
}

void sources_line(source_cache *self, const char *source, size_t length, int number, char *line, size_t room)
{
    const size_t before = (size_t)number - 1;
    const source_file *file = source[0] == '@' ? file_named(self, source + 1) : NULL;
    const char *at = NULL, *end = NULL;
    if (file && file->blocks && before / BLOCK_LINES < file->block_count) {
        end = file->text + file->size;
        at = skip_lines(file->blocks[before / BLOCK_LINES], end, before % BLOCK_LINES);
    } else if (!file && source[0] != '=') {
        end = source + length;
        at = skip_lines(source, end, before);
    }
    for (; at != end && !is_break(*at) && room > 1; room--)
        *line++ = *at++;
    *line = '\0';
}

void sources_prepare(source_cache *self)
{
    *self = (source_cache){.first_directory = get_current_dir_name()};
}

void sources_free(source_cache *self)
{
    tdestroy(self->files, free_file);
    free(self->first_directory);
}
