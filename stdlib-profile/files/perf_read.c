/* The text that `perf script` prints, read a line at a time. perf_lines.h shows the format. */
#include "stdlib-profile/files/perf_lines.h"
#include "stdlib-profile/files/perf_stacks.h"

#include <inttypes.h>

enum { MOST_EVENTS = 10000 };

typedef enum { HEADINGS_TIMED, HEADINGS_UNTIMED, HEADINGS_NONE } heading_style;

/* How a file's first sample is printed. */
typedef struct {
    heading_style headings;
    bool has_call_graphs;
} perf_layout;

typedef struct {
    const char *name;
    const char *measure; /* what reports call it */
    bool is_clock;       /* its periods are nanoseconds */
    bool is_cycles;
    uint64_t samples, weight;
} perf_event;

typedef struct {
    word_index by_id;
    ARRAY_OF(lapse_name) all;
} owner_names;

typedef struct {
    reading *file;
    perf_layout layout;
    perf_stacks stacks;
    interner event_names; /* their indexes are those of `events` */
    ARRAY_OF(perf_event) events;
    owner_names threads, processes; /* by the system's ids */
    /* The sample that is being read. Until an event has been chosen, each sample's `holder` is its event. */
    lapse_sample sample;
    bool is_open, is_record;
    bool frame_was_in_heading;
} perf_reader;

/* ---- The layout ---- */

static bool is_comment(byte_span line)
{
    return span_is(span_take_word(&line), "#");
}

/* `-F +srccode` prints a bar, the line's number and its text. */
static bool is_quoted_source(byte_span line)
{
    return span_drop_start(&line, "|") && line.at < line.end && byte_is_digit(*line.at);
}

static byte_span take_line(byte_span *rest)
{
    return span_trimmed(span_without_marks(span_take_line(rest)));
}

/* Stricter than perf_parse_frame, since other text must not be taken for this format. */
static bool looks_like_frame(byte_span line)
{
    perf_frame frame;
    return perf_parse_frame(line, &frame) && frame.address > 0xfff &&
           span_size(frame.symbol) + span_size(frame.image) > 0;
}

static bool find_layout(byte_span bytes, perf_layout *layout)
{
    byte_span first = take_line(&bytes);
    while ((first.at == first.end || is_comment(first)) && bytes.at < bytes.end)
        first = take_line(&bytes);
    perf_heading heading;
    if (!is_comment(first) && perf_parse_timed_heading(first, &heading)) {
        layout->headings = HEADINGS_TIMED;
        return !span_starts_with(first, "{");
    }
    const byte_span second = take_line(&bytes);
    if (collapsed_could_start(first) && (second.at == second.end || collapsed_could_start(second)))
        return false;
    if (perf_parse_untimed_heading(first, &heading)) {
        *layout = (perf_layout){HEADINGS_UNTIMED, span_size(heading.frame) == 0};
        if (looks_like_frame(layout->has_call_graphs ? second : heading.frame))
            return true;
    }
    *layout = (perf_layout){HEADINGS_NONE, second.at == second.end};
    while (!layout->has_call_graphs && bytes.at < bytes.end)
        layout->has_call_graphs =
            span_size(take_line(&bytes)) == 0 && span_size(take_line(&(byte_span){bytes.at, bytes.end})) > 0;
    return looks_like_frame(first);
}

bool perf_script_recognize(byte_span bytes)
{
    perf_layout layout;
    return !memchr(bytes.at, 0, span_size(bytes)) && find_layout(bytes, &layout);
}

/* ---- Events ---- */

/* Without modifiers and terms, as in "cycles:ppp" and "cpu-clock/freq=99/". A tracepoint's name stays whole.
 */
static byte_span plain_name(byte_span name)
{
    const unsigned char *end = name.at;
    while (end < name.end && *end != ':' && *end != '/')
        end++;
    const byte_span start = {name.at, end};
    const unsigned char *at = end + (end < name.end && *end == ':');
    while (at < name.end && *at && strchr("ukhIGHpPSDWeb", *at))
        at++;
    return at == name.end || span_ends_with(start, "-clock") ? start : name;
}

/* A processor with two kinds of core counts one event on each, as "cpu_core/cycles/" and "cpu_atom/cycles/".
 */
static byte_span without_core_kind(byte_span name)
{
    if (!span_drop_start(&name, "cpu_core/") && !span_drop_start(&name, "cpu_atom/"))
        return name;
    const unsigned char *slash = memchr(name.at, '/', span_size(name));
    return (byte_span){name.at, slash ? slash : name.end};
}

