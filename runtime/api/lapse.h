/* liblapse, the recording half: what a runtime tells the sampler, and the stacks that it gets back.
 * lapse_profile.h turns those stacks into names, reports and files. The runtime is called the host.
 *
 * Unless a comment says otherwise, a function may be called from any thread but not from a signal
 * handler, and copies the strings and arrays that it is given. The library never prints or exits.
 * A call returns LAPSE_ERROR_ARGUMENT if a pointer that it needs is null or a value is outside its enum. It
 * returns LAPSE_ERROR_STATE if it is made out of order or on the wrong thread. Such a call has no effect.
 *
 * Structs that may grow. A struct that is marked "May grow", here or in lapse_profile.h, can get new fields
 * at its end in a later release. Each call that uses one is an inline function, which passes the struct's
 * size to an exported function whose name ends in `_sized`. The library reads and writes only that many
 * bytes. A field that only one side knows counts as zero, and zero always asks for the behaviour from before
 * the field was added. So a program need not be compiled again for a newer library. Call the `_sized`
 * functions yourself only through dlsym or from another language. */
#ifndef LAPSE_H
#define LAPSE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define LAPSE_API __attribute__((visibility("default")))

typedef enum {
    LAPSE_OK,
    LAPSE_ERROR_ARGUMENT,
    LAPSE_ERROR_STATE,
    LAPSE_ERROR_MEMORY,
    LAPSE_ERROR_SYSTEM, /* errno has the cause */
    LAPSE_ERROR_FORMAT,
} lapse_status;

LAPSE_API const char *lapse_status_text(lapse_status status);

/* ---- Interpreter frames ---- */

/* Names an interpreted function. Zero is no function. */
typedef uint32_t lapse_function;

/* The same name and file always give the same id, which lasts as long as the process.
 * `library` marks the runtime's own library, whose time a summary charges to the calling user code. */
LAPSE_API lapse_status lapse_function_register(const char *name, const char *file, bool library,
                                               lapse_function *function);

/* One activation of an interpreted function. It must be a local variable of the native function that
 * interprets it: its address says where it belongs among the native frames. */
typedef struct lapse_frame {
    struct lapse_frame *caller;
    lapse_function function;
    volatile uint32_t line;
} lapse_frame;

/* ---- Threads and tasks ---- */

typedef enum {
    LAPSE_ACTIVITY_OWN_CODE,
    LAPSE_ACTIVITY_COMPILING,
    LAPSE_ACTIVITY_COLLECTING,
    LAPSE_ACTIVITY_ALLOCATING,
    LAPSE_ACTIVITY_DISPATCH,
    LAPSE_ACTIVITY_SPINNING, /* on a CPU, only to see whether a wait ends soon */
    LAPSE_ACTIVITY_KERNEL,   /* in a system call or a page fault */
    LAPSE_ACTIVITY_LOADING,  /* starting the runtime, or loading packages */
    LAPSE_ACTIVITY_COUNT
} lapse_activity;

typedef enum {
    LAPSE_STATE_RUNNING,
    LAPSE_STATE_SLEEP,
    LAPSE_STATE_LOCK,
    LAPSE_STATE_CHANNEL,
    LAPSE_STATE_TASK,
    LAPSE_STATE_IO,
    LAPSE_STATE_FOREIGN,   /* blocked inside a foreign call */
    LAPSE_STATE_COLLECTOR, /* stopped while another thread collects */
    LAPSE_STATE_RUNNABLE,  /* waiting for a CPU */
    LAPSE_STATE_CONDITION, /* on a condition variable or a semaphore, as an idle pool's threads are */
    LAPSE_STATE_CHILD,     /* for a process or a thread to end */
    LAPSE_STATE_COUNT
} lapse_state;

/* The part of a thread's record that its host writes with plain stores, from that thread only.
 * A host that unwinds with longjmp puts both fields back itself. */
typedef struct lapse_thread {
    lapse_frame *volatile frame; /* the innermost interpreter frame */
    volatile uint32_t activity;  /* a lapse_activity */
} lapse_thread;

/* Makes the calling thread one that is sampled. It starts in hosted code, which tolerates a signal.
 * Threads are numbered from 1 in the order in which they attach. `name` may be null. */
