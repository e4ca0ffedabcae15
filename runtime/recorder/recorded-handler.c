/* A sample is the registers and a copy of the stack. */
#include "runtime/recorder/recorded.h"
#include "runtime/sampler/cpu-clocks.h"
#include "runtime/support/clock.h"

#include <errno.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

enum {
    LONGEST_COPY = RELAY_LANE_BYTES - sizeof(relay_record) - sizeof(relay_stack),
    PAGE_PART = 4096, /* divides any page size */
    UNKNOWN_STACK_BYTES = 64 << 10,
    /* Copying takes about a fortieth of this, so a large stack is not copied at every sample. */
    REST_NS_PER_BYTE = 4,
    STACKS_PER_NAME = 256,
};

void (*_Atomic recorded_library_handler)(int, siginfo_t *, void *);

void recorded_stop_perf(void)
{
    void *page = __atomic_exchange_n(&recorded_self.perf_page, NULL, __ATOMIC_RELAXED);
    if (page)
        syscall(SYS_munmap, page, (size_t)PAGE_PART);
}

void recorded_stop_clocks(void)
{
    recorded_stop_perf();
    if (__atomic_exchange_n(&recorded_self.has_timer, false, __ATOMIC_RELAXED))
        timer_delete(recorded_self.timer);
}

void recorded_read_name(void)
{
    syscall(SYS_prctl, PR_GET_NAME, recorded_self.facts.name);
}

long recorded_read(void *copy, uintptr_t address, size_t size)
{
    return syscall(SYS_process_vm_readv, recorded_self.facts.thread, &(struct iovec){copy, size}, 1UL,
                   &(struct iovec){(void *)address, size}, 1UL, 0UL);
}

/* Where a coroutine's stack ends is not known, so it is copied for as far as it can be read. */
static size_t copy_unknown_stack(char *copy, uintptr_t low, size_t size)
{
    const long copied = recorded_read(copy, low, size < UNKNOWN_STACK_BYTES ? size : UNKNOWN_STACK_BYTES);
    return copied > 0 ? (size_t)copied : 0;
}

/* The stack pointer may have passed the end of the stack, or a guard page that the program put inside it. So
 * the kernel copies what has not been read before, where it agrees to. */
static bool copy_own_stack(char *copy, uintptr_t low, size_t size)
{
    recorded_thread *self = &recorded_self;
    if (low < self->readable_from) {
        const long copied = recorded_read(copy, low, size);
        if (copied == (long)size && low + size >= self->readable_from)
            self->readable_from = low & -(uintptr_t)PAGE_PART;
        if (copied >= 0 || errno == EFAULT)
            return copied == (long)size;
    }
    system_copy_frames(copy, low, size);
    return true;
}

/* The red zone, below the stack pointer, may lie in a page that does not exist. */
static address_range copy_stack(char *copy, uintptr_t sp, uintptr_t low, size_t size, bool is_own)
{
    if (is_own && copy_own_stack(copy, low, size))
        return (address_range){low, low + size};
    const uintptr_t page = sp & -(uintptr_t)PAGE_PART;
    const size_t copied = copy_unknown_stack(copy, low, size);
    return copied || low >= page ? (address_range){low, low + copied}
                                 : copy_stack(copy, sp, page, size - (page - low), is_own);
}

/* A recorder that was killed has not closed the relay. */
static void note_loss(uint64_t cpu_ns)
{
    recorded_self.facts.lost_cpu_ns = cpu_ns;
    if (recorded_recorder && syscall(SYS_kill, recorded_recorder, 0) != 0 && errno == ESRCH)
        recorded_relay->is_closed = true;
}

/* Only the time on large stacks brings the next copy nearer, or the way into them would be sampled most. */
static bool is_copy_due(size_t size, uint64_t cpu_ns)
{
    recorded_self.uncopied_ns += cpu_ns - recorded_self.signal_cpu_ns;
    return recorded_self.uncopied_ns >= REST_NS_PER_BYTE * size;
}

static void send_stack(uint64_t cpu_ns, bool from_perf, const void *context)
{
    const address_range stack = recorded_self.facts.stack;
    cpu_registers registers;
    cpu_registers_from_signal(&registers, context);
    const uintptr_t sp = registers.value[CPU_SP];
    uintptr_t low = (sp - CPU_RED_ZONE) & -sizeof sp;
    const bool is_own = range_holds(stack, sp, 1);
    low = is_own && low < stack.low ? stack.low : low;
    size_t size = is_own ? stack.high - low : UNKNOWN_STACK_BYTES;
    size = size < LONGEST_COPY ? size : LONGEST_COPY;
    const bool is_large = is_own && REST_NS_PER_BYTE * size > recorded_relay->interval_ns;
    const bool is_repeat = is_large && !is_copy_due(size, cpu_ns);

    draft sample;
    relay_stack *body = draft_begin(&sample, RELAY_STACK, cpu_ns, sizeof *body + (is_repeat ? 0 : size));
    if (!body) {
        note_loss(cpu_ns);
        return;
    }
    const address_range copied =
        is_repeat ? (address_range){0, 0} : copy_stack(body->bytes, sp, low, size, is_own);
    *body = (relay_stack){from_perf, registers, copied, is_large};
    draft_send(&sample, sizeof *body + copied.high - copied.low);
    if (is_large && copied.high > copied.low)
        recorded_self.uncopied_ns = 0;
}

static void on_clock(bool from_perf, const void *context)
{
    recorded_thread *self = &recorded_self;
    if (recorded_relay->is_closed) {
        recorded_stop_clocks();
        return;
    }
    if (self->perf_page && !from_perf && !cpu_clock_kernel_advance_ns(&self->kernel_ns))
        return;
    const uint64_t cpu_ns = system_own_cpu_ns();
    /* Threads mostly name themselves early. */
    const uint64_t turn = self->stacks++ % STACKS_PER_NAME;
    if ((turn & (turn - 1)) == 0)
        recorded_read_name();
    recorded_list_images(false);
    send_stack(cpu_ns, from_perf, context);
    self->signal_cpu_ns = cpu_ns;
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
    } else if (recorded_self.facts.thread && !recorded_is_confined) {
        int saved_errno = errno;
        on_clock(from_perf, context);
        errno = saved_errno;
    }
}
