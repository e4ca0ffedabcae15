/* A host of liblapse for the systems that suspend threads. It uses only the public headers, and not Check.
 * Usage: host PLUGIN. With LAPSE_TEST_LONG set it takes 100,000 stacks in the churn. */
#include "test/platforms/host.h"
#include "stdlib-profile/lapse_profile.h"

#include <dlfcn.h>
#include <math.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define FRAME __attribute__((noinline))
#define require(condition) ((condition) ? (void)0 : fail(#condition, __LINE__))

enum { MILLISECOND = 1000000, DEEPEST = 64, TRIES = 4 };

static const char *plugin_path;
static _Thread_local lapse_thread *self;
static atomic_bool stopping;
static lapse_snapshot *taken;

static _Noreturn void fail(const char *condition, int line)
{
    printf("host.c:%d: '%s' does not hold\n", line, condition);
    exit(EXIT_FAILURE);
}

static uint64_t read_clock(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

/* ---- Taking and reading profiles ---- */

static void start(lapse_mode mode, uint64_t interval_ns)
{
    lapse_settings settings;
    lapse_settings_get(&settings);
    settings.interval_ns = interval_ns;
    lapse_clear(LAPSE_STORE_TIME);
    stopping = false;
    require(lapse_settings_set(&settings) == LAPSE_OK && lapse_start(mode) == LAPSE_OK);
}

static void stop(void)
{
    lapse_snapshot_free(taken);
    require(lapse_stop() == LAPSE_OK && lapse_snapshot_take(LAPSE_STORE_TIME, &taken) == LAPSE_OK);
}

static uint64_t stacks_walked(void)
{
    lapse_stats stats;
    lapse_stats_get(LAPSE_STORE_TIME, &stats);
    return stats.stacks_walked;
}

/* The functions' names, innermost first, each between spaces. */
static const char *spelled(const lapse_stack *stack)
{
    static char text[DEEPEST * 64];
    uint64_t locations[DEEPEST];
    size_t count =
        lapse_locations(stack->entries, stack->length < DEEPEST ? stack->length : DEEPEST, locations);
    int length = snprintf(text, sizeof text, " ");
    for (size_t i = 0; i < count; i++) {
        lapse_source_frame frame;
        if (lapse_lookup(locations[i], &frame, 1))
            length += snprintf(text + length, sizeof text - (size_t)length, "%.60s ", frame.function);
    }
    return text;
}

/* In milliseconds, of the samples whose stack has these names in a row, and reaches its root. */
static double time_in(const char *names, lapse_state state)
{
    double total = 0;
    for (size_t i = 0; i < taken->sample_count; i++) {
        const lapse_sample *sample = &taken->samples[i];
        const lapse_stack *stack = &taken->stacks[sample->stack];
        if (sample->state == state && stack->end == LAPSE_END_ROOT && strstr(spelled(stack), names))
            total += (double)sample->weight / MILLISECOND;
    }
    return total;
}

static double running_in(const char *names)
{
    return time_in(names, LAPSE_STATE_RUNNING);
}

static double share_cut(void)
{
    return (double)(taken->stats.losses[LAPSE_LOSS_CUT] * taken->interval_ns) / (double)taken->stats.weight;
}

static double stacks_a_second(void)
{
    return 1e9 * (double)taken->stats.stacks_walked / (double)taken->stats.elapsed_ns;
}

static bool is_within_3_points(const char *what, double share, double truth)
{
    printf("  %s: %.1f%%, truly %.1f%%\n", what, 100 * share, 100 * truth);
    return fabs(share - truth) <= 0.03;
}

/* ---- Threads ---- */

typedef struct {
    void (*step)(void);
    pthread_t thread;
    uint64_t cpu_ns;
} worker;

static void *work(void *data)
{
    worker *own = data;
    require(lapse_thread_attach(NULL, &self) == LAPSE_OK);
    while (!stopping)
        own->step();
    own->cpu_ns = read_clock(CLOCK_THREAD_CPUTIME_ID);
    lapse_thread_detach(self);
    return NULL;
}

/* The calling thread waits while they run, until this many stacks have been taken or were long due. */
FRAME static void run_workers(worker *workers, size_t count, uint64_t stacks)
{
    for (size_t i = 0; i < count; i++)
        require(pthread_create(&workers[i].thread, NULL, work, &workers[i]) == 0);
    lapse_wait_begin(self, LAPSE_STATE_TASK, 0);
    const uint64_t deadline_ns = read_clock(CLOCK_MONOTONIC) + 3 * stacks * MILLISECOND;
    while (stacks_walked() < stacks && read_clock(CLOCK_MONOTONIC) < deadline_ns)
        block_for(50);
    stopping = true;
    for (size_t i = 0; i < count; i++)
        pthread_join(workers[i].thread, NULL);
    lapse_wait_end(self);
}

/* ---- Exact stacks ---- */

FRAME static void spin(void)
{
    for (volatile int i = 0; i < 20000; i++)
        continue;
}

/* A frame of this size is probed, and one whose size varies needs a frame pointer. */
FRAME static void with_large_frame(int size)
{
    volatile char fixed[20000], varying[size];
    fixed[0] = varying[0] = 1;
    spin();
    varying[size - 1] = fixed[0];
}

FRAME static int compare(const void *left, const void *right)
{
    with_large_frame(*(const int *)left);
    return *(const int *)left - *(const int *)right;
}

FRAME static void interpret(void)
{
    lapse_function function;
    lapse_frame frame;
    int numbers[] = {300, 100, 200};
    require(lapse_function_register("interpreted", "script", false, &function) == LAPSE_OK);
    lapse_frame_push(self, &frame, function, 1);
    qsort(numbers, 3, sizeof *numbers, compare);
    lapse_frame_pop(self, &frame);
}

static bool stacks_are_exact(unsigned length)
{
    start(LAPSE_MODE_CPU, MILLISECOND);
    run_workers(&(worker){.step = interpret}, 1, UINT64_C(1000) * length);
    stop();
    printf("  %.0f stacks a second\n", stacks_a_second());
    double in_leaf = running_in(" spin ");
    require(running_in(" spin with_large_frame compare ") == in_leaf);
    require(running_in(" qsort interpreted interpret work ") >= in_leaf);
    return in_leaf > 0.9 * (double)taken->stats.weight / MILLISECOND;
}

/* Most of its instructions are in prologues and epilogues. */
FRAME static long branch(int depth)
{
    return depth ? branch(depth - 1) * 3 + branch(depth - 1) : (long)stopping;
}

FRAME static void make_tiny_calls(void)
{
    volatile long result = branch(12);
    (void)result;
}

static bool prologues_and_epilogues_are_walked(unsigned length)
{
    start(LAPSE_MODE_CPU, MILLISECOND / 4);
    run_workers(&(worker){.step = make_tiny_calls}, 1, UINT64_C(2000) * length);
    stop();
    require(running_in(" branch make_tiny_calls work ") == running_in(" branch "));
    return share_cut() == 0 && running_in(" branch ") > 0;
}

static caller *generated;

FRAME static void call_generated(void)
{
    for (int i = 0; i < 2; i++)
        generated(spin);
}

static bool registered_code_is_walked(unsigned length)
{
    lapse_code code;
    require((generated = generate_caller(&code)));
    start(LAPSE_MODE_CPU, MILLISECOND);
    run_workers(&(worker){.step = call_generated}, 1, UINT64_C(200) * length);
    stop();
    lapse_code_unregister(code);
    for (size_t i = 0; i < taken->stack_count; i++)
        if (strstr(spelled(&taken->stacks[i]), " spin "))
            require(taken->stacks[i].entries[1].owner == code && taken->stacks[i].end == LAPSE_END_ROOT);
    return running_in(" spin (no symbol) call_generated work ") > 0.9 * running_in("");
}

/* ---- Known shares ---- */

FRAME static void steady(void)
{
    spin();
}

FRAME static void resting(void)
{
    for (int i = 0; i < 300; i++)
        spin();
    lapse_wait_begin(self, LAPSE_STATE_SLEEP, 0);
    block_for(20);
    lapse_wait_end(self);
}

static bool shares_follow_the_threads_clocks(unsigned length)
{
    worker workers[] = {{.step = steady}, {.step = resting}};
    start(LAPSE_MODE_CPU, MILLISECOND);
    run_workers(workers, 2, UINT64_C(2500) * length);
    stop();
    double used = (double)(workers[0].cpu_ns + workers[1].cpu_ns) / MILLISECOND;
    return is_within_3_points("the resting thread", running_in(" resting ") / running_in(""),
                              (double)workers[1].cpu_ns / MILLISECOND / used) &&
           is_within_3_points("all CPU time", running_in("") / used, 1);
}

static uint64_t phase_ns(void)
{
    return read_clock(CLOCK_MONOTONIC) % MILLISECOND;
}

FRAME static void first_tenth(void)
{
    while (phase_ns() < MILLISECOND / 10)
        continue;
}

FRAME static void other_tenths(void)
{
    while (phase_ns() >= MILLISECOND / 10)
        continue;
}

static void in_lockstep(void)
{
    first_tenth();
    other_tenths();
}

static bool work_in_step_with_the_interval_has_its_share(unsigned length)
{
    start(LAPSE_MODE_CPU, MILLISECOND);
    run_workers(&(worker){.step = in_lockstep}, 1, UINT64_C(2500) * length);
    stop();
    /* A sampler that has to wait for a CPU gets one at the kernel's ticks, which are in step with the work.
     */
    if (stacks_a_second() < 350) {
        printf("  not judged: the machine allowed only %.0f stacks a second\n", stacks_a_second());
        return true;
    }
    return is_within_3_points("the first tenth", running_in(" first_tenth ") / running_in(""), 0.1);
}

FRAME static void blocked_in_foreign_call(void)
{
    lapse_foreign_begin(self);
    block_for(300);
    lapse_foreign_end(self);
}

FRAME static void busy_in_foreign_call(void)
{
    lapse_foreign_begin(self);
    while (!stopping)
        spin();
    lapse_foreign_end(self);
}

static bool wall_mode_shows_waits_and_foreign_calls(unsigned length)
{
    worker workers[] = {{.step = blocked_in_foreign_call}, {.step = busy_in_foreign_call}};
    start(LAPSE_MODE_WALL, MILLISECOND);
    run_workers(workers, 2, UINT64_C(1000) * length);
    stop();
    double elapsed = (double)taken->stats.elapsed_ns / MILLISECOND;
    return is_within_3_points("the wait", time_in(" run_workers ", LAPSE_STATE_TASK) / elapsed, 1) &&
           time_in(" block_for blocked_in_foreign_call ", LAPSE_STATE_FOREIGN) > elapsed / 2 &&
           running_in(" spin busy_in_foreign_call ") > running_in(" busy_in_foreign_call ") * 0.9;
}

/* ---- Churn: every lock of the system's is held at some sample ---- */

static void churn_libraries(void)
{
    void *library = dlopen(plugin_path, RTLD_NOW);
    require(library);
    ((caller *)dlsym(library, "plugin_call"))(spin);
    require(dlclose(library) == 0);
}

static void churn_heap(void)
{
    void *volatile blocks[64];
    for (size_t i = 0; i < 64; i++)
        require((blocks[i] = malloc(1 + i * i * i)));
    for (size_t i = 0; i < 64; i++)
        free(blocks[i]);
}

/* It ends without detaching. */
static void *live_briefly(void *unused)
{
    require(lapse_thread_attach(NULL, &self) == LAPSE_OK);
    spin();
    return unused;
}

static void churn_threads(void)
{
    pthread_t thread;
    require(pthread_create(&thread, NULL, live_briefly, NULL) == 0 && pthread_join(thread, NULL) == 0);
}

static bool churn_hangs_nothing(unsigned length)
{
    worker workers[] = {{.step = churn_libraries}, {.step = churn_heap}, {.step = churn_threads}};
    start(LAPSE_MODE_WALL, MILLISECOND / 10);
    run_workers(workers, 3, getenv("LAPSE_TEST_LONG") ? 100000 : UINT64_C(5000) * length);
    stop();
    printf("  %.0f stacks, %.1f%% of the time cut\n", (double)taken->stats.stacks_walked, 100 * share_cut());
    return running_in(" spin plugin_call churn_libraries ") > 0 && running_in(" churn_heap work ") > 0;
}

/* Stopping takes the stacks of the threads that still run, which goes through the sampler's deputy. */
static bool short_regions_add_up(unsigned length)
{
    worker busy = {.step = steady};
    start(LAPSE_MODE_WALL, MILLISECOND / 10);
    require(pthread_create(&busy.thread, NULL, work, &busy) == 0);
    for (unsigned i = 0; i < 200 * length; i++) {
        block_for(1);
        require(lapse_stop() == LAPSE_OK && lapse_start(LAPSE_MODE_WALL) == LAPSE_OK);
    }
    stop();
    stopping = true;
    pthread_join(busy.thread, NULL);
    double seen = running_in(" steady ") + time_in(" steady ", LAPSE_STATE_RUNNABLE);
    return seen > 0.8 * (double)taken->stats.elapsed_ns / MILLISECOND;
}

/* A test gives false if its samples miss a statistical bound. It then gets a longer run, not a looser one. */
static void run(const char *name, bool (*test)(unsigned length))
{
    printf("%s\n", name);
    for (unsigned try = 0; !test(1U << try); try++)
        require(try + 1 < TRIES);
}

#define RUN(test) run(#test, test)

int main(int argc, char **argv)
{
    require(argc == 2 && lapse_thread_attach("main", &self) == LAPSE_OK);
    plugin_path = argv[1];
    setvbuf(stdout, NULL, _IONBF, 0);
    RUN(stacks_are_exact);
    RUN(prologues_and_epilogues_are_walked);
    RUN(registered_code_is_walked);
    RUN(shares_follow_the_threads_clocks);
    RUN(work_in_step_with_the_interval_has_its_share);
    RUN(wall_mode_shows_waits_and_foreign_calls);
    RUN(churn_hangs_nothing);
    RUN(short_regions_add_up);
    return EXIT_SUCCESS;
}
