/* Files that are damaged, hostile, or only untidy. */
#include "stdlib-profile/files/writers.h"
#include "stdlib-profile/html/html.h"
#include "test/formats/example.h"

#include <stdio.h>
#include <stdlib.h>

#define IMPORTED "test/formats/imported/"
#define BYTES(text) text, sizeof(text) - 1

/* Strings "", "cpu" and "ns", and one sample type. */
#define HEADING                                                                                              \
    "\x32\x00\x32\x03"                                                                                       \
    "cpu"                                                                                                    \
    "\x32\x02"                                                                                               \
    "ns"                                                                                                     \
    "\x0a\x04\x08\x01\x10\x02"
/* Function 1, named "cpu", and location 1 in it. */
#define TABLES                                                                                               \
    HEADING "\x2a\x04\x08\x01\x10\x01"                                                                       \
            "\x22\x06\x08\x01\x22\x02\x08\x01"

static const struct {
    const char *bytes;
    size_t size;
    const char *cause;
} REFUSED[] = {
    {BYTES(""), "bad is empty"},
    {BYTES("\n \r\n"), "has only blank lines"},
    {BYTES("a;b 1\r\n\r\nfunction f(x)\r\n"), "line 3 does not end in a count"},
    {BYTES("a;b -1\n"), "line 1 does not end in a count"},
    {BYTES("a;b 1,234\n"), "line 1 does not end in a count"},
    {BYTES("a 99999999999999999999999\n"), "too large"},
    {BYTES("a 9000000000000000\nb 9000000000000000\n"), "too large"},
    {BYTES("\xff\xfe"
           "a\0 \0"
           "1\0"),
     "is UTF-16"},
    {BYTES("{\"$schema\":1}"), "is JSON of an unknown kind"},
    {BYTES("\x1f\x8b\x08\0\0\0\0\0\0\x03\x4b"), "is cut short"},
    {BYTES("\x1f\x8b\x07\0\0\0\0\0\0\x03\x4b"), "is corrupt: unknown compression method"},
    {BYTES("\x7f"
           "ELF\2\1\1\0"),
     "is not a whole pprof file"},
    {BYTES("\x32\x00"), "no sample types"},
    {BYTES(HEADING "\x12\xff\xff\xff\xff\xff\xff\xff\xff\x7f"), "a field is cut short"},
    {BYTES(HEADING "\x48\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\x01"), "a number is too long"},
    {BYTES(HEADING "\xea\x76\x02\x60\x01"), "it needs a newer Lapse"},
    {BYTES(HEADING "\x0a\x02\x08\x09"), "string 9 of 3"},
    {BYTES(HEADING "\x22\x06\x08\x01\x22\x02\x08\x07"), "function 7, which it lacks"},
    {BYTES(TABLES "\x2a\x02\x08\x01"), "the id 1, which is zero or taken"},
    {BYTES(TABLES "\x12\x04\x08\x05\x10\x01"), "location 5, which it lacks"},
    {BYTES(TABLES "\x12\x06\x08\x01\x10\x01\x10\x01"), "2 values for 1 sample types"},
    {BYTES(TABLES "\x12\x0d\x08\x01\x10\xff\xff\xff\xff\xff\xff\xff\xff\xff\x01"), "negative values"},
};

static void assert_refused(const char *path, const char *cause)
{
    lapse_profile *profile = NULL;
    lapse_message problem;
    ck_assert_int_eq(lapse_profile_load(path, NULL, &profile, &problem), LAPSE_ERROR_FORMAT);
    ck_assert_ptr_null(profile);
    assert_has(problem.text, path);
    assert_has(problem.text, cause);
}

START_TEST(a_bad_file_is_refused_with_its_cause)
{
    assert_refused(scratch_file("bad", REFUSED[_i].bytes, REFUSED[_i].size), REFUSED[_i].cause);
}

