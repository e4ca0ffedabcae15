/* Names a file by as little of its path as tells it from the profile's other files. */
#include "stdlib-profile/report/report.h"

#include <inttypes.h>
#include <string.h>

/* An end is a name in a path and all that follows it. It is known by that name and by the next shorter end.
 */
typedef struct path_ends {
    interner names, ends;
    ARRAY_OF(uint32_t) file_counts; /* for each end, the files that have it after a slash */
} path_ends;

typedef struct {
    size_t start; /* in the path */
    uint32_t index;
} path_end;

static path_end end_of_nothing(const char *file)
{
    return (path_end){strlen(file) + 1, NO_INDEX};
}

/* False if the longer end would be the whole path, which follows no slash. */
static bool lengthen(report *self, const char *file, path_end *end)
{
    path_ends *known = self->path_ends;
    size_t stop = end->start - 1, start = stop;
    while (start > 0 && file[start - 1] != '/')
        start--;
    if (start == 0)
        return false;
    const uint32_t key[] = {interner_add(&self->memory, &known->names, file + start, stop - start),
                            end->index};
    *end = (path_end){start, interner_add(&self->memory, &known->ends, key, sizeof key)};
    if (end->index == known->file_counts.count)
        ARRAY_APPEND(&self->memory, known->file_counts, 0);
    return true;
}

static void count_ends(report *self)
{
    word_index counted = {0};
    self->path_ends = arena_allocate(&self->memory, 1, sizeof *self->path_ends);
    for (size_t i = 0; i < self->labels.count; i++) {
        const char *file = self->labels.items[i].file;
        if (self->labels.items[i].library || word_index_find(&counted, (uintptr_t)file) != NO_INDEX)
            continue;
        word_index_put(&self->memory, &counted, (uintptr_t)file, 0);
        for (path_end end = end_of_nothing(file); lengthen(self, file, &end);)
            self->path_ends->file_counts.items[end.index]++;
    }
}

static const char *short_file(report *self, const char *file)
{
    if (!self->path_ends)
        count_ends(self);
    for (path_end end = end_of_nothing(file); lengthen(self, file, &end) && end.start > 1;)
        if (self->path_ends->file_counts.items[end.index] == 1)
            return file + end.start;
    return file;
}

const char *places_base_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

const char *places_short(report *self, uint32_t label)
{
    const row_label *found = &self->labels.items[label];
    const char *file = found->library ? found->shown_file : short_file(self, found->file);
    return found->line ? page_format(&self->out, "%s:%" PRIu32, file, found->line) : file;
}
