/* A sampled program neither hangs, nor crashes, nor behaves differently. */
#include "runtime/process/describe.h"
#include "runtime/unwind/resolve.h"
#include "test/sampler/profile.h"
#include "test/sampler/workload.h"
#include "test/support/check-main.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <poll.h>
#include <setjmp.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/select.h>
#include <sys/wait.h>
#include <unistd.h>

static void sample_often(void)
{
    attach_main();
    set_interval(100 * MICROSECOND);
}

/* Under AddressSanitizer, generated code that is still held after this shows as a leak. */
static void clear_profile(void)
{
    lapse_clear(LAPSE_STORE_TIME);
}

const char *__tsan_default_suppressions(void);

/* ThreadSanitizer does not see the lock that the loader takes. */
const char *__tsan_default_suppressions(void)
{
    return "race:ld-linux";
}

static void spin_a_little(void)
{
    spin(30 * MICROSECOND);
}

/* ---- Deadlocks and crashes ---- */

static _Thread_local jmp_buf handler;
static atomic_bool finished;

FRAME static void throw_error(void)
{
    lapse_entry entries[64];
    require(lapse_backtrace(self, NULL, 0, entries, 64, NULL) > 0);
    _longjmp(handler, 1);
}

static int count_image(struct dl_phdr_info *info, size_t size, void *count)
{
    (void)info, (void)size;
    return ++*(int *)count < 0;
}

static void call_plugin(int variant, action *callback)
{
    caller_of_action *function;
    void *library = plugin_open(variant, &function);
    function(callback);
    dlclose(library);
}

static void call_generated(void *page, int variant)
{
    lapse_code code = generate_caller(page, variant);
    ((caller_of_action *)page)(spin_a_little);
    lapse_code_unregister(code);
}

FRAME static void throw_and_catch(uint64_t depth)
{
    if (!_setjmp(handler))
        descend(depth, throw_error);
}

FRAME static void do_something_risky(uint64_t *seed, void *page)
{
    int variant = (int)random_below(seed, 2), images = 0;
    void *volatile memory;
    switch (random_below(seed, 8)) {
    case 0:
        call_plugin(1 + variant, spin_a_little);
        break;
    case 1:
        dl_iterate_phdr(count_image, &images);
        break;
    case 2:
        memory = malloc(1 + random_below(seed, 1 << 20));
        free(memory);
        break;
    case 3:
        throw_and_catch(1 + random_below(seed, 20));
        break;
    case 4:
        call_generated(page, variant);
        break;
    case 5:
        (variant ? call_without_unwind_data : call_with_false_unwind_data)(spin_a_little,
                                                                           *seed >> (*seed >> 58));
        break;
    case 6:
        lapse_foreign_begin(self);
        spin_a_little();
        lapse_foreign_end(self);
        break;
    default:
        wait_for(20 * MICROSECOND, LAPSE_STATE_SLEEP);
    }
}

static void live_dangerously(worker *one)
{
    void *page = generated_page();
    lapse_frame frame;
    enter(&frame, 1);
    for (uint64_t seed = one->argument; !finished;)
        do_something_risky(&seed, page);
    lapse_frame_pop(self, &frame);
}

static void nap(void)
{
    wait_for(2 * MILLISECOND, LAPSE_STATE_SLEEP);
}

/* Mostly walked from outside, while it may leave its wait and overwrite the frames. */
static void live_drowsily(worker *one)
{
    void *page = generated_page();
    for (uint64_t seed = one->argument; !finished;) {
        descend(1 + random_below(&seed, 8), nap);
        if (random_below(&seed, 32) == 0)
            do_something_risky(&seed, page);
    }
}

/* The kernel starts a thread in code that says it has no caller. */
static void require_true_roots(const lapse_snapshot *profile)
{
    for (const lapse_stack *stack = profile->stacks; stack < profile->stacks + profile->stack_count;
         stack++) {
        if (stack->end != LAPSE_END_ROOT || !stack->length)
            continue;
        const lapse_entry *outermost = &stack->entries[stack->length - 1];
        unwind_rule rule;
        resolve_rule(&own_process, PROCESS_NOW, outermost->value - (outermost->kind == LAPSE_ENTRY_RETURN),
                     &rule);
        require(rule.flags & RULE_ROOT);
    }
}

/* The long forms walk ten million stacks. Two cores run only two threads at a tick, so it takes a crowd of
 * drowsy ones to get there in minutes. */
