/* Replaces C's `exit` for the whole process. A library that calls it from a ccall would otherwise run LLVM's
 * destructors while another task compiles, and before the report of `lapse profile` is made. */
#include "runtime/vm/ending.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <unistd.h>

void exit(int status)
{
    void (*original)(int) = dlsym(RTLD_NEXT, "exit");
    original(ending_prepare(status));
    _exit(status);
}
