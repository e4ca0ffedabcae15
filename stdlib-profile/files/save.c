/* From a path's ending to the writer of its format. */
#include "stdlib-profile/files/disk.h"
#include "stdlib-profile/files/writing.h"
#include "stdlib-profile/html/html.h"
#include "stdlib-profile/message.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

typedef struct {
    const char *ending;
    void (*write)(report *self, void *title);
} file_format;

static const file_format FORMATS[] = {
    {".pb.gz", pprof_write},
    {".pprof", pprof_write},
    {".folded", collapsed_write},
    {".collapsed", collapsed_write},
    {".speedscope.json", speedscope_write},
    {".html", html_write},
};

bool writing_ends_in(const char *path, const char *ending)
{
    size_t length = strlen(path), ending_length = strlen(ending);
    return length >= ending_length && strcasecmp(path + length - ending_length, ending) == 0;
}

static const file_format *format_of(const char *path, lapse_message *problem)
{
    for (size_t i = 0; i < sizeof FORMATS / sizeof *FORMATS; i++)
        if (writing_ends_in(path, FORMATS[i].ending))
            return &FORMATS[i];
    message_fail(problem, LAPSE_ERROR_ARGUMENT, "%.300s names no format: it must end in " LAPSE_ENDINGS,
                 path);
    return NULL;
}

static lapse_status explain_errno(const char *path, lapse_message *problem)
{
    return message_fail(problem, LAPSE_ERROR_SYSTEM, "%.300s cannot be written: %s", path, strerror(errno));
}

lapse_status lapse_save_check(const char *path, lapse_message *problem)
{
    if (!path || !problem)
        return message_refuse_null(problem);
    if (!format_of(path, problem))
        return LAPSE_ERROR_ARGUMENT;
    return disk_can_replace(path) ? LAPSE_OK : explain_errno(path, problem);
}

lapse_status writing_save(const lapse_profile *profile, const char *path, const lapse_report_options *options,
                          void (*write)(report *self, void *data), void *data, lapse_message *problem)
{
    lapse_report_options plain = *options;
    plain.width = 0;
    plain.color = false;
    plain.units = LAPSE_UNITS_AUTO;
    char *bytes = NULL;
    size_t size = 0;
    lapse_status status = report_run(profile, &plain, write, data, &bytes, &size, problem);
    if (status != LAPSE_OK)
        return message_fail(problem, status, "%.250s was not written: %s", path, problem->text);
    status = disk_replace(path, bytes, size) ? LAPSE_OK : explain_errno(path, problem);
    free(bytes);
    return status;
}

lapse_status lapse_profile_save(const lapse_profile *profile, const char *path,
                                const lapse_report_options *options, lapse_message *problem)
{
    if (!profile || !path || !options || !problem)
        return message_refuse_null(problem);
    const file_format *format = format_of(path, problem);
    if (!format)
        return LAPSE_ERROR_ARGUMENT;
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
    char title[256];
    snprintf(title, sizeof title, "%.*s", (int)(strlen(name) - strlen(format->ending)), name);
    return writing_save(profile, path, options, format->write, title, problem);
}
