/* Reads pprof, ours or another profiler's: what its values mean, and what else it says of the run. */
#include "stdlib-profile/files/pprof.h"

#include <stdio.h>
#include <string.h>

/* What counts as one where times were measured and not sampled. */
enum { MICROSECOND = 1000 };
/* No profiler samples this rarely. Some give a period in nanoseconds and call the unit milliseconds. */
static const uint64_t LONGEST_PERIOD_NS = UINT64_C(60000000000);

typedef struct {
    const char *name, *unit;
} value_type;

typedef struct {
    pprof_tables tables;
    uint64_t numbers[PROFILE_FIELDS];
    ARRAY_OF(value_type) types;
    pprof_signs *signs; /* for each type; all false in a file of ours */
    value_type period;
    byte_span recording;
} pprof_heading;

static value_type read_type(pprof_tables *tables, byte_span message)
{
    uint64_t values[TYPE_FIELDS];
    wire_read_numbers(tables->file, message, values, TYPE_FIELDS);
    return (value_type){pprof_name_at(tables, values[TYPE_NAME]), pprof_name_at(tables, values[TYPE_UNIT])};
}

static void read_source(pprof_tables *tables, byte_span message)
{
    reading *file = tables->file;
    profile_source source = {pprof_name_at(tables, 0), "", .state = SOURCE_CONFLICTING};
    for (wire_field field; wire_take_field(file, &message, &field);) {
        const size_t size = span_size(field.bytes);
        if (field.number == SOURCE_FILE) {
            source.file = pprof_name_at(tables, field.value);
        } else if (field.number == SOURCE_TEXT && size) {
            source = (profile_source){source.file, arena_copy(file->memory, field.bytes.at, size), size,
                                      SOURCE_EMBEDDED, .readers = file->readers};
        } else if (field.number == SOURCE_HASH && size == sizeof source.hash && !source.size) {
            memcpy(&source.hash, field.bytes.at, size);
            source.state = SOURCE_HASH_ONLY;
        }
    }
    if (!profile_source_of(file->profile, source.file))
        profile_add_source(file->profile, source);
}

static void read_heading(pprof_heading *self, byte_span message)
{
    reading *file = self->tables.file;
    wire_read_numbers(file, message, self->numbers, PROFILE_FIELDS);
    for (wire_field field; wire_take_field(file, &message, &field);) {
        if (field.number == PROFILE_SAMPLE_TYPE)
            ARRAY_APPEND(file->memory, self->types, read_type(&self->tables, field.bytes));
        else if (field.number == PROFILE_PERIOD_TYPE)
            self->period = read_type(&self->tables, field.bytes);
        else if (field.number == PROFILE_RECORDING)
            self->recording = field.bytes;
        else if (field.number == PROFILE_SOURCE)
            read_source(&self->tables, field.bytes);
    }
    file->profile->start_unix_ns = self->numbers[PROFILE_TIME];
    file->profile->stats.elapsed_ns = self->numbers[PROFILE_DURATION];
}

/* The number of columns if none has the name. */
static size_t column_named(const pprof_heading *self, const char *name)
{
    size_t column = 0;
    while (column < self->types.count && strcmp(self->types.items[column].name, name) != 0)
        column++;
    return column;
}

static size_t default_column(pprof_heading *self)
{
    size_t column = column_named(self, pprof_name_at(&self->tables, self->numbers[PROFILE_DEFAULT_TYPE]));
    /* A file of ours may call both columns "samples", and means the last. */
    return column < self->types.count && !self->recording.at ? column : self->types.count - 1;
}

static bool is_readable(const pprof_heading *self, size_t column)
{
    return self->signs[column].has_positive && !self->signs[column].has_negative;
}

typedef struct {
    char text[200];
} type_list;

static type_list list_types(const pprof_heading *self, bool only_readable)
{
    type_list list = {""};
    for (size_t i = 0, used = 0; i < self->types.count && used < sizeof list.text; i++)
        if (!only_readable || is_readable(self, i))
            used += (size_t)snprintf(list.text + used, sizeof list.text - used, "%s%s", used ? ", " : "",
                                     self->types.items[i].name);
    return list;
}