LAPSE_API lapse_status lapse_thread_attach(const char *name, lapse_thread **thread);
/* Called by the thread itself before it ends. Its samples are kept. */
LAPSE_API lapse_status lapse_thread_detach(lapse_thread *thread);
LAPSE_API uint32_t lapse_thread_id(const lapse_thread *thread);
LAPSE_API lapse_status lapse_thread_set_name(lapse_thread *thread, const char *name);
/* Says which task the calling thread runs from now on. The host chooses the nonzero ids. */
LAPSE_API lapse_status lapse_thread_set_task(lapse_thread *thread, uint64_t task);
LAPSE_API lapse_status lapse_task_set_name(uint64_t task, const char *name);
/* Says that a task will not run again, so that its name need last no longer than its samples. */
LAPSE_API lapse_status lapse_task_end(uint64_t task);
/* Says which coroutine's stack the calling thread is about to run on; a null `low` means its own again.
 * The host sets `frame` to match. On a stack that was not declared, walks are slow and may be cut. */
LAPSE_API lapse_status lapse_thread_set_stack(lapse_thread *thread, const void *low, size_t size);

static inline void lapse_frame_push(lapse_thread *thread, lapse_frame *frame, lapse_function function,
                                    uint32_t line)
{
    frame->caller = thread->frame;
    frame->function = function;
    frame->line = line;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    thread->frame = frame;
}

static inline void lapse_frame_pop(lapse_thread *thread, const lapse_frame *frame)
{
    thread->frame = frame->caller;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
}

/* A thread calls these on itself around code that a signal could disturb. They keep errno and do not
 * nest: a second `begin` takes the place of the first, though it gives LAPSE_ERROR_STATE.
 * The function that calls `begin` must not return before it has called `end`, since its frame
 * is where the sampler starts to walk. `holder` is the task that is being waited for, or zero. */
LAPSE_API lapse_status lapse_wait_begin(lapse_thread *thread, lapse_state cause, uint64_t holder);
LAPSE_API lapse_status lapse_wait_end(lapse_thread *thread);
LAPSE_API lapse_status lapse_foreign_begin(lapse_thread *thread);
LAPSE_API lapse_status lapse_foreign_end(lapse_thread *thread);

/* Called by a collector before it stops the other threads and after it has let them go.
 * Neither takes a lock nor allocates. */
LAPSE_API void lapse_world_stop(lapse_thread *collector);
LAPSE_API void lapse_world_resume(lapse_thread *collector);

/* ---- Threads that do not mark their blocking calls (Linux only) ---- */

/* Runs in a signal handler, on the thread whose native stack has just been taken. */
typedef void lapse_safe_point_request(void *data);

/* In place of lapse_thread_attach, for a thread that may make any system call at any time without saying so.
 * It is sampled by its own clocks, which interrupt no call: perf's where that is allowed, and otherwise a
 * timer that fires at the kernel's tick. With a null `name` it is called what the system calls it. A host
 * whose frames cannot be read in a handler gives a `request`, and answers it with lapse_frames_supply. */
LAPSE_API lapse_status lapse_thread_adopt(const char *name, lapse_safe_point_request *request, void *data);
/* Ends the calling thread's adoption, as the thread's own end does. Its samples are kept. */
LAPSE_API lapse_status lapse_thread_release(void);

typedef struct {
    /* Zero marks a boundary, such as the call that resumes a coroutine. A boundary is not shown. If a whole
     * native stack has no call of the boundary's `native`, the frames inside the boundary are left out. */
    lapse_function function;
    uint32_t line; /* less than UINT32_MAX */
    /* Any address in the native function that runs this frame. The frame is placed just inside the next call
     * of that function, counting from the root. If this is zero, or the stack has no such call, the frame is
     * placed just inside its caller. */
    uintptr_t native;
} lapse_host_frame;

enum { LAPSE_MOST_HOST_FRAMES = 1024 };

/* Joins the calling thread's hosted frames, innermost first, to each native stack taken since the last call.
 * The safe point must come before the host enters or leaves a function. The request itself may call this. */
LAPSE_API lapse_status lapse_frames_supply(const lapse_host_frame *frames, size_t count);

