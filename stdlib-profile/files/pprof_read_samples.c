/* The samples of a pprof file, with their labels and time stamps. */
#include "stdlib-profile/files/pprof.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

typedef struct {
    word_index seen;
    ARRAY_OF(lapse_name) all;
} found_names;

typedef struct {
    pprof_tables *tables;
    reading *file;
    const pprof_columns *columns;
    found_names threads, tasks, processes;
    uint8_t *keys; /* for each string, one more than its pprof_key once that is known */
} sample_reader;

typedef struct {
    lapse_sample sample;
    const char *thread_name, *task_name, *process_name;
    bool cut;
    size_t value_count;
    byte_span stamps;
} raw_sample;

static uint8_t position_in(const char *const *words, const char *word, uint8_t otherwise)
{
    for (uint8_t i = 0; words[i]; i++)
        if (strcmp(words[i], word) == 0)
            return i;
    return otherwise;
}

static pprof_key key_at(sample_reader *self, uint64_t string)
{
    const char *name = pprof_name_at(self->tables, string);
    if (!self->keys[string])
        self->keys[string] = 1 + position_in(PPROF_KEYS, name, KEY_COUNT);
    return self->keys[string] - 1;
}

static void read_label(sample_reader *self, byte_span message, raw_sample *raw)
{
    uint64_t values[LABEL_FIELDS];
    wire_read_numbers(self->file, message, values, LABEL_FIELDS);
    pprof_key key = key_at(self, values[LABEL_KEY]);
    const char *text = key == KEY_COUNT ? "" : pprof_name_at(self->tables, values[LABEL_TEXT]);
    lapse_sample *sample = &raw->sample;
    switch (key) {
    case KEY_THREAD:
        sample->thread = *text ? sample->thread : (uint32_t)values[LABEL_NUMBER];
        break;
    case KEY_THREAD_NAME:
        raw->thread_name = text;
        break;
    case KEY_TASK:
        sample->task = *text ? sample->task : values[LABEL_NUMBER];
        break;
    case KEY_TASK_NAME:
        raw->task_name = text;
        break;
    case KEY_PROCESS:
        sample->process = (uint32_t)values[LABEL_NUMBER];
        break;
    case KEY_PROCESS_NAME:
        raw->process_name = text;
        break;
    case KEY_HOLDER:
        sample->holder = values[LABEL_NUMBER];
        break;
    case KEY_MODE:
        sample->mode = position_in(PPROF_MODES, text, sample->mode);
        break;
    case KEY_STATE:
        /* A state that a later release adds can only be another kind of wait. */
        sample->state = position_in(PPROF_STATES, text,
                                    self->columns->has_recording ? STATE_WAITING : LAPSE_STATE_RUNNING);
        break;
    case KEY_ACTIVITY:
        sample->activity = position_in(PPROF_ACTIVITIES, text, LAPSE_ACTIVITY_OWN_CODE);
        break;
    case KEY_TYPE:
        sample->type = *text && self->file->profile->store == LAPSE_STORE_ALLOCATIONS ? text : NULL;
        break;
    case KEY_STACK:
        raw->cut = strcmp(text, PPROF_CUT) == 0;
        break;
    case KEY_COUNT:
        break;
    }
}

static void read_locations(sample_reader *self, byte_span ids)
{
    lapse_profile *profile = self->file->profile;
    while (ids.at < ids.end && profile->scratch.count <= MOST_STACK_FRAMES) {
        uint64_t id = wire_take_varint(self->file, &ids);
        uint32_t location = word_index_find(&self->tables->locations, id);
        if (location == NO_INDEX)
            reading_refuse(self->file, "is corrupt: it refers to location %" PRIu64 ", which it lacks", id);
        ARRAY_APPEND(&profile->memory, profile->scratch, location);
    }
}

static void read_values(sample_reader *self, byte_span values, raw_sample *raw)
{
    for (; values.at < values.end; raw->value_count++) {
        uint64_t value = wire_take_varint(self->file, &values);
        if (raw->value_count != self->columns->weights && raw->value_count != self->columns->counts)
            continue;
        if (value > INT64_MAX)
            reading_refuse(self->file, "has negative values, as a difference of two profiles does");
        if (raw->value_count == self->columns->weights)
            raw->sample.weight = reading_weight(self->file, value, self->columns->scale);
        else
            raw->sample.count = (double)value;
    }
}

static void add_stamped(sample_reader *self, lapse_sample sample, byte_span stamps)
{
    uint64_t count_bits = 0;
    sample.weight = 0;
    while (stamps.at < stamps.end) {
        sample.time_ns += wire_take_varint(self->file, &stamps);
        sample.weight ^= wire_take_varint(self->file, &stamps);
        count_bits ^= wire_take_varint(self->file, &stamps);
        memcpy(&sample.count, &count_bits, sizeof sample.count);
        if (!(sample.count >= 0 && sample.count < 0x1p52) || sample.time_ns > INT64_MAX)
            reading_refuse(self->file, "is corrupt: a time stamp is out of range");
        reading_add_sample(self->file, sample);
    }
}

