#include "runtime/recorder/watch.h"
#include "runtime/sampler/system/proc-linux.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { TEXT_BYTES = 256, UNKNOWN_STACK_COPY = 64 * 1024 };
enum { REFUSED = -1, NOT_OPENED = -2, PLENTIFUL_DESCRIPTORS = 512 };

watch watch_new(pid_t process, pid_t thread)
{
    return (watch){process, thread, {NOT_OPENED, NOT_OPENED, NOT_OPENED, NOT_OPENED}};
}

void watch_spare_descriptors(watch *self)
{
    for (int i = WATCH_TIMES + 1; i < WATCH_FILE_COUNT; i++)
        if (self->files[i] >= PLENTIFUL_DESCRIPTORS) {
            close(self->files[i]);
            self->files[i] = NOT_OPENED;
        }
}

void watch_close(watch *self)
{
    for (int i = 0; i < WATCH_FILE_COUNT; i++)
        if (self->files[i] >= 0)
            close(self->files[i]);
}

static ssize_t read_file(watch *self, watch_file which, void *into, size_t size, uintptr_t offset)
{
    static const char *const names[] = {[WATCH_TIMES] = "schedstat",
                                        [WATCH_CALL] = "syscall",
                                        [WATCH_STATE] = "stat",
                                        [WATCH_MEMORY] = "mem"};
    if (self->files[which] == NOT_OPENED) {
        char path[TEXT_BYTES];
        snprintf(path, sizeof path, "/proc/%d/task/%d/%s", self->process, self->thread, names[which]);
        self->files[which] = self->process ? open(path, O_RDONLY | O_CLOEXEC) : REFUSED;
    }
    return self->files[which] == REFUSED ? -1 : pread(self->files[which], into, size, (off_t)offset);
}

static bool read_text(watch *self, watch_file which, char text[TEXT_BYTES])
{
    ssize_t length = read_file(self, which, text, TEXT_BYTES - 1, 0);
    text[length > 0 ? length : 0] = '\0';
    return length > 0;
}

bool watch_read_times(watch *self, watch_times *times)
{
    char text[TEXT_BYTES], *next = text;
    if (!read_text(self, WATCH_TIMES, text))
        return false;
    times->running_ns = strtoumax(next, &next, 10);
    times->ready_ns = strtoumax(next, &next, 10);
    times->turns = strtoumax(next, &next, 10);
    return times->turns != 0;
}

/* The name comes before the state, in parentheses, and may hold anything. */
char watch_read_state(watch *self, char name[RELAY_NAME_BYTES])
{
    char text[TEXT_BYTES];
    const char *last = read_text(self, WATCH_STATE, text) ? strrchr(text, ')') : NULL,
               *first = strchr(text, '(');
    if (!first || !last || !last[1])
        return 0;
    snprintf(name, RELAY_NAME_BYTES, "%.*s", (int)(last - first - 1), first + 1);
    return last[2];
}

bool watch_copy_stack(watch *self, copied_stack *copy)
{
    static char *bytes;
    char text[TEXT_BYTES];
    bytes = bytes ? bytes : system_map(RELAY_LANE_BYTES);
    if (!bytes || !read_text(self, WATCH_CALL, text) || !proc_parse_registers(text, &copy->registers))
        return false;
    const uintptr_t sp = copy->registers.value[CPU_SP];
    const size_t size = range_holds(copy->stack, sp, 1) ? copy->stack.high - sp : UNKNOWN_STACK_COPY;
    const ssize_t copied =
        read_file(self, WATCH_MEMORY, bytes, size < RELAY_LANE_BYTES ? size : RELAY_LANE_BYTES, sp);
    copy->bytes = bytes;
    copy->copied = (address_range){sp, sp + (size_t)copied};
    return copied > 0;
}