/* From now on, also samples the threads that nobody has attached or adopted, such as those that a library
 * starts. They get native stacks at the kernel's tick, for their time on a CPU. No system call of theirs is
 * interrupted. Off Linux it fails with ENOSYS. */
LAPSE_API lapse_status lapse_sample_library_threads(void);

/* ---- Generated code ---- */

/* Names a piece of machine code, generated or loaded from a file. Ids are not reused. Zero is no code. */
typedef uint32_t lapse_code;

typedef struct {
    const char *name; /* as in the object file, such as ".text" or ".eh_frame" */
    uint32_t index;   /* the section's index in the object file */
    uintptr_t address;
    size_t size;
    bool executable;
} lapse_section;

/* A relocatable object file with DWARF, and where its sections were loaded. Source files whose
 * directory is LAPSE_LIBRARY_DIRECTORY belong to the runtime's library. */
typedef struct {
    const void *bytes;
    size_t size;
    const lapse_section *sections;
    size_t section_count;
} lapse_object;

#define LAPSE_LIBRARY_DIRECTORY "@library"
/* A generated function whose symbol starts so only converts arguments for a dynamic call. It counts as C,
 * and its own time as dispatch. */
#define LAPSE_ADAPTER_PREFIX "lapse.adapter"

/* Call after relocation and before the code first runs. Code that overlaps registered code gives
 * LAPSE_ERROR_STATE. */
LAPSE_API lapse_status lapse_code_register(const lapse_object *object, lapse_code *code);

/* From `offset` bytes into a function, up to the next row. */
typedef struct {
    uint32_t offset, line;
    uint32_t frame; /* how far the stack has grown since the function's entry, or LAPSE_FRAME_POINTER */
} lapse_code_row;

/* The frame pointer points at the caller's, which is followed by the return address. */
#define LAPSE_FRAME_POINTER UINT32_MAX

/* As lapse_code_register, for one function from a compiler that writes no object files. The rows ascend from
 * offset zero. Outside LAPSE_FRAME_POINTER rows the code leaves the frame pointer as it found it. */
LAPSE_API lapse_status lapse_code_register_function(lapse_function function, const void *start, size_t size,
                                                    const lapse_code_row *rows, size_t row_count,
                                                    lapse_code *code);
/* Call before the memory is reused. The debug data stays while a sample refers to it. */
LAPSE_API lapse_status lapse_code_unregister(lapse_code code);

/* ---- Stacks ---- */

typedef enum {
    LAPSE_ENTRY_PC,     /* an interrupted instruction */
    LAPSE_ENTRY_RETURN, /* a return address */
    LAPSE_ENTRY_MARKER, /* an interpreter frame, just inside the native frame that holds it */
    LAPSE_ENTRY_GAP,    /* frames that were left out of a long stack, or not seen inside a foreign call */
} lapse_entry_kind;

/* The `value` of a gap whose length differs from sample to sample. */
#define LAPSE_GAP_OF_ANY_LENGTH UINT64_MAX
/* The `owner` of a gap that stands for time in the kernel, whose nearest C frames were not seen. */
enum { LAPSE_GAP_IN_KERNEL = 1 };

typedef struct {
    uint64_t value; /* the address; a marker's line; the entries in a gap, or zero if unknown */
    uint32_t owner; /* the lapse_code that was at the address at the time; a marker's lapse_function */
    uint32_t kind;  /* a lapse_entry_kind */
} lapse_entry;

typedef enum {
    LAPSE_END_ROOT,      /* the walk reached the thread's first frame */
    LAPSE_END_NO_RULE,   /* code without unwind data */
    LAPSE_END_BAD_FRAME, /* a frame outside the stack, or one that made no progress */
    LAPSE_END_COUNT
} lapse_walk_end;

enum { LAPSE_BACKTRACE_NO_MARKERS = 1 };

/* Records the calling thread's stack, innermost first, and returns the number of entries. It starts
 * at the caller, or at `signal_context` (a ucontext_t) for the handler of a fatal signal. A stack that
 * does not fit keeps both ends around a gap. `thread` and `end` may be null. */
