/* The stack walker. It allocates nothing, takes no lock and survives any register and any rule. So for our
 * own process everything here may be called from a signal handler. errno may change. */
#ifndef LAPSE_UNWIND_UNWIND_H
#define LAPSE_UNWIND_UNWIND_H

#include "runtime/process/process.h"
#include "runtime/unwind/rule.h"

enum { WALK_CHECKED_IMAGES = 4 };
/* Where a coroutine's stack ends is not known, so at most this much of it is copied. */
enum { WALK_UNKNOWN_STACK_BYTES = 64 * 1024 };

/* Divides any page size. */
enum { WALK_PAGE_BYTES = 4096 };
enum { WALK_OTHER_PAGES = 64 };

/* Pages of another process that lie outside the copy of a thread's stack: those of the other stacks that its
 * walk leads to. They are right only if they were read while the thread stood still. */
typedef struct {
    const profiled_process *source; /* while it is not null, a page that is missing is read from it */
    size_t count;
    uintptr_t addresses[WALK_OTHER_PAGES];
    char bytes[WALK_OTHER_PAGES][WALK_PAGE_BYTES];
} other_pages;

/* A walk can be paused at a rule that is not cached, and resumed by another thread. */
typedef struct {
    /* The caller sets these and zeroes the rest. */
    cpu_registers registers;
    bool interrupted;      /* the pc is not a return address */
    bool skip_first;       /* the innermost frame is not recorded */
    bool avoids_libraries; /* cached rules of code that can be unloaded count as not cached */
    uint64_t time_ns;      /* when the stack was taken; only for another process */
    address_range stack;   /* the thread's own */
    uintptr_t marker;      /* the innermost interpreter frame, or zero for a walk without markers */
    uintptr_t stop_at;     /* if not zero, the walk ends short of the frame that holds this address */
    lapse_entry *entries;  /* past `capacity`, both ends are kept around a gap */
    size_t capacity;
    uintptr_t
        *frame_starts;   /* if not null, it gets the stack pointer for each of the first `capacity` entries */
    other_pages *others; /* or null */

    /* The results, once the walk has ended. */
    size_t length;
    lapse_walk_end end;
    bool too_deep;
    uintptr_t beyond_copy; /* the first address above a copy that the walk needed, or zero */

    address_range readable; /* the part of the stack that can be read directly */
    uintptr_t shift;        /* from an address in that part to its copy */
    bool begun;
    bool off_stack; /* it began outside `stack`, as on a coroutine's or an alternate stack */
    bool detached;  /* it reads a copy, and nothing else */
    /* Not null once a signal frame has led out of another process's copied stack, as from an alternate stack.
     * The rest is read from that process, whose thread is most likely still in the handler. */
    const profiled_process *live;
    bool has_followed_frame_pointer;
    bool has_left_stack;
    uintptr_t goroutine; /* if the first frame is Go's */
    size_t recorded, next_outer, markers_left;
    uintptr_t interrupted_callee; /* the previous frame's pc, if that frame was interrupted */
    unsigned stack_changes;
    lapse_code
        checked_images[WALK_CHECKED_IMAGES]; /* libraries that this walk has found to be still loaded */
} stack_walk;

/* Gives the rule at an address that is not cached, or returns false to pause the walk. */
typedef bool rule_source(const profiled_process *process, uint64_t time_ns, uintptr_t address,
                         unwind_rule *rule);

/* Records frames and markers, innermost first. Returns false if it had to pause; it can then be called again,
 * or be followed by walk_cut. For our own process `source` may be null. For another, call walk_use_copy
 * first. */
bool rec_backtrace_ctx(const profiled_process *process, stack_walk *walk, rule_source *source);

/* The address whose rule the walk needs next. */
uintptr_t walk_address(const stack_walk *walk);
/* From now on the walk reads the stack only from `bytes`, which is a copy of the addresses in `copied`. */
void walk_use_copy(stack_walk *walk, address_range copied, const void *bytes);
/* Copies the rest of a paused walk's stack, as far as it fits, and uses the copy. Returns the number of
 * bytes. */
size_t walk_detach(stack_walk *walk, char *copy, size_t room);
/* Ends the walk at the frame that it has reached, which belongs to `owner`. */
void walk_cut(stack_walk *walk, lapse_code owner);

/* ---- For go-stacks.c ---- */

/* Zero if the word cannot be read. */
uintptr_t walk_read(stack_walk *walk, uintptr_t address);
/* Where the direct call before a return address went, or zero. */
uintptr_t walk_called_from(const profiled_process *process, const stack_walk *walk, uintptr_t address);

#endif