static size_t chosen_column(const pprof_heading *self, const char *name)
{
    size_t column = column_named(self, name);
    if (column == self->types.count)
        reading_refuse(self->tables.file, "has no sample type `%.40s`; it has %s", name,
                       list_types(self, false).text);
    return column;
}

/* The last readable column, by preference one with the same unit; `usual` if there is none. */
static size_t readable_column(const pprof_heading *self, size_t usual)
{
    size_t found = usual;
    for (size_t i = self->types.count; i-- > 0;) {
        if (is_readable(self, i) && self->types.items[i].unit == self->types.items[usual].unit)
            return i;
        if (is_readable(self, i) && found == usual && !self->signs[usual].has_negative)
            found = i;
    }
    return found;
}

/* The default may have nothing to show: Go's heap profile over an interval has negative values for the memory
 * in use, but not for what was allocated. */
static size_t column_without_choice(const pprof_heading *self, size_t usual)
{
    reading *file = self->tables.file;
    if (self->recording.at)
        return usual;
    if (file->usual_type && column_named(self, file->usual_type) < self->types.count)
        return column_named(self, file->usual_type);
    /* That no memory is in use is an answer, and one that a comparison needs. */
    const bool is_empty_heap =
        !self->signs[usual].has_negative && strcmp(self->types.items[usual].unit, "bytes") == 0;
    const size_t column = is_readable(self, usual) || is_empty_heap ? usual : readable_column(self, usual);
    if (column != usual) {
        char remark[256];
        snprintf(remark, sizeof remark, "This is %.40s. The file's default, %.40s, %s.",
                 self->types.items[column].name, self->types.items[usual].name,
                 self->signs[usual].has_negative
                     ? "is a change with negative values, which a report cannot show"
                     : "is zero throughout");
        file->profile->remark = profile_string(file->profile, remark);
    }
    return column;
}

static void refuse_negative_values(const pprof_heading *self, size_t column)
{
    if (!self->signs[column].has_negative)
        return;
    const type_list others = list_types(self, true);
    reading_refuse(self->tables.file,
                   "has negative values of %.40s, so it is a difference of two profiles, which a report "
                   "cannot show; %s%s",
                   self->types.items[column].name,
                   others.text[0] ? "these sample types can be read: "
                                  : "give the two originals to `lapse diff`",
                   others.text);
}

/* Zero if the unit is not one of time. */
static uint64_t nanoseconds_in(const char *unit)
{
    static const char *const UNITS[][3] = {{"nanoseconds", "nanosecond", "ns"},
                                           {"microseconds", "microsecond", "us"},
                                           {"milliseconds", "millisecond", "ms"},
                                           {"seconds", "second", "s"}};
    uint64_t scale = 1;
    for (size_t i = 0; unit && i < sizeof UNITS / sizeof *UNITS; i++, scale *= 1000)
        for (size_t j = 0; j < sizeof *UNITS / sizeof **UNITS; j++)
            if (strcmp(unit, UNITS[i][j]) == 0)
                return scale;
    return 0;
}

/* Zero if the file has no believable period of time. Some writers put 1 ns where they do not know it. */
static uint64_t period_in_nanoseconds(const pprof_heading *self)
{
    const uint64_t period = self->numbers[PROFILE_PERIOD], scale = nanoseconds_in(self->period.unit);
    return scale && period <= LONGEST_PERIOD_NS / scale && period * scale > MICROSECOND ? period * scale : 0;
}

static bool counts_samples(const pprof_heading *self, size_t column)
{
    const char *name = self->types.items[column].name;
    return strcmp(name, "samples") == 0 || strcmp(name, "sample") == 0;
}

static bool is_count(const pprof_heading *self, size_t column)
{
    return strcmp(self->types.items[column].unit, "count") == 0;
}

/* The format puts the count of events first. A heap profile has one just before each column of bytes. */
static size_t counts_for(const pprof_heading *self, size_t column)
{
    if (column > 0 && is_count(self, column - 1))
        return column - 1;
    return column > 0 && is_count(self, 0) ? 0 : self->types.count;
}