LAPSE_API size_t lapse_backtrace(lapse_thread *thread, const void *signal_context, unsigned flags,
                                 lapse_entry *entries, size_t capacity, lapse_walk_end *end);

/* ---- Sampling ---- */

typedef enum { LAPSE_MODE_CPU, LAPSE_MODE_WALL, LAPSE_MODE_ALLOCATIONS } lapse_mode;

/* May grow. */
typedef struct {
    uint64_t interval_ns;
    size_t budget_words;
    bool jitter;
    const char *threads; /* which threads and tasks to sample; null for all */
} lapse_settings;

enum { LAPSE_SHORTEST_INTERVAL_NS = 1000 };
#define LAPSE_LONGEST_INTERVAL_NS UINT64_C(86400000000000) /* a day */

/* A selection is a list of terms with commas between them:
 *
 *   3  2-5        threads by id
 *   worker*       threads or tasks by name; `*` stands for any text and `?` for one character
 *   thread:TERM   threads only
 *   task:TERM     tasks only, by id or name
 *   !TERM         leaves out what the term matches
 *
 * A thread passes if no `!` term matches it or its task, and some other term does or there is no other.
 * What has no name has the empty one. An empty term and a range that runs backwards are invalid. */
LAPSE_API bool lapse_selection_is_valid(const char *selection);

/* The selection's text lasts as long as the process. */
LAPSE_API lapse_status lapse_settings_get_sized(lapse_settings *settings, size_t settings_size);
static inline lapse_status lapse_settings_get(lapse_settings *settings)
{
    return lapse_settings_get_sized(settings, sizeof(lapse_settings));
}

/* Keeps the samples taken so far, and takes effect at once. An interval out of range or an invalid
 * selection gives LAPSE_ERROR_ARGUMENT and changes nothing. Each store has the budget to itself. */
LAPSE_API lapse_status lapse_settings_set_sized(const lapse_settings *settings, size_t settings_size);
static inline lapse_status lapse_settings_set(const lapse_settings *settings)
{
    return lapse_settings_set_sized(settings, sizeof(lapse_settings));
}

/* Regions nest: sampling goes on until each start has had its stop. When the last stop returns,
 * no sample is added and no signal arrives. A CPU or wall-clock region inside another of either kind
 * keeps the outer one's mode. The child of a fork is not sampled, but may close the regions that it is in. */
LAPSE_API lapse_status lapse_start(lapse_mode mode);
LAPSE_API lapse_status lapse_stop(void);
LAPSE_API bool lapse_is_running(void);

/* Time and allocations are kept apart, in two stores of one kind. */
typedef enum { LAPSE_STORE_TIME, LAPSE_STORE_ALLOCATIONS } lapse_store;

LAPSE_API lapse_status lapse_clear(lapse_store store);

/* Records the caller's stack for an allocation of `bytes` that the host chose to sample, and that
 * stands for `count` like it. */
LAPSE_API lapse_status lapse_allocation_record(lapse_thread *thread, const char *type, size_t bytes,
                                               double count);

/* ---- Reading what was recorded ---- */

typedef struct {
    const lapse_entry *entries; /* innermost first */
    uint32_t length;
    uint32_t end; /* a lapse_walk_end */
} lapse_stack;

/* A sample of time weighs a whole number of intervals. One that weighs several, such as a long wait,
 * ends at its time stamp. A sample whose stack is empty stands for time in which no stack was seen.
 * May grow. */
typedef struct {
    uint32_t stack; /* index into the snapshot's stacks */
    uint32_t thread;
    uint64_t task;
    uint64_t holder;  /* the task that was being waited for, or the thread if `task` is zero; or zero */
    uint64_t time_ns; /* on the monotonic clock; zero once the budget has taken the time stamp */
    uint64_t weight;  /* the nanoseconds, or the bytes, that the sample stands for */
    double count;     /* the allocations that it stands for */
    const char *type; /* of the allocations; otherwise null */
    uint8_t mode;     /* a lapse_mode */
    uint8_t state;    /* a lapse_state */
    uint8_t activity; /* a lapse_activity */
    uint64_t process; /* numbered from 1 by `lapse record`; otherwise zero */
} lapse_sample;

typedef struct {
    uint64_t id;
    const char *name;
} lapse_name;

