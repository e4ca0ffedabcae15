/* speedscope's JSON: a sampled profile for each thread in order of time, after one for all of them. */
#include "stdlib-profile/files/writers.h"

typedef struct {
    uint32_t path;
    uint64_t weight;
} weighed_path;

typedef struct {
    const char *bytes;
    size_t size;
} path_text;

typedef struct {
    report *owner;
    interner paths;
    uint32_t *trace_paths;
    path_text *texts; /* for each path, once it has been written */
    ARRAY_OF(weighed_path) runs;
    uint32_t *frame_numbers; /* for each label, one more than its place in `frames` */
    ARRAY_OF(uint32_t) frames;
    size_t profile_count;
} speedscope;

static void write_stack(speedscope *self, index_span path)
{
    for (size_t i = 0; i < path.count; i++) {
        uint32_t *number = &self->frame_numbers[path.items[i]];
        if (!*number)
            *number = 1 + (uint32_t)ARRAY_APPEND(&self->owner->memory, self->frames, path.items[i]);
        writing_number(self->owner, i ? "," : "[", *number - 1);
    }
    writing_raw(self->owner, "]");
}

/* The format spells out each sample's stack, so most of a file is repeats. */
static void write_or_repeat_stack(speedscope *self, uint32_t path)
{
    page *out = &self->owner->out;
    path_text *text = &self->texts[path];
    if (text->bytes) {
        page_run(out, text->bytes, text->size, 0);
    } else {
        size_t start = out->size;
        write_stack(self, writing_path_at(&self->paths, path));
        *text =
            (path_text){arena_copy(out->memory, out->bytes + start, out->size - start), out->size - start};
    }
    writing_spill(self->owner);
}

static void write_runs(speedscope *self, const char *name)
{
    report *out = self->owner;
    bool counts = out->profile->counts_only;
    uint64_t total = 0;
    writing_string(out, self->profile_count++ ? ",\n{\"name\":" : "{\"name\":", name);
    writing_string(out, ",\"type\":\"sampled\",\"unit\":",
                   counts                                    ? "none"
                   : out->profile->store == LAPSE_STORE_TIME ? "nanoseconds"
                                                             : "bytes");
    writing_raw(out, ",\"samples\":[");
    for (size_t i = 0; i < self->runs.count; i++) {
        writing_raw(out, i ? "," : "");
        write_or_repeat_stack(self, self->runs.items[i].path);
    }
    writing_raw(out, "],\"weights\":[");
    for (uint64_t i = 0, so_far = 0; i < self->runs.count; i++) {
        uint64_t weight = self->runs.items[i].weight;
        weight = counts ? writing_count(out, &so_far, weight) : weight;
        writing_number(out, i ? "," : "", weight);
        writing_spill(out);
        total += weight;
    }
    writing_number(out, "],\"startValue\":0,\"endValue\":", total);
    writing_raw(out, "}");
    self->runs.count = 0;
}

/* Leaves one run for each path, with its weight on all threads. */
static void find_paths(speedscope *self)
{
    report *out = self->owner;
    self->trace_paths = arena_resize(&out->memory, NULL, out->traces.count, sizeof(uint32_t));
    for (size_t i = 0; i < out->traces.count; i++) {
        uint32_t path = self->trace_paths[i] = writing_path_for(out, &self->paths, &out->traces.items[i]);
        if (path == self->runs.count)
            ARRAY_APPEND(&out->memory, self->runs, (weighed_path){path, 0});
        self->runs.items[path].weight += out->traces.items[i].weight;
    }
    self->texts = arena_allocate(&out->memory, self->runs.count, sizeof *self->texts);
}

static void write_each_thread(speedscope *self, index_span samples)
{
    report *out = self->owner;
    self->runs.count = 0;
    for (size_t i = 0, start = 0; i < samples.count; i++) {
        const lapse_sample *sample = order_sample_at(out, samples, i);
        uint32_t path = self->trace_paths[report_trace_of(out, sample)];
        if (self->runs.count == 0 || self->runs.items[self->runs.count - 1].path != path)
            ARRAY_APPEND(&out->memory, self->runs, (weighed_path){path, 0});
        self->runs.items[self->runs.count - 1].weight += sample->weight;
        const lapse_sample *next = i + 1 < samples.count ? order_sample_at(out, samples, i + 1) : NULL;
        if (!next || next->thread != sample->thread || next->process != sample->process) {
            write_runs(self, writing_thread_name(out, samples, start));
            start = i + 1;
        }
    }
}

static void write_frames(speedscope *self)
{
    report *out = self->owner;
    for (size_t i = 0; i < self->frames.count; i++) {
        const row_label *label = &out->labels.items[self->frames.items[i]];
        writing_string(out, i ? ",\n{\"name\":" : "{\"name\":", labels_name(out, label));
        if (label->file[0])
            writing_string(out, ",\"file\":", label->shown_file);
        if (label->line)
            writing_number(out, ",\"line\":", label->line);
        writing_raw(out, "}");
    }
}

void speedscope_write(report *out, void *title)
{
    index_span chosen = choose_samples(out), samples = writing_in_order(out, chosen);
    labels_prepare(out);
    speedscope self = {.owner = out,
                       .frame_numbers = arena_allocate(&out->memory, out->labels.count, sizeof(uint32_t))};
    writing_raw(out, "{\"$schema\":\"https://www.speedscope.app/file-format-schema.json\"");
    writing_string(out, ",\"exporter\":\"lapse\",\"activeProfileIndex\":0,\"name\":", title);
    writing_raw(out, ",\"profiles\":[\n");
    report_gather(out, chosen);
    find_paths(&self);
    if (samples.count == 0 ||
        order_sample_at(out, samples, 0)->thread != order_sample_at(out, samples, samples.count - 1)->thread)
        write_runs(&self, "All threads");
    write_each_thread(&self, samples);
    writing_raw(out, "],\n\"shared\":{\"frames\":[\n");
    write_frames(&self);
    writing_raw(out, "]}}\n");
}