START_TEST(unpacked_numbers_and_bare_addresses_are_read)
{
    lapse_profile_free(made_up);
    made_up = load_from(scratch_file("plain", BYTES(TABLES "\x22\x04\x08\x02\x18\x2a"
                                                           "\x12\x07\x08\x02\x08\x01\x10\xb8\x17")));
    assert_has(report_with(""), " ╎3 cpu\n3╎ 3 0x2a\n");
}

START_TEST(untidy_collapsed_stacks_read_the_same)
{
    static const char *const UNTIDY[] = {
        "main;f (a b.jl:3) 5\r\nmain;g(x, y) 2\r\n", "\xef\xbb\xbfmain;f (a b.jl:3) 5\nmain;g(x, y) 2",
        "\n\nmain;f (a b.jl:3) 5\n \t\nmain;g(x, y) 2\n\n", " main;f (a b.jl:3)\t5 \rmain;g(x, y)   2.0\t\r"};
    lapse_profile *clean = load_from(scratch_file("clean", BYTES("main;f (a b.jl:3) 5\nmain;g(x, y) 2\n")));
    for (size_t i = 0; i < sizeof UNTIDY / sizeof *UNTIDY; i++) {
        lapse_profile *untidy = load_from(scratch_file("untidy", UNTIDY[i], strlen(UNTIDY[i])));
        assert_same_reports(clean, untidy);
        lapse_profile_free(untidy);
    }
    lapse_profile_free(made_up);
    made_up = clean;
    assert_has(report_with(""), "2╎ 2 g\n5╎ 5 a b.jl:3  f\n");
}

/* Each shift puts the end of the first piece that is read at another byte of a line. */
START_TEST(lines_are_counted_across_the_pieces_of_a_file)
{
    enum { LINES = 30000 };
    static const char LINE[] = "a;b 1\r\n";
    static char text[(LINES + 2) * sizeof LINE];
    char *end = text + _i;
    memset(text, ' ', (size_t)_i);
    for (int i = 0; i < LINES; i++)
        end = stpcpy(end, LINE);
    end = stpcpy(end, "a;b");
    assert_refused(scratch_file("long", text, (size_t)(end - text)), "line 30001 does not end in a count");
}

static const char *repeated(const char *frame, size_t times)
{
    const char *path = scratch_path("repeated");
    FILE *stream = fopen(path, "wb");
    require(stream);
    for (size_t i = 0; i < times; i++)
        fputs(frame, stream);
    fputs("last 1\n", stream);
    fclose(stream);
    return path;
}

START_TEST(depth_and_length_have_limits)
{
    lapse_profile_free(made_up);
    made_up = load_from(repeated("f;", 999999));
    assert_has(report_with("recur=flat"), "1╎ 1 last");
    save_as("deep.html");
    assert_refused(repeated("f;", 1000000), "deeper than the limit of 1000000 frames");
    assert_refused(repeated("f", 1 << 18), "longer than the limit of 256 KiB");
}

START_TEST(every_cut_of_a_saved_file_is_refused)
{
    char whole[4096];
    FILE *stream = fopen("test/formats/saved/allocations-0.1.pb.gz", "rb");
    require(stream);
    size_t size = fread(whole, 1, sizeof whole, stream);
    fclose(stream);
    ck_assert_uint_gt(size, 300);
    for (size_t kept = 2; kept < size; kept++)
        assert_refused(scratch_file("cut", whole, kept), "is cut short");
}

static size_t damage(unsigned char *bytes, size_t size, uint64_t *seed)
{
    static const unsigned char TELLING[] = {0, 1, 0x7f, 0x80, 0xff, ';', ' ', '\n', '(', ')', ':', '9'};
    for (uint64_t edits = 1 + random_below(seed, 3); edits > 0; edits--) {
        size_t at = random_below(seed, size), from = random_below(seed, size), run = random_below(seed, 12);
        uint64_t kind = random_below(seed, 20);
        if (kind < 6)
            bytes[at] = TELLING[random_below(seed, sizeof TELLING)];
        else if (kind < 16)
            bytes[at] ^= (unsigned char)(1U << random_below(seed, 8));
        else if (kind < 19 && at + run < size && from + run < size)
            memmove(bytes + at, bytes + from, run);
        else
            size = at + 1;
    }
    return size;
}