/* A tool that scaled the values, and kept the fields that it did not know, has made the stamps untrue. */
static bool add_stamped_if_true(sample_reader *self, const raw_sample *raw)
{
    lapse_profile *profile = self->file->profile;
    size_t count = profile->samples.count;
    uint64_t weight = profile->stats.weight, scale = self->columns->scale;
    add_stamped(self, raw->sample, raw->stamps);
    if ((profile->stats.weight - weight + scale / 2) / scale == raw->sample.weight / scale)
        return true;
    profile->samples.count = count;
    profile->stats.weight = weight;
    return false;
}

static void add_whole(sample_reader *self, lapse_sample sample)
{
    lapse_profile *profile = self->file->profile;
    sample.count = fmin(sample.count, 0x1p51);
    if (profile->store == LAPSE_STORE_TIME) {
        bool counted = self->columns->counts < self->columns->count;
        if (!self->columns->has_recording)
            profile->stats.stacks_walked +=
                counted ? (uint64_t)sample.count : sample.weight / profile->interval_ns;
        sample.count = 0;
    }
    reading_add_sample(self->file, sample);
}

static void note_name(arena *memory, found_names *names, uint64_t id, const char *name)
{
    if (name && *name && word_index_find(&names->seen, id) == NO_INDEX)
        word_index_put(memory, &names->seen, id,
                       (uint32_t)ARRAY_APPEND(memory, names->all, (lapse_name){id, name}));
}

static void read_sample(sample_reader *self, byte_span message)
{
    const pprof_columns *columns = self->columns;
    uint32_t owner = !columns->has_recording;
    raw_sample raw = {.sample = {.thread = owner, .task = owner, .mode = columns->mode}};
    self->file->profile->scratch.count = 0;
    for (wire_field field; wire_take_field(self->file, &message, &field);) {
        if (field.number == SAMPLE_LOCATION)
            read_locations(self, field.bytes);
        else if (field.number == SAMPLE_VALUE)
            read_values(self, field.bytes, &raw);
        else if (field.number == SAMPLE_LABEL)
            read_label(self, field.bytes, &raw);
        else if (field.number == SAMPLE_STAMPS && columns->has_recording)
            raw.stamps = field.bytes;
    }
    if (raw.value_count != columns->count)
        reading_refuse(self->file, "is corrupt: a sample has %zu values for %zu sample types",
                       raw.value_count, columns->count);
    raw.sample.stack = reading_stack(self->file, raw.cut);
    note_name(self->file->memory, &self->threads, raw.sample.thread, raw.thread_name);
    note_name(self->file->memory, &self->tasks, raw.sample.task, raw.task_name);
    note_name(self->file->memory, &self->processes, raw.sample.process, raw.process_name);
    if (!raw.stamps.at || !add_stamped_if_true(self, &raw))
        add_whole(self, raw.sample);
}

static bool survey_sample(pprof_tables *tables, byte_span message, pprof_signs *signs, size_t count)
{
    bool is_base = false;
    size_t column = 0;
    for (wire_field field; wire_take_field(tables->file, &message, &field);) {
        for (; field.number == SAMPLE_VALUE && field.bytes.at < field.bytes.end && column < count; column++) {
            const uint64_t value = wire_take_varint(tables->file, &field.bytes);
            signs[column].has_negative |= value > INT64_MAX;
            signs[column].has_positive |= value > 0 && value <= INT64_MAX;
        }
        if (field.number == SAMPLE_LABEL) {
            uint64_t label[LABEL_FIELDS];
            wire_read_numbers(tables->file, field.bytes, label, LABEL_FIELDS);
            is_base |= strcmp(pprof_name_at(tables, label[LABEL_KEY]), "pprof::base") == 0;
        }
    }
    return is_base;
}

bool pprof_survey_samples(pprof_tables *tables, byte_span message, pprof_signs *signs, size_t count)
{
    bool has_base = false;
    for (wire_field field; wire_take_field(tables->file, &message, &field);)
        if (field.number == PROFILE_SAMPLE)
            has_base |= survey_sample(tables, field.bytes, signs, count);
    return has_base;
}

void pprof_read_samples(pprof_tables *tables, const pprof_columns *columns, byte_span message)
{
    lapse_profile *profile = tables->file->profile;
    sample_reader self = {.tables = tables, .file = tables->file, .columns = columns};
    self.keys = arena_zeroed(&profile->memory, tables->strings.count, 1);
    for (wire_field field; wire_take_field(self.file, &message, &field);)
        if (field.number == PROFILE_SAMPLE)
            read_sample(&self, field.bytes);
    profile_set_names(profile, &profile->threads, self.threads.all.items, self.threads.all.count);
    profile_set_names(profile, &profile->tasks, self.tasks.all.items, self.tasks.all.count);
    profile_set_names(profile, &profile->processes, self.processes.all.items, self.processes.all.count);
}
