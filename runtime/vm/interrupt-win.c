/* Ctrl-C. Its handler runs on a thread of its own, and sets the flag that the interpreter and the waits poll.
 */
#include "runtime/vm/thread.h"
#include "runtime/vm/vm.h"

static Thread *listener;

void thread_check_interrupt(void)
{
    if (current_thread->interrupted && !current_thread->lock_depth) {
        current_thread->interrupted = 0;
        error_raise_interrupt(NULL);
    }
}

static void interrupt_if_listener(Thread *thread, void *unused)
{
    (void)unused;
    if (thread == listener)
        thread->interrupted = 1;
}

static void on_interrupt(int number)
{
    (void)number;
    threads_visit(interrupt_if_listener, NULL);
}

void vm_catch_interrupts(void)
{
    listener = current_thread;
    signal(SIGINT, on_interrupt);
}
