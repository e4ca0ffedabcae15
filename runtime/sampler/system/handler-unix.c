#include "runtime/sampler/system/handler-unix.h"
#include "runtime/sampler/adopted/adopted.h"
#include "runtime/sampler/threads/thread.h"

#include <errno.h>
#include <sched.h>

struct sigaction handler_previous;
_Atomic int handler_last_cpu = -1;
SYSTEM_THREAD_LOCAL sampled_thread *thread_self;

static void pass_on(int number, siginfo_t *info, void *context)
{
    if (handler_previous.sa_handler == SIG_DFL || handler_previous.sa_handler == SIG_IGN)
        return;
    if (handler_previous.sa_flags & SA_SIGINFO)
        handler_previous.sa_sigaction(number, info, context);
    else
        handler_previous.sa_handler(number);
}

/* Pending signals merge, so any signal may have to answer a request. But not while the request's own is
 * yet to be sent: the thread would feel free to leave hosted code, and meet that one in a system call. */
static void answer(sampled_thread *thread, bool is_request, const void *context)
{
    cpu_registers registers;
    cpu_registers_from_signal(&registers, context);
    uint64_t word = thread->word;
    if (word_is_hosted(word) && word & WORD_REQUESTED && (is_request || !thread->sending) &&
        thread_claim_request(thread, word)) {
        lease_accept(thread, cpu_landing_of(context));
        capture_interrupted(thread, &registers);
    } else if (!is_request && !lease_serve(thread, &registers, cpu_landing_of(context))) {
        capture_unasked(thread, word, &registers);
    }
}

void handler_on_signal(int number, siginfo_t *info, void *context)
{
    int saved_errno = errno;
    bool carries_value = info->si_code == SI_QUEUE || info->si_code == SI_TIMER;
    /* Urgent data on a socket comes with another code than perf's clock does. */
    bool from_perf = info->si_code == POLL_IN;
    bool ours = from_perf || (carries_value && info->si_value.sival_ptr == &handler_previous);
    handler_is_running = true;
    if (thread_self)
        answer(thread_self, ours && info->si_code == SI_QUEUE, context);
    else if (adopted_self && ours)
        adopted_queue_stack(adopted_self, from_perf, context);
    handler_is_running = false;
    atomic_store_explicit(&handler_last_cpu, sched_getcpu(), memory_order_relaxed);
    errno = saved_errno;
    if (!ours)
        pass_on(number, info, context);
}
