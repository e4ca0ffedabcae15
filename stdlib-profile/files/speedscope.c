/* speedscope's JSON: a sampled profile for each thread in order of time, after one for all of them. */
#include "stdlib-profile/files/writing.h"

typedef struct {
    uint32_t path;
    uint64_t weight;
} weighed_path;

/* Where a path was first written in the output. Its size is zero until then. */
typedef struct {
    size_t start, size;
} written_path;

typedef struct {
    report *owner;
    label_paths paths;
    uint32_t *sample_paths; /* for each chosen sample, at its index in the profile */
    written_path *written;  /* for each path */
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
    written_path *written = &self->written[path];
    if (written->size) {
        page_repeat(out, written->start, written->size);
        return;
    }
    written->start = out->size;
    write_stack(self, writing_path_at(&self->paths, path));
    written->size = out->size - written->start;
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
    for (size_t i = 0; i < self->runs.count; i++) {
        uint64_t weight =
            counts ? amounts_count(out, self->runs.items[i].weight) : self->runs.items[i].weight;
        writing_number(out, i ? "," : "", weight);
        total += weight;
    }
    writing_number(out, "],\"startValue\":0,\"endValue\":", total);
    writing_raw(out, "}");
    self->runs.count = 0;
}

/* Leaves one run for each path, with its weight on all threads. */
static void find_paths(speedscope *self, index_span samples)
{
    report *out = self->owner;
    self->sample_paths = region_resize(&out->memory, NULL, out->profile->samples.count, sizeof(uint32_t));
    for (size_t i = 0; i < samples.count; i++) {
        const lapse_sample *sample = writing_sample_at(out, samples, i);
        uint32_t path = self->sample_paths[samples.items[i]] = writing_path_for(out, &self->paths, sample);
        if (path == self->runs.count)
            ARRAY_APPEND(&out->memory, self->runs, (weighed_path){path, 0});
        self->runs.items[path].weight += sample->weight;
    }
    self->written = region_allocate(&out->memory, self->runs.count, sizeof *self->written);
}

static void write_each_thread(speedscope *self, index_span samples)
{
    report *out = self->owner;
    self->runs.count = 0;
    for (size_t i = 0; i < samples.count; i++) {
        const lapse_sample *sample = writing_sample_at(out, samples, i);
        uint32_t path = self->sample_paths[samples.items[i]];
        if (self->runs.count == 0 || self->runs.items[self->runs.count - 1].path != path)
            ARRAY_APPEND(&out->memory, self->runs, (weighed_path){path, 0});
        self->runs.items[self->runs.count - 1].weight += sample->weight;
        if (i + 1 == samples.count || writing_sample_at(out, samples, i + 1)->thread != sample->thread)
            write_runs(self, writing_owner_name(out, "Thread", &out->profile->threads, sample->thread));
    }
}

static void write_frames(speedscope *self)
{
    report *out = self->owner;
    for (size_t i = 0; i < self->frames.count; i++) {
        const row_label *label = &out->labels.items[self->frames.items[i]];
        writing_string(out, i ? ",\n{\"name\":" : "{\"name\":", writing_label_name(out, label));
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
                       .frame_numbers = region_allocate(&out->memory, out->labels.count, sizeof(uint32_t))};
    writing_raw(out, "{\"$schema\":\"https://www.speedscope.app/file-format-schema.json\"");
    writing_string(out, ",\"exporter\":\"lapse\",\"activeProfileIndex\":0,\"name\":", title);
    writing_raw(out, ",\"profiles\":[\n");
    find_paths(&self, chosen);
    if (samples.count == 0 || writing_sample_at(out, samples, 0)->thread !=
                                  writing_sample_at(out, samples, samples.count - 1)->thread)
        write_runs(&self, "All threads");
    write_each_thread(&self, samples);
    writing_raw(out, "],\n\"shared\":{\"frames\":[\n");
    write_frames(&self);
    writing_raw(out, "]}}\n");
}
