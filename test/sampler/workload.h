/* A small host for the tests, and work whose cost is known. */
#ifndef LAPSE_TEST_WORKLOAD_H
#define LAPSE_TEST_WORKLOAD_H

#include "runtime/api/lapse.h"
#include "test/sampler/machine-code.h"

#include <pthread.h>
#include <stdint.h>

#define MICROSECOND UINT64_C(1000)
#define MILLISECOND UINT64_C(1000000)
#define SECOND UINT64_C(1000000000)

/* Keeps a function whole, under its own name and out of tail position, so that a stack shows it. */
#if defined(__clang__)
#define FRAME __attribute__((noinline, disable_tail_calls))
#else
#define FRAME __attribute__((noipa, optimize("no-optimize-sibling-calls")))
#endif

/* The calling thread's record, once it has called attach. */
extern _Thread_local lapse_thread *self;

void attach(const char *name);
void attach_main(void);
/* For the calling thread and those that it starts. */
void keep_to_one_cpu(void);
/* Makes a system call fail with EPERM, as a sandbox does, for the calling thread and those that it starts. */
void refuse(unsigned call);
void set_interval(uint64_t interval_ns);
void set_budget(size_t words);
void start(lapse_mode mode);
void stop(void);
/* Pushes an interpreter frame. The tests tell the parts of a workload apart by its line. */
void enter(lapse_frame *frame, uint32_t line);

uint64_t wall_ns(void);
uint64_t cpu_ns(void);
/* Uses this much CPU time, nearly all of it in user code. */
void spin(uint64_t nanoseconds);
/* The same in the kernel. */
void use_kernel(uint64_t nanoseconds);
/* Sleeps on through signals, without telling the sampler. */
void doze(uint64_t nanoseconds);
/* The same as a wait of the runtime's own. */
void wait_for(uint64_t nanoseconds, lapse_state cause);
/* Calls `innermost` under this many more frames. */
void descend(uint64_t depth, action *innermost);

/* A thread that attaches, runs a routine and detaches. The caller sets the first four fields. */
typedef struct worker {
    void (*routine)(struct worker *);
    const char *name;
    uint64_t argument;
    size_t stack_bytes; /* zero for a small stack */

    uint32_t id;
    uint64_t cpu_used_ns, lifetime_ns;            /* in the routine */
    uint64_t cpu_at_most_ns, lifetime_at_most_ns; /* with attaching and detaching */
    pthread_t thread;
} worker;

void worker_start(worker *one);
void worker_join(worker *one);

/* Loads plugin 1 or 2 and gives its function. */
void *plugin_open(int variant, caller_of_action **function);

#endif
