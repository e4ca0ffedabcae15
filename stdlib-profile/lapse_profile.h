/* liblapse, the reading half: names for recorded stacks, the profile value, and its reports.
 *
 * Any thread may call these, but not from a signal handler that expects to return. One profile may be
 * read by several threads at once, and changed by one. The library never prints or exits.
 * A function that returns a status gives LAPSE_ERROR_ARGUMENT for a null pointer that it needs, and one that
 * returns a count gives zero. The top of lapse.h explains "May grow" and the `_sized` functions. */
#ifndef LAPSE_PROFILE_H
#define LAPSE_PROFILE_H

#include "runtime/api/lapse.h"

#ifdef __cplusplus
extern "C" {
#endif

/* ---- From recorded stacks to source ---- */

typedef struct {
    const char *function, *file; /* never null; code without debug data has its image's name for a file */
    uint32_t line;               /* zero if unknown */
    bool from_c, inlined, interpreted;
    bool library; /* of the hosted language's own library; with `from_c`, of the runtime itself */
} lapse_source_frame;

/* Turns return addresses into call addresses, drops garbage frames, and writes one location for each frame
 * that is left, of which it returns the number. `locations` has room for `count`.
 * A location is a nonzero word that names one place for as long as the process lives. It is the address,
 * unless other code had that address first or the frame is an interpreter's or a gap. */
LAPSE_API size_t lapse_locations(const lapse_entry *entries, size_t count, uint64_t *locations);

/* Writes at most `capacity` of the frames at a location, innermost first, and returns the number written:
 * zero for a word that is no location. If they do not fit, the last one written is still the outermost.
 * The strings last as long as the process. The first lookup of machine code loads liblapse-dwarf. */
LAPSE_API size_t lapse_lookup(uint64_t location, lapse_source_frame *frames, size_t capacity);

/* For a thread that is about to call `exit`, which ends the libraries that lookups use, while others may be
 * looking names up or taking a profile. Waits for the lookup in progress. Any later one on another thread
 * never returns. */
LAPSE_API void lapse_lookup_close(void);

/* ---- Profiles ---- */

/* Samples with their names looked up. A profile refers to nothing else in the process. */
typedef struct lapse_profile lapse_profile;

/* Copies a store, even while sampling goes on. Without `native_lines`, C frames get their names from
 * symbol tables and their debug data is not read, which saves tens of milliseconds. It is still read if a
 * noticeable part of the time has stacks of only C frames, which every report shows. */
LAPSE_API lapse_status lapse_profile_take(lapse_store store, bool native_lines, lapse_profile **profile);
/* Also empties the store, in the same step: profiles drained one after the other have no gap or overlap. */
LAPSE_API lapse_status lapse_profile_drain(lapse_store store, bool native_lines, lapse_profile **profile);

/* An empty profile, for samples that come from elsewhere. */
LAPSE_API lapse_status lapse_profile_create(lapse_store store, uint64_t interval_ns, lapse_profile **profile);
/* Says which frames a word stands for in the samples added later, innermost first.
 * A word that was never defined is looked up as a location of this process. */
LAPSE_API lapse_status lapse_profile_define(lapse_profile *profile, uint64_t word,
                                            const lapse_source_frame *frames, size_t count);
/* Adds a sample whose stack is `words`, innermost first; its `stack` field is not read. */
LAPSE_API lapse_status lapse_profile_add_sample_sized(lapse_profile *profile, const lapse_sample *sample,
                                                      size_t sample_size, const uint64_t *words,
                                                      size_t count);
static inline lapse_status lapse_profile_add_sample(lapse_profile *profile, const lapse_sample *sample,
                                                    const uint64_t *words, size_t count)
{
    return lapse_profile_add_sample_sized(profile, sample, sizeof(lapse_sample), words, count);
}

/* The text that a host ran under a file's name, or null if it does not know that name. */
typedef const char *(*lapse_source_finder)(const char *file, size_t *size);

/* Copies in the source of every file that the profile names, for the reports that quote it: from `finder`,
 * which may be null, and otherwise from the disk. Files that are absent or over 16 MB are left out.
 * A loaded profile can name any local file, so call this on one only if the user asks. */
LAPSE_API lapse_status lapse_profile_add_sources(lapse_profile *profile, lapse_source_finder finder);
/* Copies in the source files of which a loaded profile has only hashes, where the hash matches: from
 * `finder`, or from the disk if that is null. lapse_profile_load does the latter by itself. */
LAPSE_API lapse_status lapse_profile_match_sources(lapse_profile *profile, lapse_source_finder finder);

LAPSE_API void lapse_profile_free(lapse_profile *profile);

/* ---- Reports ---- */

typedef enum {
    LAPSE_FORMAT_TREE,
    LAPSE_FORMAT_FLAT,
    LAPSE_FORMAT_SUMMARY,
    LAPSE_FORMAT_SOURCE,
    LAPSE_FORMAT_CALLERS
} lapse_format;
typedef enum { LAPSE_COMBINE_LINE, LAPSE_COMBINE_NONE, LAPSE_COMBINE_FUNCTION } lapse_combine;
typedef enum { LAPSE_SORT_PLACE, LAPSE_SORT_COUNT, LAPSE_SORT_OVERHEAD } lapse_sort;
typedef enum { LAPSE_RECUR_OFF, LAPSE_RECUR_FLAT, LAPSE_RECUR_FLAT_C } lapse_recur;
typedef enum {
    LAPSE_GROUP_NONE,
    LAPSE_GROUP_THREAD,
    LAPSE_GROUP_TASK,
    LAPSE_GROUP_THREAD_TASK,
    LAPSE_GROUP_TASK_THREAD,
    LAPSE_GROUP_PROCESS /* a profile whose samples name no process has one group */
} lapse_group;
typedef enum {
    LAPSE_UNITS_AUTO,
    LAPSE_UNITS_SAMPLES,
    LAPSE_UNITS_PERCENT,
    LAPSE_UNITS_SECONDS,
    LAPSE_UNITS_BYTES
} lapse_units;
/* Reports and pages quote lines unless it is NONE. A pprof file holds each source file's hash by default, its
 * whole text with EMBED, and neither with NONE. */
typedef enum { LAPSE_SOURCE_AUTO, LAPSE_SOURCE_EMBED, LAPSE_SOURCE_NONE } lapse_source_use;

/* How a host's users do things, for a report that has to suggest them. Null gives a general phrase. */
typedef struct {
    const char *start;    /* such as "@profile" */
    const char *wall;     /* such as "--wall" */
    const char *interval; /* such as "--delay"; for allocations, what sets their rate */
} lapse_advice;

/* lapse_report_option_at describes each field by the name that users know. Strings are not copied.
 * May grow. */
typedef struct {
    uint32_t format, combine, sortedby, recur, groupby, units; /* of the enums above */
    bool C, showdepth, activities, color;
    uint64_t maxdepth, mincount, width;
    double noisefloor;
    const char *threads, *tasks, *focus, *ignore;
    lapse_advice advice;
    uint32_t source; /* a lapse_source_use */
    const char *mine, *library;
} lapse_report_options;

typedef struct {
    const char *name, *help;
    const char *values; /* the valid ones, separated by "|", or a word in capitals for their kind */
    bool is_switch;     /* a command line needs no value for it: naming it sets it to true */
} lapse_report_option;

#define LAPSE_SELECTION_HELP "ids, ranges and name patterns, such as 1,3-5,worker*,!idle*"

typedef struct {
    char text[512];
} lapse_message;

LAPSE_API lapse_status lapse_report_defaults_sized(lapse_report_options *options, size_t options_size);
static inline lapse_report_options lapse_report_defaults(void)
{
    lapse_report_options options;
    lapse_report_defaults_sized(&options, sizeof(lapse_report_options));
    return options;
}

/* Null past the last option. */
LAPSE_API const lapse_report_option *lapse_report_option_at(size_t index);
/* Sets an option from its text. LAPSE_ERROR_ARGUMENT leaves a message that lists what would be valid. */
LAPSE_API lapse_status lapse_report_option_set_sized(lapse_report_options *options, size_t options_size,
                                                     const char *name, const char *value,
                                                     lapse_message *problem);
static inline lapse_status lapse_report_option_set(lapse_report_options *options, const char *name,
                                                   const char *value, lapse_message *problem)
{
    return lapse_report_option_set_sized(options, sizeof(lapse_report_options), name, value, problem);
}

/* Sets `width` and `color` for output to a file descriptor: none unless it is a terminal. Heeds NO_COLOR. */
LAPSE_API lapse_status lapse_report_fit_sized(lapse_report_options *options, size_t options_size,
                                              int descriptor);
static inline lapse_status lapse_report_fit(lapse_report_options *options, int descriptor)
{
    return lapse_report_fit_sized(options, sizeof(lapse_report_options), descriptor);
}

/* Says beforehand whether lapse_report would refuse the options for a profile from a store. */
LAPSE_API lapse_status lapse_report_check_sized(lapse_store which, const lapse_report_options *options,
                                                size_t options_size, lapse_message *problem);
static inline lapse_status lapse_report_check(lapse_store which, const lapse_report_options *options,
                                              lapse_message *problem)
{
    return lapse_report_check_sized(which, options, sizeof(lapse_report_options), problem);
}

/* Writes a report as UTF-8 text that the caller frees. Any failure leaves a message. */
LAPSE_API lapse_status lapse_report_sized(const lapse_profile *profile, const lapse_report_options *options,
                                          size_t options_size, char **text, size_t *size,
                                          lapse_message *problem);
static inline lapse_status lapse_report(const lapse_profile *profile, const lapse_report_options *options,
                                        char **text, size_t *size, lapse_message *problem)
{
    return lapse_report_sized(profile, options, sizeof(lapse_report_options), text, size, problem);
}

/* ---- Files and comparisons. Any failure leaves a message, which names the file. ---- */

#define LAPSE_ENDINGS ".pb.gz, .pprof, .folded, .collapsed, .speedscope.json or .html"

/* Says beforehand whether a path has one of LAPSE_ENDINGS, and whether a file can be made there. */
LAPSE_API lapse_status lapse_save_check(const char *path, lapse_message *problem);
/* Writes the samples that the options choose, in the format of the path's ending, whole or not at all.
 * A file with source text is no more readable than those sources. On success, `problem` has a sentence for
 * the user about the source text in the file, or else is empty. */
LAPSE_API lapse_status lapse_profile_save_sized(const lapse_profile *profile, const char *path,
                                                const lapse_report_options *options, size_t options_size,
                                                lapse_message *problem);
static inline lapse_status lapse_profile_save(const lapse_profile *profile, const char *path,
                                              const lapse_report_options *options, lapse_message *problem)
{
    return lapse_profile_save_sized(profile, path, options, sizeof(lapse_report_options), problem);
}

/* Reads pprof, `perf script` text, a .cpuprofile, speedscope's JSON or collapsed stacks, gzipped or not, from
 * a file that need not be trusted. `sample_type` names one of a pprof file's columns; null takes its default.
 * If `*profile` is not null, the file is merged into it. The caller frees `*profile`, whatever the status. */
LAPSE_API lapse_status lapse_profile_load(const char *path, const char *sample_type, lapse_profile **profile,
                                          lapse_message *problem);
/* Adds one profile to another, after it in time. LAPSE_ERROR_ARGUMENT, if they measure different things,
 * changes nothing. After LAPSE_ERROR_MEMORY, `into` is only fit to be freed. */
LAPSE_API lapse_status lapse_profile_merge(lapse_profile *into, const lapse_profile *from,
                                           lapse_message *problem);

/* The share by which a machine's speed may differ from one run to the next. */
#define LAPSE_DEFAULT_TOLERANCE 0.15

/* May grow. */
typedef struct {
    lapse_report_options report; /* for the choice of samples, C, width and color */
    double tolerance;            /* a change is marked if it exceeds this share and the sampling noise */
    const char *page;            /* a path ending in .html for a page of the comparison, or null */
} lapse_diff_options;

typedef struct {
    char *text; /* the caller frees it */
    size_t size;
    double growth;     /* of the total, as a share; infinite if it was nothing, and NaN if it still is */
    bool marked_worse; /* the total or some function grew by more than noise explains */
} lapse_diff_result;

/* On success, `problem` is as lapse_profile_save leaves it for the page, or empty without a page. */
LAPSE_API lapse_status lapse_diff_sized(const lapse_profile *before, const lapse_profile *after,
                                        const lapse_diff_options *options, size_t options_size,
                                        size_t report_size, lapse_diff_result *result,
                                        lapse_message *problem);
static inline lapse_status lapse_diff(const lapse_profile *before, const lapse_profile *after,
                                      const lapse_diff_options *options, lapse_diff_result *result,
                                      lapse_message *problem)
{
    return lapse_diff_sized(before, after, options, sizeof(lapse_diff_options), sizeof(lapse_report_options),
                            result, problem);
}

#ifdef __cplusplus
}
#endif

#endif
