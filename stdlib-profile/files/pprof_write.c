/* Writes pprof. Samples that differ only in their time become one, which lists their time stamps. */
#include "stdlib-profile/files/pprof.h"
#include "stdlib-profile/files/writers.h"

#include <math.h>

typedef struct {
    report *owner;
    const lapse_profile *profile;
    wire_output out;
    interner strings, functions;
    word_index strings_by_address, files_used;
    uint32_t *location_ids; /* for each location of the profile; zero until a sample uses it */
    ARRAY_OF(uint32_t) locations;
    uint64_t written; /* the weight of the samples so far */
} pprof;

/* The text must last as long as the report. Strict readers want UTF-8, and pprof prints names as they are. */
static uint32_t string_for(pprof *self, const char *text)
{
    uint32_t index = word_index_find(&self->strings_by_address, (uintptr_t)text);
    if (index == NO_INDEX) {
        const char *printable = writing_printable(self->owner, text);
        index = interner_add(self->out.memory, &self->strings, printable, strlen(printable));
        word_index_put(self->out.memory, &self->strings_by_address, (uintptr_t)text, index);
    }
    return index;
}

static void put_string(pprof *self, uint32_t field, const char *text)
{
    wire_put_number(&self->out, field, text ? string_for(self, text) : 0);
}

static void put_type(pprof *self, uint32_t field, const char *name, const char *unit)
{
    size_t opened = wire_open(&self->out, field);
    put_string(self, TYPE_NAME, name);
    put_string(self, TYPE_UNIT, unit);
    wire_close(&self->out, opened);
}

static void put_types(pprof *self)
{
    const lapse_profile *profile = self->profile;
    bool timed = profile->store == LAPSE_STORE_TIME;
    const char *name = !timed ? "alloc_space" : self->owner->has_wall ? "wall" : "cpu";
    const char *unit = profile->counts_only ? "count" : timed ? "nanoseconds" : "bytes";
    name = profile->measure ? profile->measure : name;
    if (!profile->counts_only)
        put_type(self, PROFILE_SAMPLE_TYPE,
                 timed                              ? "samples"
                 : strcmp(name, "inuse_space") == 0 ? "inuse_objects"
                                                    : "alloc_objects",
                 "count");
    put_type(self, PROFILE_SAMPLE_TYPE, name, unit);
    put_string(self, PROFILE_DEFAULT_TYPE, name);
    put_type(self, PROFILE_PERIOD_TYPE, timed ? name : "space", unit);
    wire_put_number(&self->out, PROFILE_PERIOD, timed && !profile->counts_only ? profile->interval_ns : 1);
}

static void put_label(pprof *self, pprof_key key, const char *text, uint64_t number)
{
    if (!(text && *text) && !number)
        return;
    size_t opened = wire_open(&self->out, SAMPLE_LABEL);
    put_string(self, LABEL_KEY, PPROF_KEYS[key]);
    put_string(self, LABEL_TEXT, text);
    wire_put_number(&self->out, LABEL_NUMBER, number);
    wire_close(&self->out, opened);
}

static void put_labels(pprof *self, const lapse_sample *sample)
{
    const lapse_profile *profile = self->profile;
    put_label(self, KEY_THREAD, NULL, sample->thread);
    put_label(self, KEY_THREAD_NAME, profile_name_of(&profile->threads, sample->thread), 0);
    put_label(self, KEY_TASK, NULL, sample->task);
    put_label(self, KEY_TASK_NAME, profile_name_of(&profile->tasks, sample->task), 0);
    put_label(self, KEY_PROCESS, NULL, sample->process);
    put_label(self, KEY_PROCESS_NAME, profile_name_of(&profile->processes, sample->process), 0);
    put_label(self, KEY_HOLDER, NULL, sample->holder);
    put_label(self, KEY_MODE, PPROF_MODES[sample->mode], 0);
    put_label(self, KEY_STATE, PPROF_STATES[sample->state], 0);
    put_label(self, KEY_ACTIVITY, PPROF_ACTIVITIES[sample->activity], 0);
    put_label(self, KEY_TYPE, sample->type, 0);
    put_label(self, KEY_STACK, profile->stacks.items[sample->stack].cut ? PPROF_CUT : NULL, 0);
}

static void put_stack(pprof *self, const profile_stack *stack)
{
    size_t opened = wire_open(&self->out, SAMPLE_LOCATION);
    for (uint32_t i = 0; i < stack->length; i++) {
        uint32_t *id = &self->location_ids[stack->locations[i]];
        if (!*id)
            *id = 1 + (uint32_t)ARRAY_APPEND(self->out.memory, self->locations, stack->locations[i]);
        wire_put_varint(&self->out, *id);
    }
    wire_close(&self->out, opened);
}

