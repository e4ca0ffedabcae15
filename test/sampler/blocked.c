/* The frames of a blocked thread, for which the kernel gives no frame pointer. No timer runs. */
#include "runtime/unwind/blocked.h"
#include "runtime/process/threads.h"
#include "runtime/sampler/source.h"
#include "test/sampler/profile.h"
#include "test/sampler/workload.h"
#include "test/support/check-main.h"

#include <alloca.h>
#include <stdatomic.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Asking for its address gives a function a frame pointer. */
#define KEEP_FRAME_POINTER() __asm__ volatile("" : : "r"(__builtin_frame_address(0)) : "memory")
/* Room that is left as earlier calls filled it. */
#define KEEP_UNWRITTEN(room) __asm__ volatile("" : : "r"(room) : "memory")

/* Next to a caller's own record, a frame's record after pushed arguments would be in doubt. */
enum { CALLER_BYTES = 128 };

static _Atomic pid_t sleeper;
static address_range sleeper_stack;
static bool is_rehearsal;
static volatile size_t varying_bytes = 3000;

action with_fixed_frame, with_large_frame, with_varying_frame, with_aligned_frame, with_pushed_arguments;
void call_directly(int shape), call_indirectly(int shape);

static inline __attribute__((always_inline)) void block(void)
{
    if (!is_rehearsal)
        sleeper = gettid();
    syscall(is_rehearsal ? SYS_getpid : SYS_ppoll, NULL, 0, NULL, NULL);
}

FRAME void with_fixed_frame(void)
{
    block();
    KEEP_FRAME_POINTER();
}

FRAME void with_large_frame(void)
{
    char room[3000];
    KEEP_UNWRITTEN(room);
    block();
    KEEP_FRAME_POINTER();
}

FRAME void with_varying_frame(void)
{
    KEEP_UNWRITTEN(alloca(varying_bytes));
    block();
    KEEP_FRAME_POINTER();
}

FRAME void with_aligned_frame(void)
{
    _Alignas(256) char room[300];
    KEEP_UNWRITTEN(room);
    block();
    KEEP_FRAME_POINTER();
}

FRAME void with_pushed_arguments(void)
{
    char room[200];
    KEEP_UNWRITTEN(room);
    if (!is_rehearsal)
        sleeper = gettid();
    syscall(is_rehearsal ? SYS_getpid : SYS_ppoll, NULL, 0, NULL, NULL, 0, 0, 0, 0);
    KEEP_FRAME_POINTER();
}

/* From PUSHING on, a stale record or an indirect call may leave the caller in doubt. From VARYING on, a stale
 * record would be taken for that of an indirect call, so the two are not tried together. */
enum { PUSHING = 2, VARYING, SHAPES = 5 };

static action *volatile const shapes[SHAPES] = {with_fixed_frame, with_large_frame, with_pushed_arguments,
                                                with_varying_frame, with_aligned_frame};
static const char *const names[SHAPES] = {"with_fixed_frame", "with_large_frame", "with_pushed_arguments",
                                          "with_varying_frame", "with_aligned_frame"};

FRAME void call_directly(int shape)
{
    char room[CALLER_BYTES];
    KEEP_UNWRITTEN(room);
    if (shape == 0)
        with_fixed_frame();
    else if (shape == 1)
        with_large_frame();
    else if (shape == 2)
        with_pushed_arguments();
    else if (shape == 3)
        with_varying_frame();
    else
        with_aligned_frame();
    KEEP_FRAME_POINTER();
}

FRAME void call_indirectly(int shape)
{
    char room[CALLER_BYTES];
    KEEP_UNWRITTEN(room);
    shapes[shape]();
    KEEP_FRAME_POINTER();
}

static int shape;

static void do_nothing(void)
{
}

static void rehearse(void)
{
    call_directly(shape);
}

/* The argument says whether the call is indirect, and how far down the same function was called before. */
static void block_in_shape(worker *one)
{
    sleeper_stack = thread_self->stack;
    is_rehearsal = true;
    descend(1 + one->argument / 2, one->argument / 2 ? rehearse : do_nothing);
    is_rehearsal = false;
    (one->argument % 2 ? call_indirectly : call_directly)(shape);
    KEEP_FRAME_POINTER();
}

static void *walk_sleeper(void *result)
{
    stack_walk walk = {.interrupted = true};
    uintptr_t *value = walk.registers.value;
    static kept_stack kept;
    /* A first call may block in the loader, so the thread gets a moment to settle. */
    for (int looks = 0; looks < 2; doze(MILLISECOND))
        looks = sleeper && thread_read_blocked(&own_process, sleeper, &value[CPU_SP], &value[CPU_PC])
                    ? looks + 1
                    : 0;
    walk.stack = sleeper_stack;
    blocked_find_frame_pointer(&own_process, &walk.registers);
    source_walk(&walk, &kept);
    *(lapse_stack *)result = (lapse_stack){walk.entries, (uint32_t)walk.length, walk.end};
    return NULL;
}

/* The thread stays blocked until the test's process ends. */
static lapse_stack stack_of_blocked(bool indirectly, uint64_t stale_depth)
{
    worker *one = system_map(sizeof *one);
    *one = (worker){block_in_shape, .argument = 2 * stale_depth + indirectly};
    sleeper = 0;
    worker_start(one);
    lapse_stack stack;
    pthread_t reader;
    require(pthread_create(&reader, NULL, walk_sleeper, &stack) == 0 && pthread_join(reader, NULL) == 0);
    return stack;
}

START_TEST(a_frame_that_needs_the_frame_pointer_leads_to_its_true_caller_or_to_none)
{
    static const uint64_t stale_depths[] = {0, 1, 2, 3, 5, 9, 30};
    shape = _i / 2;
    const bool indirectly = _i % 2;
    const bool is_hidden = indirectly && shape >= VARYING;
    for (size_t i = 0; i < (is_hidden ? 1 : sizeof stale_depths / sizeof *stale_depths); i++) {
        const lapse_stack stack = stack_of_blocked(indirectly, stale_depths[i]);
        ck_assert_int_eq(stack_find(&stack, names[shape]), 1);
        ck_assert_int_eq(stack_find(&stack, "descend"), -1);
        if (stack.length > 2 || shape < PUSHING || !(indirectly || stale_depths[i])) {
            ck_assert_int_eq(stack_find(&stack, indirectly ? "call_indirectly" : "call_directly"), 2);
            ck_assert_int_eq(stack.end, LAPSE_END_ROOT);
        }
    }
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("sampler blocked threads");
    TCase *all = test_case(suite, "all", "exact");
    tcase_add_loop_test(all, a_frame_that_needs_the_frame_pointer_leads_to_its_true_caller_or_to_none, 0,
                        2 * SHAPES);
    return suite;
}
