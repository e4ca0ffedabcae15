/* speedscope's JSON: a table of frames, and profiles that each become a thread. A sampled profile lists
 * stacks and their weights, and an evented one says when each frame was opened and closed. */
#include "stdlib-profile/files/call_nodes.h"
#include "stdlib-profile/files/json.h"

typedef struct {
    const char *name;
    const char *measure; /* profiles with the same one are added up */
    double scale;
} speedscope_unit;

static const speedscope_unit UNITS[] = {
    {"none", "samples", WEIGHT_OF_A_COUNT}, {"nanoseconds", "time", 1}, {"microseconds", "time", 1e3},
    {"milliseconds", "time", 1e6},          {"seconds", "time", 1e9},   {"bytes", "bytes", 1},
};
enum { UNIT_COUNT = sizeof UNITS / sizeof *UNITS, MICROSECOND = 1000 };

/* The amounts are in the profile's unit, which may come after them in the file. */
typedef struct {
    uint32_t node;
    double start, weight; /* a sampled profile has no starts */
} speedscope_run;

typedef struct {
    const char *name;
    const speedscope_unit *unit;
    size_t first_run, run_count, weight_count;
    double start;
    bool is_evented;
} speedscope_profile;

typedef struct {
    json_cursor *json;
    reading *file;
    call_nodes calls;
    ARRAY_OF(speedscope_profile) profiles;
    ARRAY_OF(speedscope_run) runs;
    bool is_ours;
} speedscope;

static void read_frame(speedscope *self, const json_t *item)
{
    if (!json_is_string(json_object_get(item, "name")))
        json_refuse(self->json, "has a frame without a name");
    const byte_span name = json_text_in(json_object_get(item, "name"));
    byte_span path = json_text_in(json_object_get(item, "file"));
    const bool library = span_drop_start(&path, LIBRARY_PREFIX);
    const lapse_source_frame frame = {
        .function = reading_name(self->file, span_size(name) ? name : span_of("(anonymous)")),
        .file = json_path_of(self->json, path),
        .line = json_line_in(json_object_get(item, "line")),
        .library = library};
    reading_check_room(self->file, self->calls.locations.count, "frames");
    const uint32_t location = span_is(name, "[no stack]") ? NO_INDEX : reading_location(self->file, frame, 0);
    ARRAY_APPEND(self->file->memory, self->calls.locations, location);
}

static void read_shared(speedscope *self)
{
    json_enter(self->json, '{');
    for (const char *member; (member = json_next_member(self->json));) {
        if (strcmp(member, "frames") != 0)
            json_skip(self->json);
        else
            for (json_enter(self->json, '['); json_next_item(self->json);)
                read_frame(self, json_take(self->json));
    }
}

/* Stacks and weights may come in either order, so whichever is first makes the run. */
static speedscope_run *run_at(speedscope *self, const speedscope_profile *profile, size_t index)
{
    if (profile->first_run + index == self->runs.count) {
        reading_check_room(self->file, self->runs.count, "samples");
        ARRAY_APPEND(self->file->memory, self->runs, (speedscope_run){.node = NO_INDEX});
    }
    return &self->runs.items[profile->first_run + index];
}

static void read_stacks(speedscope *self, speedscope_profile *profile)
{
    for (json_enter(self->json, '['); json_next_item(self->json);) {
        uint32_t node = NO_INDEX;
        for (json_enter(self->json, '['); json_next_item(self->json);)
            node = call_nodes_child(&self->calls, node, json_index_in(self->json, json_take(self->json)));
        run_at(self, profile, profile->run_count++)->node = node;
    }
}

static void read_weights(speedscope *self, speedscope_profile *profile)
{
    for (json_enter(self->json, '['); json_next_item(self->json);) {
        const double weight = json_take_number(self->json);
        run_at(self, profile, profile->weight_count++)->weight = weight;
    }
}

static uint32_t node_after(speedscope *self, uint32_t node, const json_t *event)
{
    const byte_span type = json_text_in(json_object_get(event, "type"));
    const uint32_t frame = json_index_in(self->json, json_object_get(event, "frame"));
    if (span_is(type, "O"))
        return call_nodes_child(&self->calls, node, frame);
    if (!span_is(type, "C"))
        json_refuse(self->json, "has an event that neither opens nor closes a frame");
    if (node == NO_INDEX || self->calls.all.items[node].frame != frame)
        json_refuse(self->json, "closes a frame that is not the innermost open one");
    return self->calls.all.items[node].parent;
}

/* Time in which no frame is open is left out, as speedscope leaves it out of its totals for functions. */
static void read_events(speedscope *self, speedscope_profile *profile)
{
    uint32_t node = NO_INDEX;
    double since = 0;
    profile->is_evented = true;
    for (json_enter(self->json, '['); json_next_item(self->json);) {
        const json_t *event = json_take(self->json);
        const double now = json_number_in(self->json, json_object_get(event, "at"));
        if (node != NO_INDEX && now < since)
            json_refuse(self->json, "has an event that is earlier than the one before");
        if (node != NO_INDEX && now > since) {
            *run_at(self, profile, profile->run_count++) = (speedscope_run){node, since, now - since};
            profile->weight_count++;
        }
        node = node_after(self, node, event);
        since = now;
    }
    if (node != NO_INDEX)
        reading_refuse(self->file, "is corrupt: a profile ends with frames still open");
}

