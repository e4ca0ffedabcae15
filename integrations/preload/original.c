#include "integrations/preload/original.h"

#include <dlfcn.h>

static original_functions functions;

static void find_functions(void)
{
#define FIND(name) functions.name = (__typeof__(functions.name))dlsym(RTLD_NEXT, #name)
    ORIGINAL_FUNCTIONS(FIND);
#undef FIND
}

/* Another library's constructor may come before this one's. */
const original_functions *original(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_functions);
    return &functions;
}
