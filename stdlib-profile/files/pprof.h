/* The fields of profile.proto, and those that Lapse adds, which other readers skip. docs/formats.md describes
 * them. Saved files depend on every number and word here: add to them, and never change one. */
#ifndef LAPSE_PROFILE_FILES_PPROF_H
#define LAPSE_PROFILE_FILES_PPROF_H

#include "stdlib-profile/files/wire.h"

enum {
    PROFILE_SAMPLE_TYPE = 1,
    PROFILE_SAMPLE,
    PROFILE_MAPPING,
    PROFILE_LOCATION,
    PROFILE_FUNCTION,
    PROFILE_STRING,
    PROFILE_TIME = 9,
    PROFILE_DURATION,
    PROFILE_PERIOD_TYPE,
    PROFILE_PERIOD,
    PROFILE_DEFAULT_TYPE = 14,
    PROFILE_FIELDS
};
enum { TYPE_NAME = 1, TYPE_UNIT, TYPE_FIELDS };
enum { SAMPLE_LOCATION = 1, SAMPLE_VALUE, SAMPLE_LABEL };
enum { LABEL_KEY = 1, LABEL_TEXT, LABEL_NUMBER, LABEL_FIELDS };
enum {
    MAPPING_ID = 1,
    MAPPING_LIMIT = 3,
    MAPPING_FILE = 5,
    MAPPING_HAS_FUNCTIONS = 7,
    MAPPING_HAS_FILES,
    MAPPING_HAS_LINES,
    MAPPING_HAS_INLINED,
    MAPPING_FIELDS
};
enum { LOCATION_ID = 1, LOCATION_MAPPING, LOCATION_ADDRESS, LOCATION_LINE };
enum { LINE_FUNCTION = 1, LINE_NUMBER };
enum { FUNCTION_ID = 1, FUNCTION_NAME, FUNCTION_SYSTEM_NAME, FUNCTION_FILE, FUNCTION_FIELDS };

enum { PROFILE_RECORDING = 1901, PROFILE_SOURCE = 1902, SAMPLE_STAMPS = 1901, LINE_KIND = 1901 };
enum { SOURCE_FILE = 1, SOURCE_TEXT, SOURCE_HASH };
enum { KIND_C = 1, KIND_INLINED = 2, KIND_INTERPRETED = 4, KIND_LIBRARY = 8, KIND_KNOWN = 16 };

/* X(field, member of lapse_profile), for the numbers in a recording. */
#define RECORDING_NUMBERS(X)                                                                                 \
    X(1, interval_ns)                                                                                        \
    X(2, recorded)                                                                                           \
    X(3, stats.regions)                                                                                      \
    X(4, stats.stacks_walked)                                                                                \
    X(5, stats.ticks)                                                                                        \
    X(6, stats.signals_sent)                                                                                 \
    X(7, stats.sampler_cpu_ns)                                                                               \
    X(10, stats.hosted_ns)                                                                                   \
    X(11, stats.clocks)                                                                                      \
    X(13, stats.unsampled_cpu_ns)                                                                            \
    X(14, run)                                                                                               \
    X(15, samples_unknown)                                                                                   \
    X(21, stats.kernel_tick_ns)                                                                              \
    X(22, has_several_runs)
/* The version is absent, and so zero, until a change comes that earlier readers would misread. */
enum { RECORDING_MEASURE = 8, RECORDING_LOOKUP_PROBLEM, RECORDING_VERSION = 12, RECORDING_FIRST_LOSS = 16 };
enum { RECORDING_REMARK = 23, RECORDING_FIELDS };

typedef enum {
    KEY_THREAD,
    KEY_THREAD_NAME,
    KEY_TASK,
    KEY_TASK_NAME,
    KEY_HOLDER,
    KEY_MODE,
    KEY_STATE,
    KEY_ACTIVITY,
    KEY_TYPE,
    KEY_STACK,
    KEY_PROCESS,
    KEY_PROCESS_NAME,
    KEY_COUNT
} pprof_key;

/* Each list is in the order of its enum, and a null pointer ends it. */
extern const char *const PPROF_KEYS[], *const PPROF_MODES[], *const PPROF_STATES[], *const PPROF_ACTIVITIES[];
#define PPROF_CUT "cut"

/* The tables that samples refer to. */
typedef struct {
    reading *file;
    ARRAY_OF(byte_span) strings;
    const char **names; /* for each string, the profile's copy once it is needed */
    word_index locations;
} pprof_tables;

/* Checks the whole message's outline, and reads its strings, functions and locations. */
void pprof_read_tables(pprof_tables *tables, byte_span message);
const char *pprof_name_at(pprof_tables *tables, uint64_t index);

/* Which of a sample's values are read, and how. */
typedef struct {
    size_t count;           /* of values in each sample */
    size_t weights, counts; /* columns; `counts` is `count` if there is none */
    uint64_t scale;         /* from a value to a weight */
    uint8_t mode;           /* for samples without that label */
    bool has_recording;     /* Lapse wrote the file, and this is the column that it meant */
} pprof_columns;

/* What the values of each sample type are like. */
typedef struct {
    bool has_positive, has_negative;
} pprof_signs;

/* Fills `signs` for `count` sample types. Returns whether `pprof -diff_base` has marked any sample. */
bool pprof_survey_samples(pprof_tables *tables, byte_span message, pprof_signs *signs, size_t count);
void pprof_read_samples(pprof_tables *tables, const pprof_columns *columns, byte_span message);

#endif
