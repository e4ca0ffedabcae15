/* The runtime calls a goroutine `g` and a thread `m`. Whatever is read of them is checked before it is
 * believed, since a register may hold something else by now, and the layout of `m` varies between versions.
 */
#include "runtime/unwind/go-stacks.h"

enum { WORD = 8, DWARF_R14 = 14 };
/* g.stack.hi, g.m, and g.sched, which is where it stopped and ends with the g itself. */
enum { G_STACK_HIGH = 8, G_THREAD = 48, G_SAVED_SP = 56, G_SAVED_PC = 64, G_SAVED_SELF = 72 };
/* m.g0, and the places at which m.curg may be. */
enum { M_SYSTEM_GOROUTINE = 0, M_FIRST_CURRENT = 184, M_LAST_CURRENT = 200 };
/* The functions that move between stacks are shorter, even along with the entry that follows morestack. */
enum { ROUTINE_BYTES = 512 };

uintptr_t go_goroutine_register(const cpu_registers *registers)
{
    const int role = cpu_role_of(DWARF_R14);
    return role < 0 ? 0 : registers->value[role];
}

static bool is_goroutine(stack_walk *walk, uintptr_t address)
{
    return address && walk_read(walk, address + G_SAVED_SELF) == address;
}

/* The user's goroutine that the thread is working for, or zero. */
static uintptr_t current_goroutine(stack_walk *walk)
{
    const uintptr_t thread = walk->goroutine ? walk_read(walk, walk->goroutine + G_THREAD) : 0;
    for (uintptr_t offset = M_FIRST_CURRENT; thread && offset <= M_LAST_CURRENT; offset += WORD) {
        const uintptr_t found = walk_read(walk, thread + offset);
        if (is_goroutine(walk, found) && walk_read(walk, found + G_THREAD) == thread &&
            found != walk_read(walk, thread + M_SYSTEM_GOROUTINE))
            return found;
    }
    return 0;
}

/* Whether the caller's pc follows a call to the function that the walk is in. */
static bool has_called(const profiled_process *process, const stack_walk *walk, const cpu_registers *caller)
{
    const uintptr_t callee = walk_called_from(process, walk, caller->value[CPU_PC]);
    return walk->registers.value[CPU_PC] - callee + ROUTINE_BYTES < (uintptr_t)2 * ROUTINE_BYTES;
}

static uintptr_t frame_size(const unwind_rule *rule)
{
    return (uintptr_t)(rule->where[CPU_PC] >> LOCATION_OFFSET_SHIFT);
}

/* Applies the rule to the stack pointer that the function had before it moved. */
static bool step_from(const profiled_process *process, stack_walk *walk, const unwind_rule *rule,
                      uintptr_t sp, cpu_registers *caller)
{
    const uintptr_t top = sp + frame_size(rule);
    caller->value[CPU_SP] = top + WORD;
    caller->value[CPU_PC] = walk_read(walk, top);
    caller->value[CPU_FP] = top > sp ? walk_read(walk, top - WORD) : walk->registers.value[CPU_FP];
    return has_called(process, walk, caller);
}

/* If C calls back into Go, the goroutine's stack may be moved, and rbp then points into the old one. So
 * asmcgocall keeps the goroutine, and how deep its stack was. Older versions keep them further up. */
static bool step_from_c(const profiled_process *process, stack_walk *walk, const unwind_rule *rule,
                        cpu_registers *caller)
{
    static const uint8_t OFFSETS[] = {0, 40};
    for (size_t i = 0; i < sizeof OFFSETS; i++) {
        const uintptr_t kept = walk->registers.value[CPU_SP] + OFFSETS[i];
        const uintptr_t depth = walk_read(walk, kept), goroutine = walk_read(walk, kept + WORD);
        /* If it was on the thread's stack already, it keeps no goroutine, and the stack pointer itself. */
        const uintptr_t sp = is_goroutine(walk, goroutine) ? walk_read(walk, goroutine + G_STACK_HIGH) - depth
                             : goroutine                   ? 0
                                                           : depth;
        if (sp && step_from(process, walk, rule, sp, caller))
            return true;
    }
    return false;
}

bool go_find_caller(const profiled_process *process, stack_walk *walk, const unwind_rule *rule,
                    cpu_registers *caller)
{
    const uintptr_t sp = walk->registers.value[CPU_SP], record = walk->registers.value[CPU_FP];
    const unsigned kind = rule->flags & RULE_GO_SWITCHES;
    *caller = (cpu_registers){0};
    if (kind == RULE_GO_CALLS_C && !walk->interrupted)
        return step_from_c(process, walk, rule, caller);
    if (frame_size(rule)) {
        caller->value[CPU_SP] = record + (uintptr_t)2 * WORD;
        caller->value[CPU_PC] = walk_read(walk, record + WORD);
        caller->value[CPU_FP] = walk_read(walk, record);
        return caller->value[CPU_PC];
    }
    /* A function without a frame may not have moved yet. If it has, it left the goroutine's place in g.sched.
     */
    if (walk->interrupted && step_from(process, walk, rule, sp, caller))
        return true;
    const uintptr_t goroutine = current_goroutine(walk);
    if (!goroutine)
        return false;
    if (kind != RULE_GO_GROWS_STACK)
        return step_from(process, walk, rule, walk_read(walk, goroutine + G_SAVED_SP), caller);
    *caller = (cpu_registers){{[CPU_SP] = walk_read(walk, goroutine + G_SAVED_SP),
                               [CPU_PC] = walk_read(walk, goroutine + G_SAVED_PC)}};
    return has_called(process, walk, caller);
}
