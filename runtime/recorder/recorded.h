/* What the recorder knows of the processes and threads that it follows. Throughout this directory the caller
 * holds LOCK_SAMPLER. */
#ifndef LAPSE_RECORDER_RECORDED_H
#define LAPSE_RECORDER_RECORDED_H

#include "runtime/api/lapse_recorder.h"
#include "runtime/process/other-process.h"
#include "runtime/process/threads.h"
#include "runtime/recorder/labels.h"
#include "runtime/sampler/schedule.h"
#include "runtime/unwind/copied-stack.h"
#include "runtime/weigh/weigh.h"

#include <sys/queue.h>

typedef struct recorded_process {
    other_process memory;
    uint32_t number; /* its id in the samples */
    size_t thread_count, stop_count;
    uint64_t found_ns;
    uint64_t name_hash;    /* of the arguments from which its name was made */
    bool may_have_threads; /* one of its threads has run since they were last counted */
    bool is_32_bit;

    /* A child that sends no SIGCHLD is about to trace its parent, as LeakSanitizer's does. Neither is stopped
     * while it lives, for up to a second, since a thread can have only one tracer. */
    unsigned tracing_children;
    pid_t traced_parent;
    uint64_t awaits_tracer_until_ns;

    table listed; /* its executable mappings, as /proc last gave them */
    uint64_t listed_ns;
    throttle routine_listings, urgent_listings;
    uintptr_t first_stack_top;
    perf_map generated;
} recorded_process;

/* The files of a thread's in /proc that are read at most ticks, and so are kept open. */
typedef enum { PROC_SCHEDSTAT, PROC_SCHED, PROC_SYSCALL, PROC_CHILDREN, PROC_FILE_COUNT } proc_file;

/* Where a thread was at the last look. One that was off its CPU is still there until its times change. */
typedef enum { PLACE_UNKNOWN, PLACE_BLOCKED, PLACE_PREEMPTED, PLACE_ENDED } thread_place;

typedef struct recorded_thread {
    pid_t id; /* first, as the key of the tree */
    thread_place place;
    recorded_process *process;
    TAILQ_ENTRY(recorded_thread) link;
    int files[PROC_FILE_COUNT];

    weigher weigher;
    uint64_t ticks_counted, looks_at_work;
    uint64_t ran_ns; /* when a look last found that it had run */
    thread_times times;
    uint64_t departures, cpu_after_departures_ns; /* see is_on_cpu in look.c */
    int64_t uncounted_arrivals;

    /* The latest stack, and what goes with it. */
    kept_stack stack;
    lapse_activity activity;
    lapse_state cause;
    uintptr_t mutex; /* that it waits for, or zero */
    uint64_t holder;
    size_t stack_bytes; /* that its recent walks have needed */

    struct stop *stop;     /* not null while we are its tracer */
    uint64_t ticks_on_cpu; /* that the stop's stack will stand for */
    uint64_t call_score;   /* see approach.c */

    struct ring *ring; /* not null while perf samples it. See handover.h */
    uint64_t ring_opened_cpu_ns, ring_sampled;
    uint64_t steady_stops, steady_stops_needed;

    bool is_dormant;
    bool has_new_stack;      /* it has not been stored yet */
    bool has_restless_stack; /* the outer part changed before it could be read. See stacks.c */
    bool awaits_stack;       /* it has been asked to stop */
    bool refuses_stops, was_refused_ring, needs_approach;
} recorded_thread;

typedef TAILQ_HEAD(thread_queue, recorded_thread) thread_queue;

struct lapse_recorder {
    lapse_recorder_plan plan;
    weigh_run run;
    bool can_stop, has_finished;

    /* Active threads are looked at on every tick. If there are many, those that have long been blocked become
     * dormant, and are looked at in turn. */
    thread_queue active, dormant;
    size_t active_count;
    void *threads_by_id;
    table stopping;         /* of recorded_thread pointers */
    table earlier_children; /* of a process that was attached to, which are left alone */
    uint32_t process_count;

    schedule schedule;
    throttle work;
    uint64_t origin_ns, ticks, previous_ticks; /* up to this round, and up to the one before */
    uint64_t now_ns, woke_ns, slept_ns, due_ns, own_cpu_ns, moved_ns;
    int delays;
    bool shares_cpu; /* with a thread that this round sampled */
};

