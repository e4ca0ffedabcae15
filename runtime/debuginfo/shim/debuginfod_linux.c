/* libdebuginfod brings curl and some thirty other libraries with it, so it is loaded only when it has work.
 */
#include "runtime/debuginfo/shim/debuginfod.h"
#include "runtime/debuginfo/shim/large_stack.h"
#include "runtime/objects/object_file.h"

#include <dlfcn.h>
#include <elfutils/debuginfod.h>
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#define CALL(name) ((__typeof__(name) *)dlsym(library, #name))

typedef struct {
    const char *build_id;
    size_t size;
    lapse_object found;
} request;

/* A server that has timed out once would make every other file wait as long. */
static bool has_timed_out;

static void *fetch(void *argument)
{
    static debuginfod_client *client;
    request *self = argument;
    void *library = dlopen("libdebuginfod.so.1", RTLD_LAZY | RTLD_LOCAL);
    if (library && !client)
        client = CALL(debuginfod_begin)();
    if (!client)
        return NULL;
    char *path = NULL;
    const int descriptor = CALL(debuginfod_find_debuginfo)(client, (const unsigned char *)self->build_id,
                                                           (int)self->size, &path);
    has_timed_out = descriptor == -ETIME;
    if (descriptor >= 0) {
        close(descriptor);
        self->found = object_file_map(path);
    }
    free(path);
    return NULL;
}

lapse_object debuginfod_fetch(const char *build_id, size_t size)
{
    request self = {build_id, size, {0}};
    if (!has_timed_out)
        run_on_large_stack(fetch, &self);
    return self.found;
}
