#include "runtime/unwind/copied-stack.h"
#include "runtime/support/lock.h"
#include "runtime/unwind/file-rules.h"
#include "runtime/unwind/resolve.h"

copied_reach copied_stack_walk(const profiled_process *process, uint64_t time_ns, const copied_stack *copy,
                               kept_stack *into, lapse_entry *scratch)
{
    stack_walk walk = {.registers = copy->registers,
                       .interrupted = true,
                       .time_ns = time_ns,
                       .stack = copy->stack,
                       .entries = scratch,
                       .frame_starts = copy->frame_starts,
                       .others = copy->others,
                       .capacity = STACK_ENTRY_LIMIT};
    walk_use_copy(&walk, copy->copied, copy->bytes);
    rec_backtrace_ctx(process, &walk, resolve_rule);
    /* A return address that lay outside the copy was read as zero. */
    if (walk.length > 1 && !scratch[walk.length - 1].value)
        walk.length--;
    kept_stack_set(into, &walk);
    bool has_met_go = false;
    lock_take(LOCK_CODE);
    for (uint32_t i = 0; i < into->stack.length; i++) {
        lapse_entry *entry = &into->memory[i];
        const uintptr_t back = entry->kind == LAPSE_ENTRY_RETURN;
        if (!entry->owner)
            continue;
        const code_place place = process->find_code(process, time_ns, entry->value - back);
        entry->value = place.address + back;
        has_met_go |= place.code && file_rules_are_go(place.code);
    }
    lock_drop(LOCK_CODE);
    return (copied_reach){walk.registers.value[CPU_SP], walk.beyond_copy, walk.too_deep, has_met_go};
}

void copied_stack_add_others(const profiled_process *process, copied_stack *copy)
{
    static other_pages pages;
    pages.source = process;
    pages.count = 0;
    stack_walk walk = {
        .registers = copy->registers, .interrupted = true, .time_ns = PROCESS_NOW, .others = &pages};
    walk_use_copy(&walk, copy->copied, copy->bytes);
    rec_backtrace_ctx(process, &walk, resolve_rule);
    pages.source = NULL;
    copy->others = &pages;
}