/* ---- In proc.c. The text lasts until the next call. It is empty if the file cannot be read ---- */

char *proc_read(recorded_thread *thread, proc_file which);
void proc_close(recorded_thread *thread);
/* For any other file of a thread's. `size` may be null. */
char *proc_read_once(pid_t process, pid_t thread, const char *name, size_t *size);
/* The number after a label such as "\nTracerPid:", or zero. */
uint64_t proc_number_after(const char *text, const char *label, int base);
/* A field of the file `stat`, by its number in proc(5). */
uint64_t proc_stat_field(const char *text, int number);

/* ---- In family.c ---- */

/* Null if there is none. */
recorded_thread *family_find(const lapse_recorder *self, pid_t id);
/* Adds the plan's process, with its threads. False if memory ran out. */
bool family_add_first(lapse_recorder *self);
/* These add what is new to the end of the active threads. */
void family_find_children(lapse_recorder *self, recorded_thread *parent);
void family_find_orphans(lapse_recorder *self);
void family_find_threads(lapse_recorder *self, recorded_process *process);
void family_set_dormant(lapse_recorder *self, recorded_thread *thread, bool is_dormant);
/* Frees the record, and that of its process if it was the last. */
void family_remove(lapse_recorder *self, recorded_thread *thread);

/* ---- In naming.c, mappings.c and permission.c ---- */

/* Reads the names of the thread and of its process again. */
void naming_update(const lapse_recorder *self, recorded_thread *thread);
/* Reads the process's mappings again, unless that has lately taken too much of the time. An urgent reading
 * may take more. Returns whether they have changed. */
bool mappings_update(const lapse_recorder *self, const recorded_thread *thread, bool is_urgent);
void mappings_open(recorded_process *process);
/* Sets `can_stop`. False if the plan cannot be carried out, and `problem` then says what would allow it. */
bool permission_check(lapse_recorder *self, char *problem, size_t size);

/* ---- In stacks.c ---- */

/* Copies as much of the stack as the thread's walks have been needing. The bytes last until the next call. */
copied_stack stacks_copy(recorded_thread *thread, const cpu_registers *registers);
/* Makes a copy the thread's latest stack. With `is_blocked`, only its pc and stack pointer are known. */
void stacks_walk(lapse_recorder *self, recorded_thread *thread, copied_stack copy, bool is_blocked);
/* Makes the latest stack one frame that has only a name. */
void stacks_set_label(recorded_thread *thread, const char *name);
/* Stores the thread's pending time in a set of states with its latest stack. */
void stacks_charge(lapse_recorder *self, recorded_thread *thread, unsigned states);

/* ---- In approach.c ---- */

/* Follows each stop of a thread that had a CPU. */
void approach_note_stop(recorded_thread *thread, bool is_in_call);
/* Returns whether the recorder has moved to the thread's CPU. It must then leave again. */
bool approach_thread(lapse_recorder *self, const recorded_thread *thread);
void approach_leave(lapse_recorder *self);

/* ---- In waits.c ---- */

/* What the file `syscall` says of a blocked thread. */
typedef struct {
    long number; /* of the system call, or -1 */
    uintptr_t arguments[6], sp, pc;
} blocked_call;

/* False if the thread is running, or if the file cannot be read. */
bool waits_read_call(recorded_thread *thread, blocked_call *call);
/* Sets the thread's `cause` and `mutex`. */
void waits_explain(recorded_thread *thread, const blocked_call *call);
/* The id in the samples of the thread that now holds that mutex, or zero. */
uint64_t waits_holder(const lapse_recorder *self, const recorded_thread *thread);

/* ---- In look.c ---- */

/* Samples the thread for the ticks since its last look. False if it has gone. */
bool look_at_thread(lapse_recorder *self, recorded_thread *thread);
/* Takes the stacks of the threads that have stopped since they were asked to, and lets them go on. */
void look_for_stops(lapse_recorder *self);
/* Stores the time so far in a wait that goes on. */
void look_flush(lapse_recorder *self, recorded_thread *thread);
/* Stores the rest of the thread's time. */
void look_end(lapse_recorder *self, recorded_thread *thread);

#endif
