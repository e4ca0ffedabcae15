#include "runtime/unwind/copied-stack.h"
#include "runtime/process/threads.h"
#include "runtime/support/lock.h"
#include "runtime/unwind/blocked.h"
#include "runtime/unwind/resolve.h"

#include <unistd.h>

bool copied_stack_of_blocked(other_process *process, pid_t thread, copied_stack *copy, char *bytes,
                             size_t room)
{
    uintptr_t sp, pc;
    if (!thread_read_blocked(&process->base, thread, &sp, &pc) || !other_process_open_memory(process, thread))
        return false;
    const size_t size = range_holds(copy->stack, sp, 1) ? copy->stack.high - sp : WALK_UNKNOWN_STACK_BYTES;
    const ssize_t copied = pread(process->memory, bytes, size < room ? size : room, (off_t)sp);
    *copy = (copied_stack){{{[CPU_SP] = sp, [CPU_PC] = pc}}, copy->stack, {sp, sp + (size_t)copied}, bytes};
    blocked_find_frame_pointer(&process->base, &copy->registers);
    other_process_close_memory(process);
    return copied > 0;
}

void copied_stack_walk(const profiled_process *process, uint64_t time_ns, const copied_stack *copy,
                       kept_stack *into, lapse_entry *scratch)
{
    stack_walk walk = {.registers = copy->registers,
                       .interrupted = true,
                       .time_ns = time_ns,
                       .stack = copy->stack,
                       .entries = scratch,
                       .capacity = STACK_ENTRY_LIMIT};
    walk_use_copy(&walk, copy->copied, copy->bytes);
    rec_backtrace_ctx(process, &walk, resolve_rule);
    /* A return address that lay outside the copy was read as zero. */
    if (walk.length > 1 && !scratch[walk.length - 1].value)
        walk.length--;
    kept_stack_set(into, &walk);
    lock_take(LOCK_CODE);
    for (uint32_t i = 0; i < into->stack.length; i++) {
        lapse_entry *entry = &into->memory[i];
        const uintptr_t back = entry->kind == LAPSE_ENTRY_RETURN;
        if (entry->owner)
            entry->value = process->find_code(process, time_ns, entry->value - back).address + back;
    }
    lock_drop(LOCK_CODE);
}