/* What a sample can lose. Its weight is always kept. Losses are counted in intervals, or in recorded
 * allocations. */
typedef enum {
    LAPSE_LOSS_CUT,        /* the walk did not reach the root */
    LAPSE_LOSS_TOO_DEEP,   /* the middle of the stack was left out */
    LAPSE_LOSS_NO_STACK,   /* no stack could be taken */
    LAPSE_LOSS_TIME_STAMP, /* given up for the budget */
    LAPSE_LOSS_MERGED,     /* to fit the budget, its recursion was folded or a similar stack got its weight */
    LAPSE_LOSS_COUNT
} lapse_loss;

/* The first two are the clocks by which adopted threads can be sampled. The next two are the ways in which
 * `lapse record` samples. */
typedef enum {
    LAPSE_CLOCK_PERF = 1,
    LAPSE_CLOCK_TIMER = 2,
    LAPSE_CLOCK_STOPS = 4,
    LAPSE_CLOCK_RING = 8,
    LAPSE_CLOCK_LIBRARY_TIMER = 16 /* a thread that a library started had to do without perf's clock */
} lapse_clock;

/* May grow. */
typedef struct {
    uint64_t regions;       /* outermost starts since the last clear */
    uint64_t elapsed_ns;    /* wall time inside them */
    uint64_t weight;        /* of all samples */
    uint64_t stacks_walked; /* really taken, whatever their weight */
    uint64_t ticks;         /* at which the sampler thread really visited the threads */
    uint64_t hosted_ns;     /* of the elapsed time, that in which some chosen thread was in hosted code */
    uint64_t signals_sent;
    uint64_t sampler_cpu_ns; /* used by the sampler thread */
    uint64_t memory_bytes;   /* held by the store */
    uint64_t clocks;         /* each lapse_clock that was used */
    uint64_t losses[LAPSE_LOSS_COUNT];
    /* The process's CPU time inside the regions that was used by no sampled thread, nor by the sampler. */
    uint64_t unsampled_cpu_ns;
    /* The time in the kernel of the threads that perf's clock sampled. Only the kernel's tick samples it. */
    uint64_t kernel_tick_ns;
} lapse_stats;

LAPSE_API lapse_status lapse_stats_get_sized(lapse_store store, lapse_stats *stats, size_t stats_size);
static inline lapse_status lapse_stats_get(lapse_store store, lapse_stats *stats)
{
    return lapse_stats_get_sized(store, stats, sizeof(lapse_stats));
}

/* A copy of a store. It keeps the debug data of all the code that it refers to. May grow. */
typedef struct {
    lapse_stats stats;
    uint64_t interval_ns;
    const lapse_stack *stacks;
    size_t stack_count;
    const lapse_sample *samples;
    size_t sample_count;
    const lapse_name *threads, *tasks; /* those that have a name */
    size_t thread_count, task_count;
    const lapse_name *processes; /* each name is a process id, a space and a command */
    size_t process_count;
} lapse_snapshot;

/* Works while sampling goes on. */
LAPSE_API lapse_status lapse_snapshot_take_sized(lapse_store store, lapse_snapshot **snapshot,
                                                 size_t snapshot_size, size_t stats_size, size_t sample_size);
static inline lapse_status lapse_snapshot_take(lapse_store store, lapse_snapshot **snapshot)
{
    return lapse_snapshot_take_sized(store, snapshot, sizeof(lapse_snapshot), sizeof(lapse_stats),
                                     sizeof(lapse_sample));
}

/* Also empties the store, in the same step, so that each sample is in exactly one snapshot. */
LAPSE_API lapse_status lapse_snapshot_drain_sized(lapse_store store, lapse_snapshot **snapshot,
                                                  size_t snapshot_size, size_t stats_size,
                                                  size_t sample_size);
static inline lapse_status lapse_snapshot_drain(lapse_store store, lapse_snapshot **snapshot)
{
    return lapse_snapshot_drain_sized(store, snapshot, sizeof(lapse_snapshot), sizeof(lapse_stats),
                                      sizeof(lapse_sample));
}

LAPSE_API void lapse_snapshot_free(lapse_snapshot *snapshot);

#ifdef __cplusplus
}
#endif

#endif
