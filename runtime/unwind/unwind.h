/* The stack walker. It allocates nothing, takes no lock and survives any register and any rule,
 * so everything here may be called from a signal handler. errno may change. */
#ifndef LAPSE_SAMPLER_UNWIND_H
#define LAPSE_SAMPLER_UNWIND_H

#include "runtime/api/lapse.h"
#include "runtime/support/system.h"
#include "runtime/unwind/cpu.h"
#include "runtime/unwind/rule.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { WALK_CHECKED_IMAGES = 4 };

/* A walk can be put down at a rule that is not cached, and taken up by another thread. */
typedef struct {
    /* The caller sets these and zeroes the rest. */
    cpu_registers registers;
    bool interrupted;     /* the pc is not a return address */
    bool skip_first;      /* the innermost frame is not recorded */
    bool shuns_libraries; /* cached rules of code that can be unloaded count as missing */
    address_range stack;  /* the thread's own */
    uintptr_t marker;     /* the innermost interpreter frame, or zero for a walk without markers */
    uintptr_t stop_at;    /* if not zero, the walk ends short of the frame that holds this address */
    lapse_entry *entries; /* past `capacity`, both ends are kept around a gap */
    size_t capacity;
    /* For another process's stack, in place of system_read. The cache of rules is then passed over. */
    bool (*read_foreign_code)(uintptr_t address, void *into, size_t size);

    /* The results, once the walk has ended. */
    size_t length;
    lapse_walk_end end;
    bool too_deep;

    address_range readable; /* the part of the stack that is known to be mapped */
    uintptr_t shift;        /* from an address in that part to its copy */
    bool begun, off_stack, detached;
    size_t recorded, next_outer, markers_left;
    uintptr_t interrupted_callee; /* the previous frame's pc, if that frame was interrupted */
    unsigned signal_frames;
    lapse_code checked_images[WALK_CHECKED_IMAGES];
} stack_walk;

/* Gives the rule at an address that is not cached, or returns false to put the walk down. */
typedef bool rule_source(uintptr_t address, unwind_rule *rule);

/* Records frames and markers, innermost first. Returns false if it had to put the walk down; it can
 * then be called again, or be followed by walk_cut. `source` may be null. */
bool rec_backtrace_ctx(stack_walk *walk, rule_source *source);

/* The address whose rule the walk needs next. */
uintptr_t walk_address(const stack_walk *walk);
/* The bytes of stack that the walk may still read. */
size_t walk_remaining_bytes(const stack_walk *walk);
/* Copies those bytes to `copy`, from where the walk reads them from now on. */
void walk_detach(stack_walk *walk, void *copy);
/* The same for a walk that is off the thread's stack. Where a coroutine's ends is not known, so it is copied
 * for as far as it can be read and fits. Returns the number of bytes. */
size_t walk_detach_unknown(stack_walk *walk, char *copy, size_t room);
/* Ends the walk at the frame that it has reached, which belongs to `owner`. */
void walk_cut(stack_walk *walk, lapse_code owner);

#endif