static uint32_t event_for(perf_reader *self, const perf_heading *heading)
{
    reading *file = self->file;
    const byte_span name = span_size(heading->event) ? without_core_kind(heading->event) : span_of("events");
    const uint32_t index = interner_add(file->memory, &self->event_names, name.at, span_size(name));
    if (index == MOST_EVENTS)
        reading_refuse(file, "has more than the limit of %d events", MOST_EVENTS);
    if (index == self->events.count) {
        const byte_span plain = plain_name(name);
        const bool is_clock =
            heading->has_period && (span_is(plain, "cpu-clock") || span_is(plain, "task-clock"));
        const byte_span measure = is_clock              ? span_of("cpu")
                                  : heading->has_period ? plain
                                                        : span_of("samples");
        ARRAY_APPEND(file->memory, self->events,
                     (perf_event){reading_name(file, name), reading_name(file, measure), is_clock,
                                  span_is(plain, "cycles"), 0, 0});
    }
    return index;
}

static bool is_named(const perf_event *event, const char *name)
{
    return name && (strcmp(event->name, name) == 0 || strcmp(event->measure, name) == 0);
}

/* Time is what most users are after, and cycles stand for it. */
static bool is_preferred(const perf_event *event, const perf_event *other, const char *wanted)
{
    if (is_named(event, wanted) != is_named(other, wanted))
        return is_named(event, wanted);
    if (event->is_clock != other->is_clock)
        return event->is_clock;
    return event->is_cycles != other->is_cycles ? event->is_cycles : event->samples > other->samples;
}

static uint32_t choose_event(const perf_reader *self, const char *sample_type)
{
    const perf_event *events = self->events.items;
    const char **names = arena_allocate(self->file->memory, self->events.count, sizeof *names);
    uint32_t chosen = 0;
    for (uint32_t i = 0; i < self->events.count; i++) {
        names[i] = events[i].name;
        if (is_preferred(&events[i], &events[chosen], sample_type ? sample_type : self->file->usual_type))
            chosen = i;
    }
    reading_settle_type(self->file, names, self->events.count, chosen,
                        is_named(&events[chosen], sample_type) ? names[chosen] : sample_type);
    return chosen;
}

static void keep_event(perf_reader *self, uint32_t chosen)
{
    lapse_profile *profile = self->file->profile;
    const perf_event *event = &self->events.items[chosen];
    size_t kept = 0;
    for (size_t i = 0; i < profile->samples.count; i++) {
        lapse_sample sample = profile->samples.items[i];
        if (sample.holder != chosen)
            continue;
        sample.holder = 0;
        /* A time stamp is the end of a span as long as the weight, which a count is not. */
        sample.time_ns = event->is_clock ? sample.time_ns : 0;
        profile->samples.items[kept++] = sample;
    }
    profile->samples.count = kept;
    profile->sums = (interner){0};
    profile->stats.weight = event->weight;
    profile->stats.stacks_walked = event->samples;
    profile->measure = event->measure;
    profile->counts_only = !event->is_clock;
    if (event->is_clock && event->weight >= event->samples)
        profile->interval_ns = event->weight / event->samples;
}

/* ---- Samples ---- */

static void finish_sample(perf_reader *self)
{
    if (!self->is_open)
        return;
    self->is_open = false;
    perf_stacks_finish(&self->stacks, &self->sample);
    reading_add_sample(self->file, self->sample);
    profile_limit_samples(self->file->profile);
    self->events.items[self->sample.holder].samples++;
    self->events.items[self->sample.holder].weight += self->sample.weight;
}

/* Returns the owner's index. A later name may replace the first, since a thread starts with its parent's. */
static uint32_t name_owner(reading *file, owner_names *names, uint32_t id, byte_span name, bool replaces)
{
    uint32_t index = word_index_find(&names->by_id, id);
    if (index == NO_INDEX) {
        reading_check_room(file, names->all.count, "threads");
        index = (uint32_t)ARRAY_APPEND(file->memory, names->all, (lapse_name){id, reading_name(file, name)});
        word_index_put(file->memory, &names->by_id, id, index);
    } else if (replaces && !span_is(name, names->all.items[index].name)) {
        names->all.items[index].name = reading_name(file, name);
    }
    return index;
}

/* A profile numbers its processes from 1, and has their ids in their names. */
static void set_names(perf_reader *self)
{
    lapse_profile *profile = self->file->profile;
    for (size_t i = 0; i < self->processes.all.count; i++) {
        lapse_name *process = &self->processes.all.items[i];
        char name[256];
        snprintf(name, sizeof name, "%" PRIu64 " %s", process->id, process->name);
        *process = (lapse_name){i + 1, profile_string(profile, name)};
    }
    profile_set_names(profile, &profile->processes, self->processes.all.items, self->processes.all.count);
    profile_set_names(profile, &profile->threads, self->threads.all.items, self->threads.all.count);
}

