#include "runtime/readers/perf-map.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* The file must be the process's user's and recent: anyone can write to /tmp, and an earlier process may have
 * had the same id. */
static FILE *open_map(const perf_map *self)
{
    char name[sizeof "perf--2147483648.map"];
    struct stat status;
    snprintf(name, sizeof name, "perf-%d.map", self->inner_id);
    int descriptor = openat(self->directory, name, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOFOLLOW);
    if (descriptor < 0)
        return NULL;
    bool is_its_own = fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode) &&
                      status.st_uid == self->user && status.st_mtime >= self->since;
    FILE *file = is_its_own ? fdopen(descriptor, "r") : NULL;
    if (!file)
        close(descriptor);
    return file;
}

/* A line is `START SIZE NAME`, in hexadecimal. */
static void add_line(char *line, named_code *into)
{
    const uintptr_t low = strtoumax(line, &line, 16), high = low + strtoumax(line, &line, 16);
    line += strspn(line, " \t");
    line[strcspn(line, "\r\n")] = '\0';
    named_code_add(into, &(named_function){.range = {low, high}, .name = line});
}

/* The JIT may be in the middle of the last line. That line is used as it is, and read again next time. */
void perf_map_read(perf_map *self, named_code *into)
{
    char *line = NULL;
    size_t capacity = 0;
    self->file = self->file ? self->file : open_map(self);
    if (!self->file)
        return;
    clearerr(self->file);
    for (ssize_t length; (length = getline(&line, &capacity, self->file)) > 0;) {
        const bool is_whole = line[length - 1] == '\n';
        add_line(line, into);
        if (!is_whole) {
            fseek(self->file, -length, SEEK_CUR);
            break;
        }
    }
    free(line);
}

void perf_map_close(perf_map *self)
{
    if (self->file)
        fclose(self->file);
    if (self->directory >= 0)
        close(self->directory);
    *self = (perf_map){.directory = -1};
}
