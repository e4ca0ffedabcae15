#include "runtime/recorder/labels.h"
#include "runtime/sampler/system.h"
#include "runtime/sampler/table.h"

#include <fcntl.h>
#include <inttypes.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Each label is registered as one byte of code, where no process can have any. */
#define FIRST_LABEL_ADDRESS (UINT64_C(1) << 60)

typedef struct {
    uint64_t function;
    lapse_code code;
} label;

typedef struct {
    address_range range;
    lapse_entry entry; /* made at the first sample */
    char name[];
} mapped_name;

lapse_entry label_entry(const char *name)
{
    static table labels = TABLE_OF(label, sizeof(uint64_t));
    lapse_function function = 0;
    uint32_t position = lapse_function_register(name, "", false, &function) == LAPSE_OK
                            ? table_intern(&labels, &(label){.function = function})
                            : TABLE_NONE;
    if (position == TABLE_NONE)
        return (lapse_entry){.kind = LAPSE_ENTRY_GAP};
    label *found = (label *)labels.items + position;
    const uintptr_t address = FIRST_LABEL_ADDRESS + function;
    if (!found->code)
        lapse_code_register_function(function, (const void *)address, 1, &(lapse_code_row){0}, 1,
                                     &found->code);
    return (lapse_entry){address, found->code, LAPSE_ENTRY_PC};
}

/* Anyone can write to /tmp, and an earlier process may have had the id. */
static FILE *open_map(pid_t process, time_t since)
{
    char path[sizeof "/tmp/perf-2147483647.map"];
    struct stat status;
    snprintf(path, sizeof path, "/tmp/perf-%d.map", process);
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOFOLLOW);
    if (descriptor < 0)
        return NULL;
    bool is_its_own = fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode) &&
                      status.st_uid == geteuid() && status.st_mtime >= since;
    FILE *file = is_its_own ? fdopen(descriptor, "r") : NULL;
    if (!file)
        close(descriptor);
    return file;
}

/* A line is `START SIZE NAME`, in hexadecimal. Later code takes the place of any that it overlaps. */
static void add_line(perf_map *self, char *line)
{
    const uintptr_t low = strtoumax(line, &line, 16), high = low + strtoumax(line, &line, 16);
    line += strspn(line, " \t");
    const size_t length = strcspn(line, "\r\n");
    mapped_name *next = low < high && length ? calloc(1, sizeof *next + length + 1) : NULL, **found;
    if (!next)
        return;
    next->range = (address_range){low, high};
    memcpy(next->name, line, length);
    while ((found = tsearch(next, &self->tree, range_compare)) && *found != next) {
        mapped_name *earlier = *found;
        tdelete(earlier, &self->tree, range_compare);
        free(earlier);
    }
    if (!found)
        free(next);
}

/* A line without its end is taken as it stands, and read again when more may have come. */
static void read_on(perf_map *self)
{
    char *line = NULL;
    size_t capacity = 0;
    clearerr(self->file);
    for (ssize_t length; (length = getline(&line, &capacity, self->file)) > 0;) {
        add_line(self, line);
        if (line[length - 1] != '\n') {
            fseek(self->file, -length, SEEK_CUR);
            break;
        }
    }
    free(line);
}

lapse_entry perf_map_entry(perf_map *self, pid_t process, uintptr_t address, uint64_t round, time_t since)
{
    if (process && self->read_round != round) {
        self->read_round = round;
        self->file = self->file ? self->file : open_map(process, since);
        if (self->file)
            read_on(self);
    }
    mapped_name **found = tfind(&(address_range){address, address + 1}, &self->tree, range_compare);
    if (!found)
        return label_entry("(generated code)");
    if (!(*found)->entry.owner)
        (*found)->entry = label_entry((*found)->name);
    return (*found)->entry;
}

void perf_map_free(perf_map *self)
{
    if (self->file)
        fclose(self->file);
    tdestroy(self->tree, free);
}