/* Returns their sum. Each number is relative to the one before, so that most take a byte. */
static lapse_sample put_stamps(pprof *self, uint32_t first, const uint32_t *next)
{
    lapse_sample sum = {0};
    uint64_t time_ns = 0, weight = 0, count_bits = 0;
    size_t opened = wire_open(&self->out, SAMPLE_STAMPS);
    for (uint32_t index = first; index != NO_INDEX; index = next[index]) {
        const lapse_sample *sample = &self->profile->samples.items[index];
        wire_put_varint(&self->out, sample->time_ns - time_ns);
        wire_put_varint(&self->out, sample->weight ^ weight);
        uint64_t earlier_bits = count_bits;
        memcpy(&count_bits, &sample->count, sizeof count_bits);
        wire_put_varint(&self->out, count_bits ^ earlier_bits);
        time_ns = sample->time_ns;
        weight = sample->weight;
        sum.weight += sample->weight;
        sum.count += sample->count;
    }
    wire_close(&self->out, opened);
    return sum;
}

static void put_sample(pprof *self, uint32_t first, const uint32_t *next)
{
    const lapse_profile *profile = self->profile;
    const lapse_sample *sample = &profile->samples.items[first];
    size_t opened = wire_open(&self->out, PROFILE_SAMPLE);
    put_stack(self, &profile->stacks.items[sample->stack]);
    put_labels(self, sample);
    lapse_sample sum = put_stamps(self, first, next);
    size_t values = wire_open(&self->out, SAMPLE_VALUE);
    wire_put_varint(&self->out, profile->store == LAPSE_STORE_TIME
                                    ? writing_count(self->owner, &self->written, sum.weight)
                                    : (uint64_t)fmin(sum.count + 0.5, 0x1p62));
    if (!profile->counts_only)
        wire_put_varint(&self->out, sum.weight);
    wire_close(&self->out, values);
    wire_close(&self->out, opened);
}

typedef struct {
    uint32_t first, last;
} sample_chain;

static void put_samples(pprof *self, index_span chosen)
{
    arena *memory = self->out.memory;
    interner kinds = {0};
    ARRAY_OF(sample_chain) chains = {0};
    uint32_t *next = arena_resize(memory, NULL, self->profile->samples.count, sizeof *next);
    for (size_t i = 0; i < chosen.count; i++) {
        uint32_t index = chosen.items[i];
        const lapse_sample *sample = order_sample_at(self->owner, chosen, i);
        const sample_kind identity = profile_kind_of(sample);
        uint32_t kind = interner_add(memory, &kinds, &identity, sizeof identity);
        ARRAY_RESERVE(memory, chains, 1);
        if (kind == chains.count)
            chains.items[chains.count++].first = index;
        else
            next[chains.items[kind].last] = index;
        chains.items[kind].last = index;
        next[index] = NO_INDEX;
    }
    for (size_t i = 0; i < chains.count; i++)
        put_sample(self, chains.items[i].first, next);
}

static void put_line(pprof *self, const lapse_source_frame *frame)
{
    uint32_t names[] = {string_for(self, frame->function), string_for(self, frame->file)};
    word_index_put(self->out.memory, &self->files_used, (uintptr_t)frame->file, 0);
    size_t opened = wire_open(&self->out, LOCATION_LINE);
    wire_put_number(&self->out, LINE_FUNCTION,
                    1 + interner_add(self->out.memory, &self->functions, names, sizeof names));
    wire_put_number(&self->out, LINE_NUMBER, frame->line);
    wire_put_number(&self->out, LINE_KIND,
                    KIND_KNOWN | (frame->from_c ? KIND_C : 0) | (frame->inlined ? KIND_INLINED : 0) |
                        (frame->interpreted ? KIND_INTERPRETED : 0) | (frame->library ? KIND_LIBRARY : 0));
    wire_close(&self->out, opened);
}

/* A mapping only names a binary. It covers every address, and says that there is nothing left to look up. */
static uint32_t mapping_for(pprof *self, interner *mappings, const char *image)
{
    const size_t known = mappings->all.count;
    const uint32_t id = 1 + interner_add(self->out.memory, mappings, &image, sizeof image);
    if (id <= known)
        return id;
    size_t opened = wire_open(&self->out, PROFILE_MAPPING);
    wire_put_number(&self->out, MAPPING_ID, id);
    wire_put_number(&self->out, MAPPING_LIMIT, UINT64_MAX);
    put_string(self, MAPPING_FILE, image);
    for (uint32_t field = MAPPING_HAS_FUNCTIONS; field <= MAPPING_HAS_INLINED; field++)
        wire_put_number(&self->out, field, true);
    wire_close(&self->out, opened);
    return id;
}

static void put_locations(pprof *self)
{
    interner mappings = {0};
    /* Readers take the first mapping for the main program, which is not known. */
    mapping_for(self, &mappings, NULL);
    for (size_t i = 0; i < self->locations.count; i++) {
        const profile_location *location = &self->profile->locations.items[self->locations.items[i]];
        const uint32_t mapping = mapping_for(self, &mappings, location->image);
        size_t opened = wire_open(&self->out, PROFILE_LOCATION);
        wire_put_number(&self->out, LOCATION_ID, i + 1);
        wire_put_number(&self->out, LOCATION_MAPPING, mapping);
        wire_put_number(&self->out, LOCATION_ADDRESS, location->address);
        for (uint32_t j = 0; j < location->frame_count; j++)
            put_line(self, &self->profile->frames.items[location->frames[j]]);
        wire_close(&self->out, opened);
    }
}

