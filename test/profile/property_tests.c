/* What must hold for any profile. The loop's index is the seed. */
#include "stdlib-profile/report/report.h"
#include "test/profile/made_up.h"
#include "test/profile/suites.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SEEDS = 20, SAMPLES = 60, DEEPEST = 12, PLACES = 8 };

static const char *const FRAMES[PLACES] = {
    "p0@/home/some/long/directory/a.jl:1", "p1@a.jl:2",    "p2@lib.jl:3+q@lib.jl:4",   "p3@vm.c:4",
    "p4@größe.jl:5+計算@a.jl:2",           "p5@a.jl:1200", "p6@a.jl:7+\033[2J@a.jl:8", "p7@vm.c:0"};
static const char *const FORMATS[] = {"tree", "flat", "summary", "source", "callers"};

static uint64_t total, through[PLACES];

static void make_profile(unsigned seed)
{
    total = 0;
    memset(through, 0, sizeof through);
    for (int i = 0; i < SAMPLES; i++) {
        char stack[DEEPEST * 64], *end = stpcpy(stack, "root@a.jl:99");
        unsigned seen = 0, ticks = (unsigned)rand_r(&seed) % 30 + 1;
        for (int depth = rand_r(&seed) % DEEPEST; depth > 0; depth--) {
            int place = rand_r(&seed) % PLACES;
            end = stpcpy(stpcpy(end, " "), FRAMES[place]);
            through[place] += seen >> place & 1 ? 0 : ticks;
            seen |= 1U << place;
        }
        total += ticks;
        add_sample(stack,
                   (lapse_sample){.weight = ticks * MILLISECOND, .activity = (uint8_t)(rand_r(&seed) % 3)});
    }
}

static const char *next_line(const char *text)
{
    return strchr(text, '\n') + 1;
}

static void check_tree(const char *text)
{
    uint64_t counts[4 * DEEPEST] = {total}, overhead = 0, top = 0;
    for (const char *row = next_line(next_line(text)); strncmp(row, "Total", 5) != 0; row = next_line(row)) {
        char *at = strstr(row, "╎") + strlen("╎");
        overhead += strtoull(row, NULL, 10);
        size_t depth = 1;
        for (; *at < '0' || *at > '9'; depth++)
            at += *at == ' ' ? 1 : strlen("╎");
        counts[depth] = strtoull(at, NULL, 10);
        ck_assert_uint_le(counts[depth], counts[depth - 1]);
        top += depth == 1 ? counts[depth] : 0;
    }
    ck_assert_uint_eq(overhead, total);
    ck_assert_uint_eq(top, total);
}

START_TEST(no_child_outweighs_its_parent_and_nothing_is_lost)
{
    make_profile((unsigned)_i);
    for (unsigned i = 0; i < 2 * 2 * 3 * 3; i++) {
        char options[128];
        snprintf(options, sizeof options, "format=%s C=%s recur=%s combine=%s", i % 2 ? "tree" : "callers",
                 i / 2 % 2 ? "true" : "false", (const char *[]){"off", "flat", "flatc"}[i / 4 % 3],
                 (const char *[]){"true", "false", "function"}[i / 12]);
        check_tree(report_with(options));
    }
}

START_TEST(a_flat_row_counts_each_sample_once)
{
    make_profile((unsigned)_i);
    const char *text = report_with("format=flat C=true");
    for (int place = 0; place < PLACES; place++) {
        const char *row = strstr(text, (char[]){' ', 'p', (char)('0' + place), '\n', 0});
        ck_assert_ptr_nonnull(row);
        while (row[-1] != '\n')
            row--;
        ck_assert_uint_eq(strtoull(row, NULL, 10), through[place]);
    }
}

static char *without_codes(const char *text)
{
    char *plain = strdup(text), *end = plain;
    while (*text) {
        if (*text == '\033')
            text += strcspn(text, text[1] == '[' ? "m" : "\\") + 1;
        else
            *end++ = *text++;
    }
    *end = 0;
    return plain;
}

static void check_width(const char *format, unsigned width)
{
    char options[128];
    snprintf(options, sizeof options, "format=%s C=true recur=flatc width=%u color=true", format, width);
    char *plain = without_codes(report_with(options));
    *strrchr(options, ' ') = 0;
    ck_assert_msg(strcmp(plain, report_with(options)) == 0, "colour changes the text with %s", options);
    for (char *rest = plain; strncmp(rest, "Total snapshots", 15) != 0;) {
        const char *row = strsep(&rest, "\n");
        if (page_columns(row) > width)
            ck_abort_msg("wider than %u: %s", width, row);
    }
    free(plain);
}

START_TEST(every_width_is_kept_and_colour_adds_only_codes)
{
    make_profile((unsigned)_i);
    for (unsigned width = (unsigned)_i + 1; width <= 500; width += SEEDS)
        for (size_t i = 0; i < sizeof FORMATS / sizeof *FORMATS; i++)
            check_width(FORMATS[i], width);
}

START_TEST(samples_sort_by_any_bits_and_keep_their_order_otherwise)
{
    unsigned seed = (unsigned)_i;
    uint32_t indexes[SAMPLES];
    for (uint32_t i = 0; i < SAMPLES; i++) {
        uint64_t bits = (uint64_t)rand_r(&seed) % 8;
        add_sample("f@a.jl:1", (lapse_sample){.time_ns = bits << 61 | bits << rand_r(&seed) % (3 * _i + 1)});
        indexes[i] = i;
    }
    report owner = {.profile = made_up};
    index_span sorted = order_by(&owner, (index_span){indexes, SAMPLES}, order_time);
    ck_assert_uint_eq(sorted.count, SAMPLES);
    for (size_t i = 1; i < SAMPLES; i++) {
        uint64_t earlier = order_sample_at(&owner, sorted, i - 1)->time_ns,
                 later = order_sample_at(&owner, sorted, i)->time_ns;
        ck_assert(earlier < later || (earlier == later && sorted.items[i - 1] < sorted.items[i]));
    }
    arena_free(&owner.memory);
}

/* Groups share their working arrays. */
START_TEST(a_group_prints_as_it_would_alone)
{
    make_profile((unsigned)_i);
    for (size_t i = 0; i < SAMPLES; i++)
        made_up->samples.items[i].thread = 1 + i % 2;
    for (size_t i = 0; i < sizeof FORMATS / sizeof *FORMATS; i++) {
        char options[128], *end = options + snprintf(options, sizeof options,
                                                     "format=%s recur=flat groupby=thread", FORMATS[i]);
        char *both = strdup(report_with(options));
        snprintf(end, (size_t)(options + sizeof options - end), " threads=2");
        const char *alone = strstr(report_with(options), "Thread 2");
        ck_assert_mem_eq(strstr(both, "Thread 2"), alone,
                         (size_t)(strstr(alone, "\nTotal snapshots") - alone));
        free(both);
    }
}

void add_property_tests(Suite *suite)
{
    TCase *tests = made_up_case(suite, "properties");
    tcase_add_loop_test(tests, no_child_outweighs_its_parent_and_nothing_is_lost, 0, SEEDS);
    tcase_add_loop_test(tests, samples_sort_by_any_bits_and_keep_their_order_otherwise, 0, SEEDS);
    tcase_add_loop_test(tests, a_group_prints_as_it_would_alone, 0, SEEDS);
    tcase_add_loop_test(tests, a_flat_row_counts_each_sample_once, 0, SEEDS);
    tcase_add_loop_test(tests, every_width_is_kept_and_colour_adds_only_codes, 0, SEEDS);
}