static void start_sample(perf_reader *self, const perf_heading *heading)
{
    finish_sample(self);
    self->is_record = heading->is_record;
    if (heading->is_record)
        return;
    const uint32_t event = event_for(self, heading);
    const uint64_t scale = self->events.items[event].is_clock ? 1 : WEIGHT_OF_A_COUNT;
    self->sample = (lapse_sample){
        .thread = heading->thread,
        .task = 1,
        .holder = event,
        .time_ns = heading->time_ns,
        .weight = reading_weight(self->file, heading->has_period ? heading->period : 1, scale)};
    self->is_open = true;
    if (span_size(heading->command))
        name_owner(self->file, &self->threads, heading->thread, heading->command, true);
    if (heading->has_process)
        self->sample.process = 1 + name_owner(self->file, &self->processes, heading->process,
                                              heading->command, heading->thread == heading->process);
    self->frame_was_in_heading =
        span_size(heading->frame) && perf_stacks_add_frame(&self->stacks, heading->frame);
}

/* ---- Lines ---- */

static bool parse_heading(const perf_reader *self, byte_span line, perf_heading *heading)
{
    if (self->layout.headings == HEADINGS_TIMED)
        return perf_parse_timed_heading(line, heading);
    if (self->layout.has_call_graphs && self->is_open)
        return false;
    if (self->layout.headings == HEADINGS_UNTIMED)
        return perf_parse_untimed_heading(line, heading);
    perf_frame frame;
    *heading = (perf_heading){.frame = line};
    return perf_parse_frame(line, &frame);
}

static bool add_frame(perf_reader *self, byte_span line)
{
    if (!self->is_open || !perf_stacks_add_frame(&self->stacks, line))
        return false;
    /* What looked like a frame in the heading of a call graph was a field of its event. */
    if (self->frame_was_in_heading && self->layout.headings == HEADINGS_TIMED)
        perf_stacks_keep_last(&self->stacks);
    self->frame_was_in_heading = false;
    return true;
}

static void read_line(perf_reader *self, byte_span line)
{
    perf_heading heading;
    if (is_comment(line) || is_quoted_source(line) || span_starts_with(line, "PERF_RECORD_"))
        return;
    if (line.at == line.end)
        finish_sample(self);
    else if (parse_heading(self, line, &heading))
        start_sample(self, &heading);
    else if (!self->is_record && !add_frame(self, line) && !perf_stacks_add_source(&self->stacks, line))
        reading_refuse(self->file,
                       "is `perf script` text, but line %zu is neither a sample, a frame nor a source line",
                       self->file->lines_read);
}

/* ---- Advice ---- */

/* Only the frames outside the kernel count, since perf always finds the kernel's. */
static bool lacks_callers(const lapse_profile *profile, const profile_stack *stack)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < stack->length && count < 2; i++)
        count += !profile->frames.items[profile->locations.items[stack->locations[i]].frames[0]].library;
    return count == 1;
}

/* perf's default options give neither callers nor lines, and a report needs both to name the user's line. */
static void advise(lapse_profile *profile)
{
    uint64_t without_callers = 0;
    bool has_lines = false;
    for (const lapse_sample *sample = profile->samples.items;
         sample < profile->samples.items + profile->samples.count; sample++)
        without_callers += lacks_callers(profile, &profile->stacks.items[sample->stack]) ? sample->weight : 0;
    for (size_t i = 0; i < profile->frames.count; i++)
        has_lines |= profile->frames.items[i].line > 0;
    const char *advice =
        without_callers > profile->stats.weight / 2
            ? "Most samples have no callers. `perf record --call-graph dwarf` records them."
        : !has_lines ? "For lines, build with `-g` and use `perf script -F +srcline --full-source-path`."
                     : NULL;
    if (!advice)
        return;
    char remark[512];
    snprintf(remark, sizeof remark, "%s%s%s", profile->remark ? profile->remark : "",
             profile->remark ? " " : "", advice);
    profile->remark = profile_string(profile, remark);
}

void perf_script_read(reading *file, byte_span bytes, const char *sample_type)
{
    perf_reader self = {.file = file, .stacks = {.file = file}};
    find_layout(bytes, &self.layout);
    for (byte_span line; reading_line(file, &bytes, &line);)
        read_line(&self, line);
    finish_sample(&self);
    if (self.events.count == 0)
        reading_refuse(file, "is `perf script` text without samples");
    keep_event(&self, choose_event(&self, sample_type));
    set_names(&self);
    advise(file->profile);
}