START_TEST(nothing_hangs_or_crashes_and_every_sample_is_accounted_for)
{
    enum { BUSY = 4, CROWD = 200 };
    static worker workers[BUSY + CROWD];
    const int count = _i == LAPSE_MODE_WALL ? BUSY + (int)short_or_long(12, CROWD) : 2 * BUSY;
    set_budget(200000);
    start(_i);
    for (int i = 0; i < count; i++) {
        bool drowsy = _i == LAPSE_MODE_WALL && i >= BUSY;
        workers[i] = (worker){drowsy ? live_drowsily : live_dangerously, .argument = (uint64_t)i};
        worker_start(&workers[i]);
    }
    while (time_stats().stacks_walked <
           (_i == LAPSE_MODE_WALL ? short_or_long(20000, 9800000) : short_or_long(5000, 200000))) {
        wait_for(100 * MILLISECOND, LAPSE_STATE_SLEEP);
        lapse_snapshot *so_far = take_profile();
        require_true_roots(so_far);
        lapse_snapshot_free(so_far);
    }
    finished = true;
    uint64_t least = 0, most = 0;
    for (int i = 0; i < count; i++) {
        worker_join(&workers[i]);
        least += _i == LAPSE_MODE_WALL ? workers[i].lifetime_ns : workers[i].cpu_used_ns;
        most += _i == LAPSE_MODE_WALL ? workers[i].lifetime_at_most_ns : workers[i].cpu_at_most_ns;
    }
    stop();
    lapse_snapshot *profile = take_profile();
    require_between(profile->stats.weight - WEIGHT(profile, .thread = 1), least, most, percent_of(least, 3));
    lapse_snapshot_free(profile);
}
END_TEST

static void spin_longer(void)
{
    spin(100 * MILLISECOND);
}

START_TEST(a_stack_that_cannot_be_walked_is_kept_and_marked)
{
    lapse_frame frame;
    enter(&frame, 6);
    start(LAPSE_MODE_CPU);
    if (_i)
        lapse_foreign_begin(self);
    call_without_unwind_data(spin_longer, 0xbad);
    call_with_false_unwind_data(spin_longer, 0xbad);
    if (_i)
        lapse_foreign_end(self);
    stop();
    lapse_frame_pop(self, &frame);
    lapse_snapshot *profile = take_profile();
    const uint64_t truth = 200 * MILLISECOND;
    double margin = percent_of(truth, 15);
    require_within(WEIGHT(profile, .line = 6, .function = "spin"), truth, margin);
    require_within(profile->stats.losses[LAPSE_LOSS_CUT] * profile->interval_ns, truth, margin);
    ck_assert_uint_gt(profile->stats.losses[LAPSE_LOSS_CUT], 0);
    lapse_snapshot_free(profile);
}
END_TEST

START_TEST(a_small_alternate_stack_is_left_alone)
{
    static char alternate[16384], untouched[sizeof alternate];
    ck_assert_int_eq(sigaltstack(&(stack_t){.ss_sp = alternate, .ss_size = sizeof alternate}, NULL), 0);
    start(LAPSE_MODE_CPU);
    spin_longer();
    stop();
    ck_assert_uint_gt(time_stats().signals_sent, 0);
    ck_assert_mem_eq(alternate, untouched, sizeof alternate);
}
END_TEST

/* ---- Code that goes away ---- */

static _Thread_local lapse_frame *innermost;
static uint32_t line_inside;

static void spin_on_line(void)
{
    innermost->line = line_inside;
    spin(2 * MILLISECOND);
    innermost->line = 99;
}

static int variant_of(lapse_code code)
{
    code_description description;
    require(code_acquire(code, &description));
    int variant = description.generated                      ? 1 + *(const uint8_t *)description.object.bytes
                  : strstr(description.path, "/plugin-1.so") ? 1
                  : strstr(description.path, "/plugin-2.so") ? 2
                                                             : 0;
    code_release(code);
    return variant;
}

/* The weight of the samples whose stack has code of the variant that its line names. It has no other's. */
static uint64_t rightly_named_weight(const lapse_snapshot *profile)
{
    uint64_t weight = 0;
    for (size_t i = 0; i < profile->sample_count; i++) {
        const lapse_stack *stack = &profile->stacks[profile->samples[i].stack];
        uint64_t line = 0, variant = 0;
        for (const lapse_entry *entry = stack->entries; entry < stack->entries + stack->length; entry++) {
            if (entry->kind == LAPSE_ENTRY_MARKER)
                line = entry->value;
            else if (entry->owner)
                variant |= (uint64_t)variant_of(entry->owner);
        }
        require(line == 99 || !variant || variant == line);
        weight += variant && stack->end == LAPSE_END_ROOT ? profile->samples[i].weight : 0;
    }
    return weight;
}

