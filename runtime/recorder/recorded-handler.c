/* A sample is the registers and a copy of the stack. */
#include "runtime/recorder/recorded.h"
#include "runtime/sampler/pulse-clocks.h"

#include <errno.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

enum {
    LONGEST_COPY = RELAY_LANE_BYTES - sizeof(relay_record) - sizeof(relay_stack),
    PAGE_PART = 4096, /* divides any page size */
    UNKNOWN_STACK_PARTS = 16,
    /* Copying takes about a fortieth of this, so a thread with a large stack is sampled less often. */
    REST_NS_PER_BYTE = 4,
    STACKS_PER_NAME = 256,
};

void (*_Atomic recorded_library_handler)(int, siginfo_t *, void *);

void recorded_stop_clocks(void)
{
    void *page = __atomic_exchange_n(&recorded_self.perf_page, NULL, __ATOMIC_RELAXED);
    if (page)
        syscall(SYS_munmap, page, (size_t)PAGE_PART);
    if (__atomic_exchange_n(&recorded_self.has_timer, false, __ATOMIC_RELAXED))
        timer_delete(recorded_self.timer);
}

void recorded_read_name(void)
{
    syscall(SYS_prctl, PR_GET_NAME, recorded_self.facts.name);
}

/* Where a coroutine's stack ends is not known, so it is copied for as far as it can be read. The kernel
 * stops at the first part that cannot. */
static size_t copy_unknown_stack(char *copy, uintptr_t low)
{
    struct iovec parts[UNKNOWN_STACK_PARTS], whole = {copy, 0};
    for (int i = 0; i < UNKNOWN_STACK_PARTS; i++) {
        const uintptr_t at = low + whole.iov_len;
        parts[i] = (struct iovec){(void *)at, PAGE_PART - at % PAGE_PART};
        whole.iov_len += parts[i].iov_len;
    }
    long size = syscall(SYS_process_vm_readv, recorded_self.facts.thread, &whole, 1UL, parts,
                        (unsigned long)UNKNOWN_STACK_PARTS, 0UL);
    return size > 0 ? (size_t)size : 0;
}

static void send_stack(uint64_t cpu_ns, bool from_perf, const void *context)
{
    const address_range stack = recorded_self.facts.stack;
    cpu_registers registers;
    cpu_registers_from_signal(&registers, context);
    const uintptr_t sp = registers.value[CPU_SP];
    uintptr_t low = (sp - CPU_RED_ZONE) & -sizeof sp;
    const bool is_known = range_holds(stack, sp, 1);
    low = is_known && low < stack.low ? stack.low : low;
    size_t size = is_known ? stack.high - low : (size_t)UNKNOWN_STACK_PARTS * PAGE_PART;
    size = size < LONGEST_COPY ? size : LONGEST_COPY;

    draft sample;
    relay_stack *body = draft_begin(&sample, RELAY_STACK, cpu_ns, sizeof *body + size);
    if (!body)
        return;
    if (is_known)
        system_copy_frames(body->bytes, low, size);
    else
        size = copy_unknown_stack(body->bytes, low);
    body->pulses = from_perf ? recorded_self.missed_pulses : 0;
    body->registers = registers;
    body->copied = (address_range){low, low + size};
    draft_send(&sample, sizeof *body + size);
    recorded_self.missed_pulses = 0;
    recorded_self.rest_until_cpu_ns = cpu_ns + REST_NS_PER_BYTE * size;
}

static void on_pulse(bool from_perf, const void *context)
{
    recorded_thread *self = &recorded_self;
    if (recorded_relay->is_closed) {
        recorded_stop_clocks();
        return;
    }
    if (self->perf_page && !from_perf && !pulse_tick_was_in_kernel(&self->kernel_ns))
        return;
    self->missed_pulses += from_perf;
    const uint64_t cpu_ns = pulse_own_cpu_ns();
    if (cpu_ns < self->rest_until_cpu_ns)
        return;
    /* Threads mostly name themselves early. */
    const uint64_t turn = self->stacks++ % STACKS_PER_NAME;
    if ((turn & (turn - 1)) == 0)
        recorded_read_name();
    recorded_list_images(false);
    send_stack(cpu_ns, from_perf, context);
}

/* A cancelled thread does not come back, and runs its destructors with the mask that it had. */
static void pass_on(int number, siginfo_t *info, ucontext_t *context)
{
    if (!recorded_library_handler)
        return;
    syscall(SYS_rt_sigprocmask, SIG_SETMASK, &context->uc_sigmask, NULL, sizeof(uint64_t));
    recorded_library_handler(number, info, context);
}

void recorded_on_signal(int number, siginfo_t *info, void *context)
{
    const bool from_perf = info->si_code == POLL_IN;
    if (!from_perf && (info->si_code != SI_TIMER || info->si_value.sival_ptr != &recorded_relay)) {
        pass_on(number, info, context);
    } else if (recorded_self.facts.thread) {
        int saved_errno = errno;
        on_pulse(from_perf, context);
        errno = saved_errno;
    }
}
