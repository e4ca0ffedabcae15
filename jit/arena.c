#include "jit/arena.h"
#include "jit/host.h"

#include <stdatomic.h>
#include <stdlib.h>

enum { ARENA_BYTES = 1 << 30, CLASS_COUNT = 19 };

/* A run of pages, whose number is two to the power of its class. */
struct Pages {
    char *start;
    size_t used;
    unsigned class;
    Pages *next;
};

static char *_Atomic base;
static size_t used;
static Pages *free_runs[CLASS_COUNT];

static size_t bytes_of(unsigned class)
{
    return host_page_size() << class;
}

static Pages *take_run(unsigned class)
{
    Pages *run = free_runs[class];
    if (run) {
        free_runs[class] = run->next;
        return run;
    }
    if (!base)
        base = host_reserve_code(ARENA_BYTES);
    run = base && bytes_of(class) <= ARENA_BYTES - used ? malloc(sizeof *run) : NULL;
    if (run) {
        *run = (Pages){.start = base + used, .class = class};
        used += bytes_of(class);
    }
    return run;
}

void *arena_allocate(Pages **pages, size_t size, size_t alignment)
{
    if (size > ARENA_BYTES || alignment > host_page_size())
        return NULL;
    Pages *run = *pages;
    size_t offset = run ? (run->used + alignment - 1) / alignment * alignment : 0;
    if (!run || offset + size > bytes_of(run->class)) {
        unsigned class = 0;
        while (bytes_of(class) < size)
            class += 1;
        run = take_run(class);
        if (!run)
            return NULL;
        run->next = *pages;
        *pages = run;
        offset = 0;
        if (!host_protect_code(run->start, bytes_of(class), CODE_WRITABLE))
            return NULL;
    }
    run->used = offset + size;
    return run->start + offset;
}

bool arena_seal(const Pages *pages)
{
    for (const Pages *run = pages; run; run = run->next) {
        if (!host_protect_code(run->start, bytes_of(run->class), CODE_EXECUTABLE))
            return false;
        __builtin___clear_cache(run->start, run->start + run->used);
    }
    return true;
}

void arena_free(Pages *pages)
{
    while (pages) {
        Pages *run = pages;
        pages = run->next;
        run->next = free_runs[run->class];
        free_runs[run->class] = run;
    }
}

bool arena_contains(uintptr_t address)
{
    return base && address - (uintptr_t)base < ARENA_BYTES;
}