static void assert_printable(char *text, size_t size)
{
    for (size_t i = 0; i < size; i++)
        require((unsigned char)text[i] >= ' ' || text[i] == '\n');
    free(text);
}

/* Whatever is accepted must also be fit for every report, export and comparison. */
static void use(lapse_profile *profile, uint64_t *seed)
{
    static void (*const WRITERS[])(report *, void *) = {collapsed_write, speedscope_write, html_write,
                                                        pprof_write};
    lapse_diff_options options = {.report = lapse_report_defaults()};
    options.report.format = (uint32_t)random_below(seed, LAPSE_FORMAT_CALLERS + 1);
    options.report.C = random_below(seed, 2);
    lapse_diff_result result;
    lapse_message problem;
    require(lapse_report(profile, &options.report, &result.text, &result.size, &problem) == LAPSE_OK);
    assert_printable(result.text, result.size);
    void (*write)(report *, void *) = WRITERS[random_below(seed, sizeof WRITERS / sizeof *WRITERS)];
    require(report_run(profile, &options.report, write, "title", &result.text, &result.size, &problem) ==
            LAPSE_OK);
    assert_printable(result.text, write == pprof_write ? 0 : result.size);
    if (lapse_diff(profile, profile, &options, &result, &problem) == LAPSE_OK) {
        require(!result.marked_worse);
        assert_printable(result.text, result.size);
    }
}

/* Lapse saves the first few itself. */
static const char *const SEEDS[] = {"time.pb.gz",
                                    "allocations.pb.gz",
                                    "time.folded",
                                    "time.speedscope.json",
                                    IMPORTED "call-graphs.perf",
                                    IMPORTED "two-events.perf",
                                    IMPORTED "untimed.perf",
                                    IMPORTED "node.cpuprofile",
                                    IMPORTED "evented.speedscope.json"};

START_TEST(damaged_files_are_read_or_refused)
{
    (strstr(SEEDS[_i], "allocations") ? example_of_allocations : example_of_time)();
    size_t size = 0, accepted = 0, tries = short_or_long(1500, 200000);
    const char *whole = contents_of(strchr(SEEDS[_i], '/') ? SEEDS[_i] : save_as(SEEDS[_i]), &size);
    unsigned char *bytes = malloc(size);
    uint64_t seed = 20 + (uint64_t)_i;
    for (size_t i = 0; i < tries; i++) {
        memcpy(bytes, whole, size);
        lapse_profile *profile = NULL;
        lapse_message problem;
        const char *path = scratch_file("damaged", bytes, damage(bytes, size, &seed));
        lapse_status status = lapse_profile_load(path, NULL, &profile, &problem);
        require(status == LAPSE_OK || status == LAPSE_ERROR_FORMAT);
        accepted += status == LAPSE_OK;
        if (profile)
            use(profile, &seed);
        lapse_profile_free(profile);
    }
    free(bytes);
    ck_assert(accepted > tries / 20 && accepted < tries);
}

void add_bad_input_tests(Suite *suite)
{
    TCase *tests = files_case(suite, "bad-input");
    tcase_add_loop_test(tests, a_bad_file_is_refused_with_its_cause, 0, sizeof REFUSED / sizeof *REFUSED);
    tcase_add_test(tests, unpacked_numbers_and_bare_addresses_are_read);
    tcase_add_test(tests, untidy_collapsed_stacks_read_the_same);
    tcase_add_loop_test(tests, lines_are_counted_across_the_pieces_of_a_file, 0, 7);
    tcase_add_test(tests, depth_and_length_have_limits);
    tcase_add_test(tests, every_cut_of_a_saved_file_is_refused);
    tcase_add_loop_test(tests, damaged_files_are_read_or_refused, 0, sizeof SEEDS / sizeof *SEEDS);
}
