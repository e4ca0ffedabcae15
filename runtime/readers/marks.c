#include "runtime/readers/marks.h"

#include <string.h>

enum {
    HOSTED = 1 << 0, /* any frame that is not C */
    USERS = 1 << 1,
    TOP_LEVEL = 1 << 2,
    LOADING = 1 << 3,
    STARTING = 1 << 4, /* loading, unless the program's own code has begun */
    COMPILING = 1 << 5,
    COLLECTING = 1 << 6,
    AT_SAFEPOINT = 1 << 7,
    SCHEDULING = 1 << 8,
    /* These count only with no hosted frame inside them. */
    ALLOCATING = 1 << 9,
    DISPATCH = 1 << 10,
    /* This counts only as the innermost frame, or as its caller if that is YIELDING. */
    POLLING = 1 << 11,
    YIELDING = 1 << 12,
};

/* A name that ends in `*` stands for all that start so. A null file is that of any C function. */
static const struct {
    const char *function, *file;
    frame_mark mark;
} MARKS[] = {
    /* Julia's runtime */
    {"jl_load_libjulia_internal", NULL, {LOADING, 0}},
    {"julia_init", NULL, {LOADING, 0}},
    {"ijl_init_", NULL, {LOADING, 0}},
    {"_finish_julia_init", NULL, {LOADING, 0}},
    {"_finish_jl_init_", NULL, {LOADING, 0}},
    {"jl_restore_*", NULL, {LOADING, 0}},
    {"ijl_atexit_hook", NULL, {STARTING, 0}},
    {"jl_compile_method_internal", NULL, {COMPILING, 0}},
    {"jl_type_infer", NULL, {COMPILING, 0}},
    {"jl_compile_codeinst*", NULL, {COMPILING, 0}},
    {"jl_generate_fptr*", NULL, {COMPILING, 0}},
    {"jl_jit_abi_converter*", NULL, {COMPILING, 0}},
    {"ijl_expand*", NULL, {COMPILING, 0}},
    {"jl_expand_in_world", NULL, {COMPILING, 0}},
    {"ijl_lower", NULL, {COMPILING, 0}},
    {"ijl_macroexpand*", NULL, {COMPILING, 0}},
    {"ijl_method_def", NULL, {COMPILING, 0}},
    {"jl_parse", NULL, {COMPILING, 0}},
    {"ijl_write_compiler_output", NULL, {COMPILING, 0}},
    {"ijl_create_system_image", NULL, {COMPILING, 0}},
    {"jl_safepoint_wait_gc", NULL, {AT_SAFEPOINT, 0}},
    {"ijl_gc_collect", NULL, {COLLECTING, 0}},
    {"jl_parallel_gc_threadfun", NULL, {COLLECTING, 0}},
    {"jl_concurrent_gc_threadfun", NULL, {COLLECTING, 0}},
    {"jl_gc_mark_threadfun", NULL, {COLLECTING, 0}},
    {"jl_gc_sweep_threadfun", NULL, {COLLECTING, 0}},
    {"ijl_task_get_next", NULL, {SCHEDULING, 0}},
    {"ijl_switch", NULL, {SCHEDULING, 0}},
    {"ijl_gc_small_alloc", NULL, {ALLOCATING, 0}},
    {"ijl_gc_pool_alloc", NULL, {ALLOCATING, 0}},
    {"ijl_gc_big_alloc", NULL, {ALLOCATING, 0}},
    {"ijl_gc_managed_*", NULL, {ALLOCATING, 0}},
    {"ijl_gc_alloc*", NULL, {ALLOCATING, 0}},
    {"jl_gc_alloc*", NULL, {ALLOCATING, 0}},
    {"jl_gc_small_alloc*", NULL, {ALLOCATING, 0}},
    {"jl_gc_pool_alloc*", NULL, {ALLOCATING, 0}},
    {"ijl_alloc_*", NULL, {ALLOCATING, 0}},
    {"jl_alloc_*", NULL, {ALLOCATING, 0}},
    {"ijl_array_copy", NULL, {ALLOCATING, 0}},
    {"ijl_array_grow_*", NULL, {ALLOCATING, 0}},
    {"jl_genericmemory_copy*", NULL, {ALLOCATING, 0}},
    {"ijl_box_*", NULL, {ALLOCATING, 0}},
    {"ijl_apply_generic", NULL, {DISPATCH, 0}},
    {"jl_lookup_generic*", NULL, {DISPATCH, 0}},
    {"ijl_invoke", NULL, {DISPATCH, 0}},
    {"jfptr_*", NULL, {DISPATCH, 0}},
    {"jl_f_*", NULL, {DISPATCH, 0}},
    {"ijl_get_nth_field*", NULL, {DISPATCH, 0}},
    {"ijl_get_binding_value*", NULL, {DISPATCH, 0}},
    /* Julia's Base */
    {"require", "loading.jl", {LOADING, 0}},
    {"include_package_for_output", "loading.jl", {LOADING, 0}},
    {"exec_options", "client.jl", {STARTING, 0}},
    {"top-level scope", "*", {TOP_LEVEL, 0}},
    {"core_parser_hook", "*", {COMPILING, 0}},
    {"slowlock", "lock.jl", {0, LAPSE_STATE_LOCK}},
    {"acquire", "lock.jl", {0, LAPSE_STATE_LOCK}},
    {"*", "asyncevent.jl", {0, LAPSE_STATE_SLEEP}},
    {"*", "channels.jl", {0, LAPSE_STATE_CHANNEL}},
    {"_wait*", "task.jl", {0, LAPSE_STATE_TASK}},
    {"sync_end", "task.jl", {0, LAPSE_STATE_TASK}},
    {"yield", "task.jl", {0, LAPSE_STATE_RUNNABLE}},
    {"*", "process.jl", {0, LAPSE_STATE_CHILD}},
    {"*", "stream.jl", {0, LAPSE_STATE_IO}},
    {"accept*", "@Sockets/*", {0, LAPSE_STATE_CONDITION}},
    {"*", "@Sockets/*", {0, LAPSE_STATE_IO}},
    {"*", "@FileWatching/*", {0, LAPSE_STATE_IO}},
    /* OpenBLAS's threads look for work for a while before they sleep. */
    {"blas_thread_server", NULL, {POLLING, 0}},
    {"sched_yield", NULL, {YIELDING, 0}},
    {"__sched_yield", NULL, {YIELDING, 0}},
};

