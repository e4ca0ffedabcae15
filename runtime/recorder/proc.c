/* Reading the files that /proc has for a thread of another process. */
#include "runtime/recorder/recorded.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

enum { READ_BYTES = 64 * 1024 };

static int open_file(pid_t process, pid_t thread, const char *name)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/task/%d/%s", process, thread, name);
    return open(path, O_RDONLY | O_CLOEXEC);
}

/* A list comes a page at a time, and any other file in one piece. */
static char *read_text(int file, bool is_list, size_t *size)
{
    static char *text, nothing[1];
    static size_t capacity;
    *size = 0;
    for (ssize_t part = 1; part > 0 && (is_list || !*size); *size += part > 0 ? (size_t)part : 0) {
        if (capacity <= *size + READ_BYTES) {
            char *larger = realloc(text, 2 * (*size + READ_BYTES));
            if (!larger) {
                *size = 0;
                return nothing;
            }
            text = larger;
            capacity = 2 * (*size + READ_BYTES);
        }
        part = pread(file, text + *size, READ_BYTES, (off_t)*size);
    }
    text[*size] = '\0';
    return text;
}

char *proc_read_once(pid_t process, pid_t thread, const char *name, size_t *size)
{
    size_t unused;
    const int file = open_file(process, thread, name);
    char *text = read_text(file, size, size ? size : &unused);
    if (file >= 0)
        close(file);
    return text;
}

char *proc_read(recorded_thread *thread, proc_file which)
{
    static const char *const names[PROC_FILE_COUNT] = {"schedstat", "sched", "syscall", "children"};
    size_t size;
    if (thread->files[which] < 0)
        thread->files[which] = open_file(thread->process->memory.base.id, thread->id, names[which]);
    return read_text(thread->files[which], which == PROC_CHILDREN, &size);
}

void proc_close(recorded_thread *thread)
{
    for (proc_file which = 0; which < PROC_FILE_COUNT; which++) {
        if (thread->files[which] >= 0)
            close(thread->files[which]);
        thread->files[which] = -1;
    }
}

uint64_t proc_number_after(const char *text, const char *label, int base)
{
    const char *found = strstr(text, label), *colon = found ? strchr(found, ':') : NULL;
    return colon ? strtoumax(colon + 1, NULL, base) : 0;
}

/* The second field is the name, in parentheses, and may hold anything. */
uint64_t proc_stat_field(const char *text, int number)
{
    const char *field = strrchr(text, ')');
    for (int i = 2; field && i < number; i++)
        field = strchr(field + 1, ' ');
    return field ? strtoumax(field, NULL, 10) : 0;
}