START_TEST(each_sample_names_the_code_that_was_there_at_its_time)
{
    caller_of_action *page = generated_page();
    lapse_frame frame;
    enter(innermost = &frame, 99);
    start(LAPSE_MODE_CPU);
    for (int i = 0; i < 150; i++) {
        line_inside = 1 + i % 2;
        if (_i) {
            call_plugin(1 + i % 2, spin_on_line);
        } else {
            lapse_code code = generate_caller(page, i % 2);
            page(spin_on_line);
            lapse_code_unregister(code);
        }
    }
    stop();
    lapse_frame_pop(self, &frame);
    lapse_snapshot *profile = take_profile();
    require_between(rightly_named_weight(profile), 300 * MILLISECOND, profile->stats.weight,
                    60 * MILLISECOND);
    lapse_snapshot_free(profile);
}
END_TEST

/* ---- System calls ---- */

static int block_briefly(int kind, int events)
{
    struct epoll_event event;
    struct timeval wait = {0, 100};
    switch (kind) {
    case 0:
        return poll(NULL, 0, 1);
    case 1:
        return epoll_wait(events, &event, 1, 1);
    default:
        return kind % 2 ? usleep(100) : select(0, NULL, NULL, NULL, &wait);
    }
}

START_TEST(no_system_call_is_interrupted)
{
    int events = epoll_create1(0);
    uint64_t seed = 1;
    start(_i);
    for (uint64_t i = short_or_long(1500, 100000); i > 0; i--) {
        spin(random_below(&seed, 100 * MICROSECOND));
        if (i % 3)
            lapse_foreign_begin(self);
        else
            lapse_wait_begin(self, LAPSE_STATE_IO, 0);
        spin(random_below(&seed, 100 * MICROSECOND));
        require(block_briefly((int)random_below(&seed, 16), events) == 0);
        (i % 3 ? lapse_foreign_end : lapse_wait_end)(self);
    }
    stop();
    ck_assert_uint_gt(time_stats().signals_sent, 0);
}
END_TEST

START_TEST(errno_is_kept)
{
    start(LAPSE_MODE_WALL);
    while (time_stats().stacks_walked < 500) {
        for (int i = 0; i < 10000; i++) {
            *(volatile int *)&errno = EDOM;
            lapse_foreign_begin(self);
            lapse_foreign_end(self);
            require(*(volatile int *)&errno == EDOM);
        }
    }
    stop();
}
END_TEST

START_TEST(a_thread_that_masks_signals_goes_on_and_keeps_its_time)
{
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, NULL);
    start(LAPSE_MODE_CPU);
    spin_longer();
    wait_for(MILLISECOND, LAPSE_STATE_SLEEP);
    spin_longer();
    stop();
    lapse_snapshot *profile = take_profile();
    require_near(profile->stats.weight, 200 * MILLISECOND, 200 * MILLISECOND, 10);
    ck_assert_uint_gt(profile->stats.losses[LAPSE_LOSS_NO_STACK], 0);
    sigpending(&all);
    ck_assert(sigisemptyset(&all));
    lapse_snapshot_free(profile);
}
END_TEST

/* ---- The host's signals ---- */

static volatile sig_atomic_t host_signals;

static void count_signal(int number)
{
    (void)number;
    host_signals++;
}

START_TEST(the_host_gets_its_own_signals_and_no_others)
{
    int number = _i ? SIGURG : SIGPROF;
    struct sigaction counting = {.sa_handler = count_signal}, afterwards;
    sigaction(number, &counting, NULL);
    start(LAPSE_MODE_CPU);
    for (int i = 0; i < 100; i++) {
        spin(MILLISECOND);
        kill(getpid(), number);
    }
    stop();
    sigaction(number, NULL, &afterwards);
    ck_assert_int_eq(host_signals, 100);
    ck_assert(afterwards.sa_handler == count_signal);
    ck_assert_uint_gt(time_stats().stacks_walked, 0);
}
END_TEST

static void count_signal_on_alternate_stack(int number)
{
    stack_t stack;
    if (sigaltstack(NULL, &stack) == 0 && stack.ss_flags & SS_ONSTACK)
        count_signal(number);
}

