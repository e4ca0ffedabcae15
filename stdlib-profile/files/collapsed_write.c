/* Collapsed stacks, for flamegraph.pl and its kin. */
#include "stdlib-profile/files/writers.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>

/* The space before a number that ends a text, or null. */
static const char *space_before_number(const char *text)
{
    const char *space = strrchr(text, ' ');
    return space && isdigit((unsigned char)space[1]) && !space[1 + strspn(space + 1, "0123456789.")] ? space
                                                                                                     : NULL;
}

/* The format has no escapes, so `;` and the byte at `also` are spelt as reports spell control characters. */
static const char *escaped(report *self, const char *text, const char *also)
{
    char *frame = arena_allocate(&self->memory, strlen(text) + 1, sizeof "\\x3b"), *end = frame;
    for (; *text; text++) {
        if (*text == ';' || text == also)
            end += snprintf(end, sizeof "\\x3b", "\\x%x", *text & 0x7f);
        else
            *end++ = *text;
    }
    return frame;
}

static const char *as_root(report *self, const char *text)
{
    return escaped(self, writing_printable(self, text), NULL);
}

static const char *frame_of(report *self, const row_label *label)
{
    const char *name = labels_name(self, label);
    if (label->address)
        name = page_format(&self->out, "0x%016" PRIx64 " %s", label->address, name);
    if (label->line)
        name = page_format(&self->out, "%s (%s:%" PRIu32 ")", name, label->shown_file, label->line);
    name = writing_printable(self, name);
    /* flamegraph.pl takes a line that ends in two numbers for a comparison of two counts. */
    return escaped(self, name, space_before_number(name));
}

static const char *roots_of(report *self, sample_group group)
{
    const char *thread = as_root(self, report_owner_name(self, &self->profile->threads, group.thread));
    const char *task = as_root(self, report_owner_name(self, &self->profile->tasks, group.task));
    switch (choose_grouping(self)) {
    case LAPSE_GROUP_THREAD:
        return page_format(&self->out, "%s;", thread);
    case LAPSE_GROUP_TASK:
        return page_format(&self->out, "%s;", task);
    case LAPSE_GROUP_THREAD_TASK:
        return page_format(&self->out, "%s;%s;", thread, task);
    case LAPSE_GROUP_TASK_THREAD:
        return page_format(&self->out, "%s;%s;", task, thread);
    case LAPSE_GROUP_PROCESS:
        return page_format(&self->out, "%s;",
                           as_root(self, report_owner_name(self, &self->profile->processes, group.process)));
    default:
        return "";
    }
}

/* Each is a frame with the separator before it. */
typedef struct {
    const char *bytes;
    size_t size;
} frame_text;

typedef struct {
    report *owner;
    frame_text *frames; /* for each label, once it is needed */
    interner paths;
    ARRAY_OF(uint64_t) weights; /* for each path, in the current group */
    ARRAY_OF(uint32_t) lines;   /* the paths that have one */
    uint64_t written;           /* the weight of the lines so far */
} collapsed;

static void write_path(collapsed *self, index_span path)
{
    report *owner = self->owner;
    for (size_t i = 0; i < path.count; i++) {
        frame_text *frame = &self->frames[path.items[i]];
        if (!frame->bytes) {
            frame->bytes =
                page_format(&owner->out, ";%s", frame_of(owner, &owner->labels.items[path.items[i]]));
            frame->size = strlen(frame->bytes);
        }
        page_run(&owner->out, frame->bytes + !i, frame->size - !i, 0);
    }
}

static void weigh_paths(collapsed *self)
{
    report *owner = self->owner;
    self->lines.count = 0;
    for (size_t i = 0; i < owner->traces.count; i++) {
        uint32_t path = writing_path_for(owner, &self->paths, &owner->traces.items[i]);
        if (path == self->weights.count)
            ARRAY_APPEND(&owner->memory, self->weights, 0);
        if (self->weights.items[path] == 0)
            ARRAY_APPEND(&owner->memory, self->lines, path);
        self->weights.items[path] += owner->traces.items[i].weight;
    }
}

static void write_group(collapsed *self)
{
    report *owner = self->owner;
    const char *roots = roots_of(owner, choose_group(owner, owner->samples, 0));
    weigh_paths(self);
    for (size_t i = 0; i < self->lines.count; i++) {
        uint32_t path = self->lines.items[i];
        writing_raw(owner, roots);
        write_path(self, writing_path_at(&self->paths, path));
        writing_number(owner, " ", writing_count(owner, &self->written, self->weights.items[path]));
        writing_raw(owner, "\n");
        writing_spill(owner);
        self->weights.items[path] = 0;
    }
}

void collapsed_write(report *owner, void *title)
{
    (void)title;
    index_span chosen = choose_samples(owner);
    labels_prepare(owner);
    collapsed self = {.owner = owner,
                      .frames = arena_allocate(&owner->memory, owner->labels.count, sizeof(frame_text))};
    while (chosen.count > 0) {
        report_gather(owner, choose_next_group(owner, &chosen));
        write_group(&self);
    }
}
