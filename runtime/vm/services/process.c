/* The process: its arguments, environment, clocks, heap and libraries. */
#include "runtime/vm/clock.h"
#include "runtime/vm/ending.h"
#include "runtime/vm/os/os.h"
#include "runtime/vm/services/exit.h"
#include "runtime/vm/services/services.h"
#include "runtime/vm/thread.h"
#include "runtime/vm/vm.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <unistd.h>

static int64_t process_argument_count(void)
{
    return vm_options.argument_count;
}

static const char *process_argument(int64_t index)
{
    return vm_options.arguments[index];
}

static String *process_program_file(void)
{
    return string_from(vm_options.program_file ? vm_options.program_file : "");
}

/* The runtime lock keeps tasks from changing the environment under each other. */
static Value environment_get(const char *name)
{
    runtime_lock();
    const char *text = getenv(name);
    Value value = text ? string_from(text) : value_nothing;
    runtime_unlock();
    return value;
}

static void environment_set(const char *name, const char *text)
{
    runtime_lock();
    if (text ? setenv(name, text, true) : unsetenv(name))
        raise_system_error("setting the environment variable", name);
    runtime_unlock();
}

static Value environment_entry(int64_t index)
{
    runtime_lock();
    char *const *entry = environ;
    for (; *entry && index; index--)
        entry++;
    Value value = *entry ? string_from(*entry) : value_nothing;
    runtime_unlock();
    return value;
}

static int64_t parallel_width(void)
{
    static _Atomic int64_t known;
    if (!known) {
        const char *setting = getenv("JULIA_NUM_THREADS");
        long asked = setting ? strtol(setting, NULL, 10) : 0;
        known = asked > 0 ? asked : os_cpu_count();
    }
    return known;
}

static double clock_seconds(void)
{
    return (double)clock_read(CLOCK_REALTIME) / 1e9;
}

void *library_load(const char *path, int flags)
{
    ending_enter(SECTION_LOADING);
    void *library = dlopen(path, flags);
    ending_leave(SECTION_LOADING);
    return library;
}

static int library_close(void *library)
{
    ending_enter(SECTION_LOADING);
    int failure = dlclose(library);
    ending_leave(SECTION_LOADING);
    return failure;
}

/* A name may be given without its ending. */
static void *library_open(const char *name, bool now, bool global)
{
    int flags = (now ? RTLD_NOW : RTLD_LAZY) | (global ? RTLD_GLOBAL : RTLD_LOCAL);
    void *library = library_load(name, flags);
    return library || strstr(name, LIBRARY_ENDING)
               ? library
               : library_load(string_format("%s" LIBRARY_ENDING, name)->bytes, flags);
}

static String *library_ending(void)
{
    return string_from(LIBRARY_ENDING);
}

const Service process_services[] = {
    SERVICE(process_argument_count),
    SERVICE(process_argument),
    SERVICE(process_program_file),
    SERVICE(environment_get),
    SERVICE(environment_set),
    SERVICE(environment_entry),
    SERVICE(parallel_width),
    SERVICE(clock_seconds),
    SERVICE(clock_nanoseconds),
    SERVICE(heap_collect),
    SERVICE(heap_set_collecting),
    SERVICE(library_open),
    SERVICE(library_ending),
    SERVICE(dlsym),
    SERVICE(library_close),
    SERVICE(dlerror),
    SERVICE(strerror),
    SERVICE(vm_exit),
    {0},
};