START_TEST(a_handler_of_the_hosts_keeps_its_alternate_stack)
{
    static char alternate[1 << 17];
    require(sigaltstack(&(stack_t){.ss_sp = alternate, .ss_size = sizeof alternate}, NULL) == 0);
    sigaction(SIGURG,
              &(struct sigaction){.sa_handler = count_signal_on_alternate_stack, .sa_flags = SA_ONSTACK},
              NULL);
    start(LAPSE_MODE_CPU);
    spin_longer();
    kill(getpid(), SIGURG);
    stop();
    ck_assert_int_eq(host_signals, 1);
    lapse_snapshot *profile = take_profile();
    ck_assert_uint_gt(WEIGHT(profile, .function = "spin", .rooted = true), 0);
    lapse_snapshot_free(profile);
}
END_TEST

/* ---- Processes and descriptors ---- */

FRAME static void in_child(void (*routine)(void))
{
    pid_t child = fork();
    if (child == 0) {
        routine();
        _exit(0);
    }
    int status = -1;
    lapse_wait_begin(self, LAPSE_STATE_TASK, 0);
    require(waitpid(child, &status, 0) == child && status == 0);
    lapse_wait_end(self);
}

static void go_on_unsampled(void)
{
    uint64_t weight = time_stats().weight;
    throw_and_catch(3);
    spin(MILLISECOND);
    require(!lapse_is_running() && time_stats().weight == weight && lapse_stop() == LAPSE_OK);
}

static void profile_anew(void)
{
    lapse_clear(LAPSE_STORE_TIME);
    start(LAPSE_MODE_CPU);
    while (time_stats().stacks_walked < 5)
        spin_a_little();
    stop();
}

static void exec_while_sampled(void)
{
    profile_anew();
    start(LAPSE_MODE_WALL);
    spin(MILLISECOND);
    execl("/bin/sh", "sh", "-c", "exit 0", (char *)NULL);
    _exit(1);
}

START_TEST(a_child_starts_with_sampling_off)
{
    static action *const routines[] = {go_on_unsampled, profile_anew, exec_while_sampled};
    size_t heap_size = short_or_long(64, 1024) << 20;
    char *volatile heap = malloc(heap_size);
    require(heap);
    memset(heap, 1, heap_size);
    worker other = {live_dangerously, .argument = 1};
    start(LAPSE_MODE_WALL);
    worker_start(&other);
    for (uint64_t i = short_or_long(30, 1500); i > 0; i--)
        in_child(routines[i % 3]);
    finished = true;
    worker_join(&other);
    ck_assert(lapse_is_running());
    stop();
    free(heap);
}
END_TEST

static void reopen_descriptors(void)
{
    start(LAPSE_MODE_WALL);
    for (int i = 0; i < 500; i++) {
        require(close_range(0, ~0U, 0) == 0);
        lapse_foreign_begin(self);
        usleep(100);
        lapse_foreign_end(self);
        for (int expected = 0; expected < 20; expected++)
            require(open("/dev/null", O_RDONLY) == expected);
        for (int file = 0; file < 20; file++)
            require(fcntl(file, F_GETFD) == 0);
    }
    stop();
}

START_TEST(descriptors_are_the_programs_own)
{
    in_child(reopen_descriptors);

    int ends[2];
    char byte;
    require(pipe(ends) == 0);
    profile_anew();
    close(ends[1]);
    ck_assert_int_eq(read(ends[0], &byte, 1), 0);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("sampler harmlessness");
    TCase *any = test_case(suite, "races", NULL), *exact = test_case(suite, "behaviour", "exact");
    tcase_add_checked_fixture(any, sample_often, clear_profile);
    tcase_add_loop_test(any, nothing_hangs_or_crashes_and_every_sample_is_accounted_for, LAPSE_MODE_CPU,
                        LAPSE_MODE_WALL + 1);
    tcase_add_test(any, errno_is_kept);
    tcase_add_checked_fixture(exact, sample_often, clear_profile);
    tcase_add_loop_test(exact, a_stack_that_cannot_be_walked_is_kept_and_marked, 0, 2);
    tcase_add_test(exact, a_small_alternate_stack_is_left_alone);
    tcase_add_loop_test(exact, each_sample_names_the_code_that_was_there_at_its_time, 0, 2);
    tcase_add_loop_test(exact, no_system_call_is_interrupted, LAPSE_MODE_CPU, LAPSE_MODE_WALL + 1);
    tcase_add_test(exact, a_thread_that_masks_signals_goes_on_and_keeps_its_time);
    tcase_add_loop_test(exact, the_host_gets_its_own_signals_and_no_others, 0, 2);
    tcase_add_test(exact, a_handler_of_the_hosts_keeps_its_alternate_stack);
    tcase_add_test(exact, a_child_starts_with_sampling_off);
    tcase_add_test(exact, descriptors_are_the_programs_own);
    return suite;
}
