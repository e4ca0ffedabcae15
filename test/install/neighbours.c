/* A host that has signal handlers, stacks and code of its own. */
#include "test/install/support.h"

#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <ucontext.h>

enum { STACK_BYTES = 256 * 1024, WORK_MS = 200 };

static lapse_thread *thread;
static volatile sig_atomic_t handled[NSIG];

static void start(void)
{
    expect(LAPSE_OK, lapse_thread_attach(NULL, &thread));
    expect(LAPSE_OK, lapse_start(LAPSE_MODE_CPU));
}

/* Relative to what was sampled, which a busy machine cannot change. */
static void expect_most_in(const char *pattern)
{
    expect(LAPSE_OK, lapse_stop());
    ck_assert_double_gt(milliseconds_in("*"), WORK_MS / 2.0);
    ck_assert_double_gt(milliseconds_in(pattern), milliseconds_in("*") / 2);
}

static void count_signal(int number)
{
    handled[number]++;
}

START_TEST(a_hosts_handlers_get_its_own_signals_only)
{
    signal(SIGURG, count_signal);
    signal(SIGPROF, count_signal);
    start();
    spin(WORK_MS);
    raise(SIGPROF);
    lapse_foreign_begin(thread); /* so that no sample's signal merges with it */
    raise(SIGURG);
    lapse_foreign_end(thread);
    expect_most_in(" * spin *");
    ck_assert_int_eq(handled[SIGURG], 1);
    ck_assert_int_eq(handled[SIGPROF], 1);
    ck_assert(signal(SIGURG, SIG_DFL) == count_signal);
}
END_TEST

OWN_FRAME void work_in_handler(int number)
{
    (void)number;
    spin(WORK_MS);
    STAY();
}

OWN_FRAME void raise_signal(void)
{
    raise(SIGUSR1);
    STAY();
}

START_TEST(walks_go_from_the_alternate_stack_to_the_threads_own)
{
    static char memory[STACK_BYTES];
    stack_t kept;
    sigaltstack(&(stack_t){.ss_sp = memory, .ss_size = sizeof memory}, NULL);
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = work_in_handler, .sa_flags = SA_ONSTACK}, NULL);
    start();
    raise_signal();
    expect_most_in(" * raise_signal * work_in_handler spin *");
    sigaltstack(NULL, &kept);
    ck_assert_ptr_eq(kept.ss_sp, memory);
}
END_TEST

static ucontext_t scheduler, coroutine;
static bool declares_stack;

OWN_FRAME void interpret_in_coroutine(void)
{
    lapse_frame frame;
    lapse_frame_push(thread, &frame, function_named("generator"), 7);
    spin(WORK_MS);
    lapse_frame_pop(thread, &frame);
}

static void run_coroutine(void)
{
    static char memory[STACK_BYTES];
    getcontext(&coroutine);
    coroutine.uc_stack = (stack_t){.ss_sp = memory, .ss_size = sizeof memory};
    coroutine.uc_link = &scheduler;
    makecontext(&coroutine, interpret_in_coroutine, 0);
    if (declares_stack)
        expect(LAPSE_OK, lapse_thread_set_stack(thread, memory, sizeof memory));
    swapcontext(&scheduler, &coroutine);
}

START_TEST(a_declared_coroutine_has_whole_mixed_stacks)
{
    declares_stack = true;
    start();
    run_coroutine();
    expect(LAPSE_OK, lapse_thread_set_stack(thread, NULL, 0));
    expect_most_in(" *interpret_in_coroutine generator:7 spin *");
}
END_TEST

START_TEST(an_undeclared_coroutine_keeps_its_innermost_frames)
{
    start();
    run_coroutine();
    expect_most_in("* spin *");
}
END_TEST

#ifdef __x86_64__
START_TEST(generated_code_with_a_frame_pointer_is_walked_by_its_rows)
{
    /* push rbp; mov rbp, rsp; sub rsp, 32; call rsi; leave; ret */
    static const unsigned char bytes[] = {0x55, 0x48, 0x89, 0xe5, 0x48, 0x83,
                                          0xec, 0x20, 0xff, 0xd6, 0xc9, 0xc3};
    static const lapse_code_row rows[] = {{0, 1, 0},
                                          {1, 1, 8},
                                          {4, 1, LAPSE_FRAME_POINTER},
                                          {8, 2, LAPSE_FRAME_POINTER},
                                          {10, 3, LAPSE_FRAME_POINTER},
                                          {11, 3, 0}};
    void *memory =
        mmap(NULL, sizeof bytes, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    ck_assert_ptr_ne(memory, MAP_FAILED);
    memcpy(memory, bytes, sizeof bytes);
    lapse_code code;
    expect(LAPSE_OK, lapse_code_register_function(function_named("made"), memory, sizeof bytes, rows,
                                                  sizeof rows / sizeof *rows, &code));
    start();
    ((void (*)(uint64_t, void (*)(uint64_t)))memory)(WORK_MS, spin);
    lapse_code_unregister(code);
    munmap(memory, sizeof bytes);
    expect_most_in(" * main * made:2 spin *");
}
END_TEST
#endif

void add_neighbour_tests(TCase *tests)
{
    tcase_add_test(tests, a_hosts_handlers_get_its_own_signals_only);
    tcase_add_test(tests, walks_go_from_the_alternate_stack_to_the_threads_own);
    tcase_add_test(tests, a_declared_coroutine_has_whole_mixed_stacks);
    tcase_add_test(tests, an_undeclared_coroutine_keeps_its_innermost_frames);
#ifdef __x86_64__
    tcase_add_test(tests, generated_code_with_a_frame_pointer_is_walked_by_its_rows);
#endif
}
