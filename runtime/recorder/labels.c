#include "runtime/recorder/labels.h"
#include "runtime/process/code.h"
#include "runtime/recorder/recorded.h"
#include "runtime/support/clock.h"
#include "runtime/support/lock.h"

#include <fcntl.h>
#include <inttypes.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* A label is a frame that has only a name. It is registered as a function of one byte, at an address where no
 * process can have code. */
#define FIRST_LABEL_ADDRESS (UINT64_C(1) << 60)

typedef struct {
    uint64_t function;
    lapse_entry entry;
} label;

typedef struct {
    address_range range;
    lapse_entry entry; /* made at the first sample */
    char name[];
} mapped_name;

/* An address that was sampled before there was a map. */
typedef struct {
    uint64_t address;
    lapse_entry entry;
} unnamed_place;

/* Each takes about 300 bytes, which are never freed. */
enum { MOST_UNNAMED_PLACES = 200000 };

static const char UNNAMED[] = "(generated code)";

static lapse_entry new_label(lapse_function function)
{
    static uintptr_t next_address = FIRST_LABEL_ADDRESS;
    lapse_entry entry = {next_address++, 0, LAPSE_ENTRY_PC};
    lapse_code_register_function(function, (const void *)entry.value, 1, &(lapse_code_row){0}, 1,
                                 &entry.owner);
    return entry;
}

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
    if (!found->entry.owner)
        found->entry = new_label(function);
    return found->entry;
}

/* The last of the ids under `NSpid` is the one that the process knows itself by. */
static void locate(perf_map *self)
{
    enum { STAT_START_TIME = 22 };
    char path[sizeof "/proc/-2147483648/root/tmp"];
    snprintf(path, sizeof path, "/proc/%d/root/tmp", self->process);
    self->is_located = true;
    self->directory = open(path, O_PATH | O_DIRECTORY | O_CLOEXEC);
    const uint64_t started =
        thread_stat_field(proc_read_once(self->process, self->process, "stat", NULL), STAT_START_TIME);
    self->since =
        time(NULL) -
        (time_t)(clock_read_ns(CLOCK_BOOTTIME) / NS_PER_SECOND - started / (uint64_t)sysconf(_SC_CLK_TCK)) -
        1;
    const char *status = proc_read_once(self->process, self->process, "status", NULL);
    char *ids = strstr(status, "\nNSpid:");
    self->user = (uid_t)proc_number_after(status, "\nUid:", 10);
    self->inner_id = self->process;
    for (ids = ids ? strchr(ids, '\t') : NULL; ids && *ids == '\t';)
        self->inner_id = (pid_t)strtol(ids, &ids, 10);
}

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

/* The JIT may be in the middle of the last line. That line is used as it is, and read again next time. */
static void read_new_lines(perf_map *self)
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

static void update(perf_map *self)
{
    if (!self->is_located)
        locate(self);
    self->file = self->file ? self->file : open_map(self);
    if (self->file)
        read_new_lines(self);
}

static mapped_name *find_name(const perf_map *self, uintptr_t address)
{
    mapped_name **found = tfind(&(address_range){address, address + 1}, &self->tree, range_compare);
    return found ? *found : NULL;
}

perf_map perf_map_new(pid_t process)
{
    return (perf_map){.process = process, .unnamed = TABLE_OF(unnamed_place, sizeof(uint64_t))};
}

/* Each address gets a label of its own, which is renamed if the JIT writes a map later. */
static lapse_entry unnamed_entry(perf_map *self, uintptr_t address)
{
    static size_t count;
    lapse_function function = 0;
    const uint32_t position = count < MOST_UNNAMED_PLACES
                                  ? table_intern(&self->unnamed, &(unnamed_place){.address = address})
                                  : TABLE_NONE;
    if (position == TABLE_NONE)
        return label_entry(UNNAMED);
    unnamed_place *place = (unnamed_place *)self->unnamed.items + position;
    if (!place->entry.owner && lapse_function_register(UNNAMED, "", false, &function) == LAPSE_OK) {
        place->entry = new_label(function);
        count++;
    }
    return place->entry;
}

lapse_entry perf_map_entry(perf_map *self, uintptr_t address, uint64_t round)
{
    if (self->read_round != round) {
        self->read_round = round;
        update(self);
    }
    mapped_name *found = find_name(self, address);
    if (!found)
        return unnamed_entry(self, address);
    if (!found->entry.owner)
        found->entry = label_entry(found->name);
    return found->entry;
}

static void name_late(perf_map *self)
{
    const unnamed_place *places = self->unnamed.items;
    update(self);
    for (uint32_t i = 0; i < self->unnamed.count; i++) {
        const mapped_name *found = places[i].entry.owner ? find_name(self, places[i].address) : NULL;
        lapse_function function = 0;
        if (!found || lapse_function_register(found->name, "", false, &function) != LAPSE_OK)
            continue;
        lock_take(LOCK_CODE);
        code_record_of(places[i].entry.owner)->description.function = function;
        lock_drop(LOCK_CODE);
    }
}

void perf_map_close(perf_map *self)
{
    if (self->unnamed.count)
        name_late(self);
    if (self->file)
        fclose(self->file);
    tdestroy(self->tree, free);
    table_clear(&self->unnamed);
    if (self->is_located && self->directory >= 0)
        close(self->directory);
    *self = perf_map_new(self->process);
}
