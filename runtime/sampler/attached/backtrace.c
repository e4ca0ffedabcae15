#include "runtime/process/code.h"
#include "runtime/sampler/attached/attached.h"
#include "runtime/unwind/resolve.h"
#include "runtime/unwind/unwind.h"

#include <errno.h>

__attribute__((noinline)) size_t lapse_backtrace(lapse_thread *thread, const void *signal_context,
                                                 unsigned flags, lapse_entry *entries, size_t capacity,
                                                 lapse_walk_end *end)
{
    int saved_errno = errno;
    const sampled_thread *self = thread ? &attached_of_host(thread)->common : thread_self;
    stack_walk walk = {.entries = entries, .capacity = entries ? capacity : 0};
    code_prepare();
    if (self)
        walk.stack = self->stack;
    if (self && self->source == &attached_source && !(flags & LAPSE_BACKTRACE_NO_MARKERS))
        walk.marker = (uintptr_t)attached_of(self)->host.frame;
    walk.interrupted = signal_context != NULL;
    walk.skip_first = !signal_context;
    if (signal_context)
        cpu_registers_from_signal(&walk.registers, signal_context);
    else
        cpu_registers_here(&walk.registers);
    if (!rec_backtrace_ctx(&own_process, &walk, signal_context ? resolve_rule_or_give_up : resolve_rule))
        walk_cut(&walk, 0);
    if (end)
        *end = walk.end;
    errno = saved_errno;
    return walk.length;
}
