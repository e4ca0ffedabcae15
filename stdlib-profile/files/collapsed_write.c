/* Collapsed stacks, for flamegraph.pl and its kin. */
#include "stdlib-profile/files/writing.h"

#include <inttypes.h>
#include <stdio.h>

/* The format has no escape for its separator, so that is spelt as reports spell control characters. */
static const char *as_frame(report *self, const char *text)
{
    text = writing_printable(self, text);
    char *frame = region_allocate(&self->memory, strlen(text) + 1, sizeof "\\x3b"), *end = frame;
    for (; *text; text++) {
        if (*text == ';')
            end += snprintf(end, sizeof "\\x3b", "\\x%x", ';');
        else
            *end++ = *text;
    }
    return frame;
}

static const char *frame_of(report *self, const row_label *label)
{
    const char *name = writing_label_name(self, label);
    if (label->address)
        name = page_format(&self->out, "0x%016" PRIx64 " %s", label->address, name);
    if (label->line)
        name = page_format(&self->out, "%s (%s:%" PRIu32 ")", name, label->shown_file, label->line);
    return as_frame(self, name);
}

static const char *roots_of(report *self, sample_group group)
{
    const char *thread =
        as_frame(self, writing_owner_name(self, "Thread", &self->profile->threads, group.thread));
    const char *task = as_frame(self, writing_owner_name(self, "Task", &self->profile->tasks, group.task));
    switch (self->options->groupby) {
    case LAPSE_GROUP_THREAD:
        return page_format(&self->out, "%s;", thread);
    case LAPSE_GROUP_TASK:
        return page_format(&self->out, "%s;", task);
    case LAPSE_GROUP_THREAD_TASK:
        return page_format(&self->out, "%s;%s;", thread, task);
    case LAPSE_GROUP_TASK_THREAD:
        return page_format(&self->out, "%s;%s;", task, thread);
    default:
        return "";
    }
}

typedef struct {
    sample_group group;
    uint64_t path;
} line_key;

static void write_path(report *self, index_span path, const char **frames)
{
    for (size_t i = 0; i < path.count; i++) {
        uint32_t label = path.items[i];
        if (!frames[label])
            frames[label] = frame_of(self, &self->labels.items[label]);
        writing_raw(self, i ? ";" : "");
        writing_raw(self, frames[label]);
    }
}

void collapsed_write(report *self, void *title)
{
    (void)title;
    index_span chosen = choose_samples(self);
    labels_prepare(self);
    label_paths paths = {0};
    interner lines = {0};
    uint64_t *weights = region_allocate(&self->memory, chosen.count, sizeof *weights);
    for (size_t i = 0; i < chosen.count; i++) {
        const lapse_sample *sample = &self->profile->samples.items[chosen.items[i]];
        line_key key = {choose_group(self, chosen.items[i]), writing_path_for(self, &paths, sample)};
        weights[interner_add(&self->memory, &lines, &key, sizeof key)] += sample->weight;
    }
    const char **frames = region_allocate(&self->memory, self->labels.count, sizeof *frames), *roots = "";
    /* Each line's rounding is carried into the next, so that the counts add up to the total. */
    uint64_t weight = 0;
    for (uint32_t i = 0; i < lines.all.count; weight += weights[i++]) {
        const line_key *key = interner_at(&lines, i);
        if (i == 0 || memcmp(&key->group, interner_at(&lines, i - 1), sizeof key->group) != 0)
            roots = roots_of(self, key->group);
        writing_raw(self, roots);
        write_path(self, writing_path_at(&paths, (uint32_t)key->path), frames);
        writing_number(self, " ", amounts_count(self, weight + weights[i]) - amounts_count(self, weight));
        writing_raw(self, "\n");
    }
}