/* A system name equal to the name would make pprof take it for C++ and cut its brackets, so there is none. */
static void put_functions(pprof *self)
{
    for (uint32_t i = 0; i < self->functions.all.count; i++) {
        const uint32_t *names = interner_at(&self->functions, i);
        size_t opened = wire_open(&self->out, PROFILE_FUNCTION);
        wire_put_number(&self->out, FUNCTION_ID, i + 1);
        wire_put_number(&self->out, FUNCTION_NAME, names[0]);
        wire_put_number(&self->out, FUNCTION_FILE, names[1]);
        wire_close(&self->out, opened);
    }
}

/* An entry with neither text nor hash keeps a later merge from quoting a file that had several texts. */
static void put_source(pprof *self, const profile_source *source, bool with_text)
{
    size_t opened = wire_open(&self->out, PROFILE_SOURCE);
    put_string(self, SOURCE_FILE, source->file);
    if (with_text)
        wire_put_bytes(&self->out, SOURCE_TEXT, source->text, source->size);
    else if (source->state != SOURCE_CONFLICTING)
        wire_put_bytes(&self->out, SOURCE_HASH, &source->hash, sizeof source->hash);
    wire_close(&self->out, opened);
}

static void put_sources(pprof *self)
{
    report *owner = self->owner;
    const uint32_t use = owner->options->source;
    file_list embedded = {0}, dropped = {0};
    for (size_t i = 0; i < self->profile->sources.count && use != LAPSE_SOURCE_NONE; i++) {
        const profile_source *source = &self->profile->sources.items[i];
        const bool with_text = use == LAPSE_SOURCE_EMBED && source->size;
        /* The hash of a local file that a loaded one only named would let its author match that file later.
         */
        if (source->state == SOURCE_ABSENT || (source->state == SOURCE_UNVERIFIED && !with_text) ||
            word_index_find(&self->files_used, (uintptr_t)source->file) == NO_INDEX)
            continue;
        put_source(self, source, with_text);
        if (with_text)
            ARRAY_APPEND(&owner->memory, embedded, source->file);
        else if (source->state == SOURCE_EMBEDDED)
            ARRAY_APPEND(&owner->memory, dropped, source->file);
    }
    if (embedded.count)
        owner->notice =
            page_format(&owner->out, "The file holds the whole text of %s.", quotes_list(owner, embedded));
    else if (dropped.count)
        owner->notice = page_format(
            &owner->out,
            "The file holds a hash in place of the text of %s. The option `source` keeps the text.",
            quotes_list(owner, dropped));
}

static void put_recording(pprof *self)
{
    /* Rates and margins rest on the stacks walked, of which a part of the samples has only its share. */
    lapse_profile facts = *self->profile;
    const report *owner = self->owner;
    if (owner->chosen_weight < owner->whole_weight)
        facts.stats.stacks_walked = (uint64_t)fmin(
            (double)facts.stats.stacks_walked * (double)owner->chosen_weight / (double)owner->whole_weight,
            0x1p62);
    facts.run = facts.has_several_runs ? 0 : facts.run;
    wire_put_number(&self->out, PROFILE_TIME, facts.start_unix_ns);
    wire_put_number(&self->out, PROFILE_DURATION, facts.stats.elapsed_ns);
    size_t opened = wire_open(&self->out, PROFILE_RECORDING);
#define PUT(field, member) wire_put_number(&self->out, field, facts.member);
    RECORDING_NUMBERS(PUT)
#undef PUT
    put_string(self, RECORDING_MEASURE, facts.measure);
    put_string(self, RECORDING_LOOKUP_PROBLEM, facts.lookup_problem);
    /* A reader's own remark is about a file that this one replaces. */
    put_string(self, RECORDING_REMARK, profile_is_from_recorder(&facts) ? facts.remark : NULL);
    for (uint32_t i = 0; i < LAPSE_LOSS_COUNT; i++)
        wire_put_number(&self->out, RECORDING_FIRST_LOSS + i, facts.stats.losses[i]);
    wire_close(&self->out, opened);
}

void pprof_write(report *owner, void *title)
{
    (void)title;
    pprof self = {.owner = owner, .profile = owner->profile, .out = {.memory = &owner->memory}};
    self.location_ids = arena_allocate(&owner->memory, self.profile->locations.count, sizeof(uint32_t));
    index_span chosen = choose_samples(owner);
    string_for(&self, "");
    put_types(&self);
    /* Records with one stack compress far better side by side, and are read faster. */
    put_samples(&self, order_by(owner, chosen, order_stack));
    put_locations(&self);
    put_functions(&self);
    put_sources(&self);
    put_recording(&self);
    for (size_t i = 0; i < self.strings.all.count; i++)
        wire_put_bytes(&self.out, PROFILE_STRING, self.strings.all.items[i].bytes,
                       self.strings.all.items[i].size);
    gzip_write(&owner->out, self.out.bytes.items, self.out.bytes.count);
}
