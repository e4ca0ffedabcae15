#include "runtime/vm/os/os.h"

#include <signal.h>
#include <sys/ucontext.h>
#include <unistd.h>

const bool os_has_fork = true;

size_t os_normalize_path(char *path)
{
    return path[0] == '/';
}

/* The build names the member, which differs with each system and CPU. */
uintptr_t os_interrupted_pc(const void *signal_context)
{
    return (uintptr_t)((const ucontext_t *)signal_context)->CONTEXT_PC;
}

void os_host_name(char *name, size_t size)
{
    gethostname(name, size);
}