static bool matches(const char *pattern, const char *text)
{
    const size_t length = strlen(pattern);
    return pattern[length - 1] == '*' ? strncmp(pattern, text, length - 1) == 0 : strcmp(pattern, text) == 0;
}

frame_mark marks_of_frame(const char *function, const char *file, bool from_c, bool library)
{
    frame_mark mark = {0};
    for (size_t i = 0; i < sizeof MARKS / sizeof *MARKS && !mark.signs && !mark.cause; i++)
        if (from_c == !MARKS[i].file && matches(MARKS[i].function, function) &&
            (from_c || (library && matches(MARKS[i].file, file))))
            mark = MARKS[i].mark;
    if (!from_c && file[0])
        mark.signs |= library ? HOSTED : HOSTED | USERS;
    return mark;
}

/* A wait's cause comes from the frames between the scheduler and the user's code. */
void marks_add(stack_mark *stack, frame_mark frame)
{
    const unsigned too_far_out = (stack->signs & HOSTED ? ALLOCATING | DISPATCH : 0) |
                                 (stack->depth ? YIELDING : 0) |
                                 (stack->depth && !(stack->signs & YIELDING) ? POLLING : 0);
    if (!stack->cause && stack->signs & SCHEDULING && !(stack->signs & USERS))
        stack->cause = frame.cause;
    stack->signs |= frame.signs & ~too_far_out;
    stack->depth++;
}

static lapse_activity activity_of(unsigned signs, lapse_activity seen)
{
    static const struct {
        unsigned signs;
        lapse_activity activity;
    } FIRST_WINS[] = {
        {LOADING, LAPSE_ACTIVITY_LOADING},
        {COMPILING, LAPSE_ACTIVITY_COMPILING},
        {COLLECTING | AT_SAFEPOINT, LAPSE_ACTIVITY_COLLECTING},
        {SCHEDULING | POLLING, LAPSE_ACTIVITY_SPINNING},
        {ALLOCATING, LAPSE_ACTIVITY_ALLOCATING},
        {DISPATCH, LAPSE_ACTIVITY_DISPATCH},
    };
    if ((signs & (STARTING | USERS | TOP_LEVEL | COMPILING | SCHEDULING)) == STARTING)
        return LAPSE_ACTIVITY_LOADING;
    for (size_t i = 0; i < sizeof FIRST_WINS / sizeof *FIRST_WINS; i++)
        if (signs & FIRST_WINS[i].signs)
            return FIRST_WINS[i].activity;
    return seen;
}

/* The runtime's own tasks wait for work, as a pool's idle threads do. */
void marks_apply(stack_mark stack, lapse_sample *sample)
{
    const lapse_activity activity = activity_of(stack.signs, sample->activity);
    const bool is_blocked = sample->state != LAPSE_STATE_RUNNING && sample->state != LAPSE_STATE_RUNNABLE;
    if (sample->state == LAPSE_STATE_RUNNING || activity == LAPSE_ACTIVITY_LOADING ||
        activity == LAPSE_ACTIVITY_COMPILING)
        sample->activity = activity;
    if (is_blocked && stack.signs & AT_SAFEPOINT)
        sample->state = LAPSE_STATE_COLLECTOR;
    else if (sample->state != LAPSE_STATE_RUNNING && stack.signs & SCHEDULING && !(stack.signs & COLLECTING))
        sample->state = stack.cause && stack.signs & USERS ? stack.cause : LAPSE_STATE_CONDITION;
    else if (is_blocked && activity == LAPSE_ACTIVITY_COMPILING)
        sample->state = LAPSE_STATE_RUNNABLE;
    if (sample->state != LAPSE_STATE_LOCK)
        sample->holder = 0;
}