static const speedscope_unit *take_unit(speedscope *self)
{
    const byte_span name = json_text_in(json_take(self->json));
    for (const speedscope_unit *unit = UNITS; unit < UNITS + UNIT_COUNT; unit++)
        if (span_is(name, unit->name))
            return unit;
    json_refuse(self->json, "has a unit that the format does not define");
}

static void read_profile(speedscope *self)
{
    speedscope_profile profile = {"", UNITS, .first_run = self->runs.count};
    json_enter(self->json, '{');
    for (const char *member; (member = json_next_member(self->json));) {
        if (strcmp(member, "name") == 0)
            profile.name = reading_name(self->file, json_text_in(json_take(self->json)));
        else if (strcmp(member, "unit") == 0)
            profile.unit = take_unit(self);
        else if (strcmp(member, "startValue") == 0)
            profile.start = json_take_number(self->json);
        else if (strcmp(member, "samples") == 0)
            read_stacks(self, &profile);
        else if (strcmp(member, "weights") == 0)
            read_weights(self, &profile);
        else if (strcmp(member, "events") == 0)
            read_events(self, &profile);
        else
            json_skip(self->json);
    }
    if (profile.run_count != profile.weight_count)
        reading_refuse(self->file, "is corrupt: a profile has %zu samples and %zu weights", profile.run_count,
                       profile.weight_count);
    reading_check_room(self->file, self->profiles.count, "profiles");
    if (profile.run_count > 0)
        ARRAY_APPEND(self->file->memory, self->profiles, profile);
}

static void read_document(speedscope *self)
{
    json_enter(self->json, '{');
    for (const char *member; (member = json_next_member(self->json));) {
        if (strcmp(member, "shared") == 0)
            read_shared(self);
        else if (strcmp(member, "exporter") == 0)
            self->is_ours = span_is(json_text_in(json_take(self->json)), "lapse");
        else if (strcmp(member, "profiles") != 0)
            json_skip(self->json);
        else
            for (json_enter(self->json, '['); json_next_item(self->json);)
                read_profile(self);
    }
}

static const char *choose_measure(const speedscope *self, const char *sample_type)
{
    const char *wanted = sample_type ? sample_type : self->file->usual_type, *names[UNIT_COUNT];
    size_t count = 0, chosen = 0;
    for (size_t i = 0; i < self->profiles.count; i++) {
        const char *measure = self->profiles.items[i].unit->measure;
        size_t index = 0;
        while (index < count && strcmp(names[index], measure) != 0)
            index++;
        names[index] = measure;
        count += index == count;
        chosen = wanted && strcmp(wanted, measure) == 0 ? index : chosen;
    }
    if (count == 0)
        reading_refuse(self->file, "is speedscope's JSON without samples");
    reading_settle_type(self->file, names, count, chosen, sample_type);
    return names[chosen];
}

static void set_measure(lapse_profile *profile, const char *measure)
{
    const bool is_time = strcmp(measure, "time") == 0, is_memory = strcmp(measure, "bytes") == 0;
    profile->measure = profile_string(profile, measure);
    profile->store = is_memory ? LAPSE_STORE_ALLOCATIONS : LAPSE_STORE_TIME;
    profile->counts_only = !is_time && !is_memory;
    profile->interval_ns = is_time ? MICROSECOND : is_memory ? 1 : WEIGHT_OF_A_COUNT;
    /* Exporters join equal neighbours into one sample. */
    profile->samples_unknown = true;
}

/* The time stamp for a moment in a profile's own unit; zero, which is none, if it is out of range. */
static uint64_t stamp_of(const speedscope_profile *from, double moment)
{
    const double time_ns = moment * from->unit->scale;
    return time_ns >= 0 && time_ns < 0x1p62 ? (uint64_t)time_ns + MICROSECOND : 0;
}

static void add_thread(speedscope *self, const speedscope_profile *from, uint32_t thread)
{
    const lapse_profile *profile = self->file->profile;
    const bool is_memory = profile->store == LAPSE_STORE_ALLOCATIONS;
    double end = from->start;
    for (const speedscope_run *run = self->runs.items + from->first_run;
         run < self->runs.items + from->first_run + from->run_count; run++) {
        end = (from->is_evented ? run->start : end) + run->weight;
        reading_add_sample(
            self->file, (lapse_sample){.stack = call_nodes_stack(&self->calls, run->node),
                                       .thread = thread,
                                       .task = 1,
                                       .time_ns = is_memory || profile->counts_only ? 0 : stamp_of(from, end),
                                       .weight = json_weight_of(self->json, run->weight * from->unit->scale),
                                       .mode = is_memory ? LAPSE_MODE_ALLOCATIONS : LAPSE_MODE_CPU});
    }
}

void speedscope_read(json_cursor *json, const char *sample_type)
{
    lapse_profile *profile = json->file->profile;
    speedscope self = {json, json->file, .calls = {.file = json->file}};
    read_document(&self);
    set_measure(profile, choose_measure(&self, sample_type));
    ARRAY_OF(lapse_name) names = {0};
    /* Before the profiles of several threads, Lapse writes one of them all. */
    for (size_t i = self.is_ours && self.profiles.count > 1; i < self.profiles.count; i++) {
        const speedscope_profile *from = &self.profiles.items[i];
        if (strcmp(from->unit->measure, profile->measure) != 0)
            continue;
        const lapse_name name = {names.count + 1, from->name};
        ARRAY_APPEND(&profile->memory, names, name);
        add_thread(&self, from, (uint32_t)names.count);
    }
    profile_set_names(profile, &profile->threads, names.items, names.count);
}
