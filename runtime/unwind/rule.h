/* An unwind rule says how to get a caller's registers from those at one instruction. */
#ifndef LAPSE_UNWIND_RULE_H
#define LAPSE_UNWIND_RULE_H

#include "runtime/api/lapse.h"
#include "runtime/unwind/cpu.h"

#include <stdbool.h>
#include <stdint.h>

/* A register plus an offset, or the word at that address. From the lowest bit up it holds the role of the
 * register, the bit LOCATION_INDIRECT, and the offset. */
typedef int32_t location;

enum {
    LOCATION_BASE = 31,
    LOCATION_INDIRECT = 32,
    LOCATION_OFFSET_SHIFT = 6,
    LOCATION_OFFSET_LIMIT = 1 << 25, /* what the remaining bits hold: frames of up to 32 MB */
};

static inline location location_of(int base, int32_t offset, bool indirect)
{
    return offset * (1 << LOCATION_OFFSET_SHIFT) + (indirect ? LOCATION_INDIRECT : 0) + base;
}

/* The location of CPU_FRAME alone may have a base past the registers. It stands for the stack pointer plus
 * eight times a register, which is where OpenSSL's multiplication keeps its caller's stack pointer. */
static inline int location_indexed_base(int index_role)
{
    return CPU_REGISTER_COUNT + index_role - CPU_FIRST_OTHER;
}

enum {
    RULE_MISSING = 1,     /* the code has no usable unwind data */
    RULE_ROOT = 2,        /* there is no caller */
    RULE_SIGNAL = 4,      /* the caller was interrupted, and may be on another stack */
    RULE_GUESSED = 8,     /* holds only for an interrupted frame */
    RULE_UNLOADABLE = 16, /* holds only while the owner is still the image at this address */
    RULE_RECORD = 32,     /* follows a chain of frame records, whose last one holds a zero */
    /* Two bits say in which way a function of Go's may have moved to another stack. The locations are then
     * for the stack pointer that it had before. */
    RULE_GO_MOVES_STACK = 64,
    RULE_GO_CALLS_C = 128,
    RULE_GO_GROWS_STACK = 192,
    RULE_GO_SWITCHES = 192,
};

typedef struct unwind_rule {
    location where[CPU_TRACKED_COUNT + 1]; /* by role. Unless CPU_FRAME is zero, the others may use it */
    lapse_code owner;
    uint32_t flags;
} unwind_rule;

/* A frame record is the caller's frame pointer, followed by the return address. This makes a rule step
 * through the record that a register points at. */
static inline void rule_use_frame_record(unwind_rule *rule, int base)
{
    rule->where[CPU_FP] = location_of(base, 0, true);
    rule->where[CPU_PC] = location_of(base, sizeof(uintptr_t), true);
    rule->where[CPU_SP] = location_of(base, 2 * sizeof(uintptr_t), false);
}

#endif
