/* Runs a writer, and puts its output in a file, whole or not at all. */
#include "stdlib-profile/disk.h"
#include "stdlib-profile/lapse_profile_private.h"
#include "stdlib-profile/message.h"
#include "stdlib-profile/writing/writing.h"

#include <errno.h>
#include <stdlib.h>
#include <strings.h>

/* Small enough to stay in the caches. */
enum { SPILL_SIZE = 256 << 10 };

bool writing_ends_in(const char *path, const char *ending)
{
    size_t length = strlen(path), ending_length = strlen(ending);
    return length >= ending_length && strcasecmp(path + length - ending_length, ending) == 0;
}

static lapse_status explain_errno(const char *path, lapse_message *problem)
{
    return message_fail(problem, LAPSE_ERROR_SYSTEM, "%.300s cannot be written: %s", path, strerror(errno));
}

lapse_status writing_check(const char *path, lapse_message *problem)
{
    disk_draft draft;
    if (!disk_begin(&draft, path, true))
        return explain_errno(path, problem);
    disk_abandon(&draft);
    return LAPSE_OK;
}

typedef struct {
    disk_draft draft;
    void (*write)(report *self, void *data);
    void *data;
    lapse_message notice;
} saving;

static void write_draft(report *self, void *data)
{
    saving *job = data;
    self->draft = &job->draft;
    job->write(self, job->data);
    message_fail(&job->notice, LAPSE_OK, "%s", self->notice ? self->notice : "");
}

static bool would_expose_source(const lapse_profile *quoted, const char *path)
{
    for (size_t i = 0; i < quoted->sources.count; i++)
        if (quoted->sources.items[i].size && disk_would_expose(path, quoted->sources.items[i].readers))
            return true;
    return false;
}

lapse_status lapse_report_protect(const lapse_profile *profile, const lapse_report_options *options,
                                  const char *path, lapse_message *problem)
{
    if (!profile || !options || !path || !problem)
        return message_refuse_null(problem);
    const bool quotes = options->source != LAPSE_SOURCE_NONE &&
                        (options->format == LAPSE_FORMAT_SUMMARY || options->format == LAPSE_FORMAT_SOURCE);
    problem->text[0] = 0;
    if (!quotes || disk_is_special(path) || !would_expose_source(profile, path))
        return LAPSE_OK;
    if (!disk_make_private(path))
        return explain_errno(path, problem);
    return message_fail(problem, LAPSE_OK, "Only you can read %.300s, since the source is not public.", path);
}

void writing_spill(report *self)
{
    if (self->out.size < SPILL_SIZE)
        return;
    disk_append(self->draft, self->out.bytes, self->out.size);
    self->out.size = 0;
}

lapse_status writing_save(const lapse_profile *profile, const lapse_profile *quoted, const char *path,
                          const lapse_report_options *options, void (*write)(report *self, void *data),
                          void *data, lapse_message *problem)
{
    lapse_report_options plain = *options;
    plain.width = 0;
    plain.color = false;
    plain.units = LAPSE_UNITS_AUTO;
    saving job = {.write = write, .data = data};
    const bool is_private =
        quoted && options->source != LAPSE_SOURCE_NONE && would_expose_source(quoted, path);
    if (!disk_begin(&job.draft, path, is_private))
        return explain_errno(path, problem);
    char *rest = NULL;
    size_t size = 0;
    lapse_status status = report_run(profile, &plain, write_draft, &job, &rest, &size, problem);
    if (status != LAPSE_OK) {
        disk_abandon(&job.draft);
        return message_fail(problem, status, "%.250s was not written: %s", path, problem->text);
    }
    disk_append(&job.draft, rest, size);
    free(rest);
    if (!disk_finish(&job.draft))
        return explain_errno(path, problem);
    return message_fail(
        problem, LAPSE_OK, "%s%s", job.notice.text,
        is_private && job.notice.text[0] ? " Only you can read it, since the source is not public." : "");
}
