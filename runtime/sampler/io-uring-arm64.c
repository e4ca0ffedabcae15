/* The call's result has overwritten its first argument, so it cannot be made again. */
#include "runtime/sampler/io-uring.h"

#include <sys/syscall.h>
#include <ucontext.h>

enum { CALL_NUMBER_REGISTER = 8 };

/* Other code may have the number in that register by chance, which costs only some detail. */
bool io_uring_undo_interruption(void *context)
{
    return ((const ucontext_t *)context)->uc_mcontext.regs[CALL_NUMBER_REGISTER] == SYS_io_uring_enter;
}
