/* The registers that a stack walk needs, by role. cpu-*.c, context-*.c and anchor-*.S map them to one CPU.
 * Everything here may be called from a signal handler. */
#ifndef LAPSE_UNWIND_CPU_H
#define LAPSE_UNWIND_CPU_H

#include <stdbool.h>
#include <stdint.h>

enum {
    CPU_SP,
    CPU_FP,
    CPU_KEPT, /* the one other register that rules need in outer frames: rbx, or the link register */
    CPU_PC,
    CPU_TRACKED_COUNT,             /* the registers above are recovered in every frame */
    CPU_FRAME = CPU_TRACKED_COUNT, /* not a register, but a value that a rule computes on the way */
    CPU_FIRST_OTHER,               /* the rest are known only in an interrupted frame */
    CPU_REGISTER_COUNT = 18,
};

enum {
    CPU_RED_ZONE = 128, /* bytes below the stack pointer that a function may still use */
    CPU_CALL_BYTES = 5, /* what cpu_call_target reads */
    CPU_STUB_BYTES = 8, /* what cpu_is_stub reads */
};

typedef struct {
    uintptr_t value[CPU_REGISTER_COUNT];
} cpu_registers;

struct unwind_rule;

/* The bits of a return address that are not its signature, where the CPU authenticates pointers. */
extern const uintptr_t cpu_address_mask;

/* The tracked registers as the caller will have them when this returns. */
void cpu_registers_here(cpu_registers *registers);
/* From the context that the system gives to a signal handler. */
void cpu_registers_from_signal(cpu_registers *registers, const void *context);

typedef enum {
    CPU_LANDED_IN_CODE,
    CPU_LANDED_AFTER_CALL, /* just after a system call that had run to its end */
    CPU_LANDED_BLOCKED,    /* in a system call that the signal interrupted */
} cpu_landing;

/* Where a signal found the thread, from the same context. Linux only. */
cpu_landing cpu_landing_of(const void *context);

/* The role of a register that DWARF numbers, or -1. */
int cpu_role_of(uint64_t dwarf_number);
/* The reverse, which only arm64 needs. */
int cpu_dwarf_number(int role);

/* Whether these instructions jump on to another function without touching the stack. */
bool cpu_is_stub(const uint8_t bytes[CPU_STUB_BYTES]);
/* Where the instruction that ends at `end` calls to, given its bytes. Zero unless it is a direct call. */
uintptr_t cpu_call_target(const uint8_t bytes[CPU_CALL_BYTES], uintptr_t end);
/* The rule at a function's first instruction. */
void cpu_entry_rule(struct unwind_rule *rule);
/* Whether signal handlers return to instructions that have no usable unwind data. */
extern const bool cpu_has_signal_trampoline;
/* Gives the rule if the bytes are those instructions. */
bool cpu_signal_rule(const uint8_t bytes[CPU_STUB_BYTES], struct unwind_rule *rule);
/* Whether a rule from unwind data is one that is known to give false registers. */
bool cpu_rule_is_unusable(const struct unwind_rule *rule);

#endif
