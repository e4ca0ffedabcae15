/* What a thread does when its stack is asked for. Everything here may be called from a signal handler. */
#ifndef LAPSE_SAMPLER_CAPTURE_H
#define LAPSE_SAMPLER_CAPTURE_H

#include "runtime/unwind/cpu.h"
#include "runtime/unwind/unwind.h"
#include "runtime/unwind/witness.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct sampled_thread;

/* What a sample records beside its stack. */
typedef struct {
    uint64_t task, holder;
    uint64_t site; /* of the foreign call that the thread is in, or of the exit that it is at; or zero */
    uint32_t activity;
    bool at_exit; /* the stack was asked for in hosted code, but the thread had reached its end */
} capture_context;

typedef enum { MAILBOX_CLOSED, MAILBOX_OPEN, MAILBOX_FULL } mailbox_status;

/* Carries one stack from a thread to the sampler. While it is closed the sampler owns it and may change
 * its memory. Once it is open the thread may write it, and publishes it by storing MAILBOX_FULL. */
typedef struct {
    _Atomic mailbox_status status;
    lapse_entry *entries;
    size_t entry_capacity;
    char *copy; /* room for the stack beyond a rule that is not cached */
    size_t copy_capacity;
    bool is_furnished; /* the memory of those two is not the mailbox's to free */

    stack_walk walk;
    capture_context context;
    bool finished;      /* the walk ended; otherwise the sampler takes it up from the copy */
    size_t copy_needed; /* if this exceeds the capacity, nothing was copied */
    image_witness witnesses[WITNESS_COUNT];
    uint64_t duration_ns, filled_ns;
} mailbox;

/* Tells apart the places at which a thread leaves hosted code, given its anchor. Always odd. */
uint64_t capture_site(const struct sampled_thread *thread);

/* Sets up a walk from where a waiting or foreign thread left hosted code, and reads its context.
 * Any other thread that calls this must check afterwards that the state word has not changed. */
void capture_prepare_anchored(const struct sampled_thread *thread, uint64_t word, stack_walk *walk,
                              capture_context *context);

/* These fill an open mailbox. The thread itself calls them, or whoever holds it suspended. */
void capture_interrupted(struct sampled_thread *thread, const cpu_registers *registers);
/* For hosted code that nobody asked about. False if the walk was put down where it cannot be taken up. */
bool capture_into(mailbox *box, const struct sampled_thread *thread, const cpu_registers *registers);
void capture_anchored(struct sampled_thread *thread, uint64_t word);
/* For the coarse source of sites.h. Inside a foreign call it takes only that call's frames. */
void capture_unasked(struct sampled_thread *thread, uint64_t word, const cpu_registers *registers);

#endif