static pprof_columns interpret(const pprof_heading *self, size_t column)
{
    reading *file = self->tables.file;
    lapse_profile *profile = file->profile;
    value_type type = self->types.items[column];
    pprof_columns columns = {self->types.count,
                             column,
                             counts_for(self, column),
                             nanoseconds_in(type.unit),
                             strcmp(type.name, "wall") == 0 ? LAPSE_MODE_WALL : LAPSE_MODE_CPU,
                             false};
    const uint64_t period = self->numbers[PROFILE_PERIOD], period_ns = period_in_nanoseconds(self);
    const bool is_unnamed = !type.name[0];
    profile->measure = is_unnamed ? profile_string(profile, "unnamed values") : type.name;
    profile->samples_unknown = !counts_samples(self, column);
    if (columns.scale) {
        /* Among several kinds of time, the period and the count of samples belong to one. */
        const bool has_period = period_ns && (self->period.name == type.name || !self->period.name[0]);
        const bool has_count = columns.counts + 1 == column && counts_samples(self, columns.counts);
        profile->interval_ns = period_ns ? period_ns : MICROSECOND;
        profile->samples_unknown = !has_count && !(has_period && columns.counts == columns.count);
    } else if (strcmp(type.unit, "bytes") == 0) {
        profile->store = LAPSE_STORE_ALLOCATIONS;
        profile->interval_ns = period && period <= INT64_MAX ? period : 1;
        profile->samples_unknown = true;
        columns.scale = 1;
        columns.mode = LAPSE_MODE_ALLOCATIONS;
    } else if (period_ns && counts_samples(self, column)) {
        profile->interval_ns = columns.scale = period_ns;
        profile->measure = self->period.name[0] ? self->period.name : profile_string(profile, "sampled time");
        columns.counts = columns.count;
    } else {
        profile->counts_only = true;
        columns.scale = WEIGHT_OF_A_COUNT;
        columns.counts = columns.count;
    }
    return columns;
}

static const char *optional_name(pprof_tables *tables, uint64_t index)
{
    return index ? pprof_name_at(tables, index) : NULL;
}

static void read_recording(pprof_heading *self, const uint64_t values[RECORDING_FIELDS])
{
    lapse_profile *profile = self->tables.file->profile;
#define TAKE(field, member) profile->member = values[field];
    RECORDING_NUMBERS(TAKE)
#undef TAKE
    if (profile->interval_ns == 0 || profile->interval_ns > INT64_MAX ||
        (profile->counts_only && profile->interval_ns != WEIGHT_OF_A_COUNT))
        reading_refuse(self->tables.file, "is corrupt: its interval is out of range");
    profile->measure = optional_name(&self->tables, values[RECORDING_MEASURE]);
    profile->lookup_problem = optional_name(&self->tables, values[RECORDING_LOOKUP_PROBLEM]);
    if (!profile->remark)
        profile->remark = optional_name(&self->tables, values[RECORDING_REMARK]);
    memcpy(profile->stats.losses, values + RECORDING_FIRST_LOSS, sizeof profile->stats.losses);
}

void pprof_read(reading *file, byte_span bytes, const char *sample_type)
{
    pprof_heading self = {.tables = {.file = file}};
    pprof_read_tables(&self.tables, bytes);
    read_heading(&self, bytes);
    uint64_t recording[RECORDING_FIELDS];
    wire_read_numbers(file, self.recording, recording, RECORDING_FIELDS);
    if (recording[RECORDING_VERSION] != 0)
        reading_refuse(file, "is in a later version of the format; it needs a newer Lapse");
    if (self.types.count == 0)
        reading_refuse(file, "is not a whole pprof file: it has no sample types");
    self.signs = arena_zeroed(file->memory, self.types.count, sizeof *self.signs);
    if (!self.recording.at && pprof_survey_samples(&self.tables, bytes, self.signs, self.types.count))
        reading_refuse(file,
                       "is a comparison made by `pprof -diff_base`; give the two originals to `lapse diff`");
    const size_t usual = default_column(&self);
    const size_t column =
        sample_type ? chosen_column(&self, sample_type) : column_without_choice(&self, usual);
    refuse_negative_values(&self, column);
    pprof_columns columns = interpret(&self, column);
    columns.has_recording = self.recording.at && column == usual;
    if (columns.has_recording)
        read_recording(&self, recording);
    pprof_read_samples(&self.tables, &columns, bytes);
}
