/* Ctrl-C. The interpreter and the waits poll a flag. Compiled code polls nothing: it holds no lock of
 * the runtime's, so the handler raises from inside it. A signal that lands anywhere else is repeated by
 * a timer until one of the two has happened. */
#include "runtime/vm/compiler.h"
#include "runtime/vm/os/os.h"
#include "runtime/vm/thread.h"
#include "runtime/vm/vm.h"

#include <errno.h>
#include <pthread.h>
#include <sys/ucontext.h>

static _Noreturn void raise_pending(const void *signal_context)
{
    current_thread->interrupted = 0;
    os_repeat_interrupt(0);
    error_raise_interrupt(signal_context);
}

void thread_check_interrupt(void)
{
    if (current_thread->interrupted && !current_thread->lock_depth)
        raise_pending(NULL);
}

static void on_interrupt(int number, siginfo_t *info, void *data)
{
    const ucontext_t *context = data;
    Thread *thread = current_thread;
    if (!thread || (os_is_repeat(number, info->si_code) && !thread->interrupted))
        return;
    thread->interrupted = 1;
    const Compiler *compiler = vm_options.compiler;
    uintptr_t pc = os_interrupted_pc(context);
    if (compiler && compiler->owns && compiler->owns(pc) && !thread->lock_depth) {
        pthread_sigmask(SIG_SETMASK, &context->uc_sigmask, NULL);
        raise_pending(context);
    }
    int error = errno;
    os_repeat_interrupt(200000);
    errno = error;
}

void vm_catch_interrupts(void)
{
    const struct sigaction action = {.sa_sigaction = on_interrupt, .sa_flags = SA_SIGINFO};
    int repeat = os_prepare_repeats();
    if (!repeat || sigaction(repeat, &action, NULL) || sigaction(SIGINT, &action, NULL))
        error_raise_message("ErrorException", "cannot catch Ctrl-C");
}
