/* What the shim takes from other libraries on Linux. Mach-O has no compressed sections and no build ids, and
 * the system demangles only C++. */
#include "runtime/debuginfo/shim/debuginfod.h"
#include "runtime/debuginfo/shim/demangle.h"
#include "runtime/debuginfo/shim/expansion.h"

#include <stdlib.h>
#include <string.h>

char *__cxa_demangle(const char *symbol, char *buffer, size_t *size, int *status);

const char *demangle(const char *symbol)
{
    static char *latest;
    free(latest);
    latest = strncmp(symbol, "_Z", 2) == 0 ? __cxa_demangle(symbol, NULL, NULL, NULL) : NULL;
    return latest;
}

lapse_object debuginfod_fetch(const char *build_id, size_t size)
{
    (void)build_id, (void)size;
    return (lapse_object){0};
}

expansion *expansion_begin(const object_section *section, const uint8_t **bytes)
{
    (void)section, (void)bytes;
    return NULL;
}

uint64_t expansion_reach(expansion *self, uint64_t size)
{
    (void)self, (void)size;
    return 0;
}

void expansion_end(expansion *self)
{
    (void)self;
}

lapse_object expansion_of_xz(const lapse_object *stream)
{
    (void)stream;
    return (lapse_object){0};
}
