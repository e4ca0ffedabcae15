/* From a path's ending to the writer of its format. */
#include "stdlib-profile/files/writers.h"
#include "stdlib-profile/html/html.h"
#include "stdlib-profile/lapse_profile_private.h"
#include "stdlib-profile/message.h"
#include "stdlib-profile/options.h"

#include <stdio.h>

typedef struct {
    const char *ending;
    void (*write)(report *self, void *title);
    bool quotes, embeds; /* whether it has source text by default, and with LAPSE_SOURCE_EMBED */
} file_format;

static const file_format FORMATS[] = {
    {".pb.gz", pprof_write, .embeds = true},
    {".pprof", pprof_write, .embeds = true},
    {".folded", collapsed_write, .quotes = false},
    {".collapsed", collapsed_write, .quotes = false},
    {".speedscope.json", speedscope_write, .quotes = false},
    {".html", html_write, .quotes = true, .embeds = true},
};

static const file_format *format_of(const char *path, lapse_message *problem)
{
    for (size_t i = 0; i < sizeof FORMATS / sizeof *FORMATS; i++)
        if (writing_ends_in(path, FORMATS[i].ending))
            return &FORMATS[i];
    message_fail(problem, LAPSE_ERROR_ARGUMENT, "%.300s names no format: it must end in " LAPSE_ENDINGS,
                 path);
    return NULL;
}

lapse_status lapse_save_check(const char *path, lapse_message *problem)
{
    if (!path || !problem)
        return message_refuse_null(problem);
    if (!format_of(path, problem))
        return LAPSE_ERROR_ARGUMENT;
    return writing_check(path, problem);
}

lapse_status lapse_profile_save_sized(const lapse_profile *profile, const char *path,
                                      const lapse_report_options *options, size_t options_size,
                                      lapse_message *problem)
{
    if (!profile || !path || !options || !problem)
        return message_refuse_null(problem);
    const file_format *format = format_of(path, problem);
    if (!format)
        return LAPSE_ERROR_ARGUMENT;
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
    char title[256];
    snprintf(title, sizeof title, "%.*s", (int)(strlen(name) - strlen(format->ending)), name);
    const lapse_report_options own = options_from_caller(options, options_size);
    const bool has_text = own.source == LAPSE_SOURCE_EMBED ? format->embeds : format->quotes;
    return writing_save(profile, has_text ? profile : NULL, path, &own, format->write, title, problem);
}

lapse_status lapse_profile_encode(const lapse_profile *profile, const lapse_report_options *options,
                                  char **bytes, size_t *size)
{
    lapse_message unused;
    return profile && options && bytes && size
               ? report_run(profile, options, pprof_write, NULL, bytes, size, &unused)
               : LAPSE_ERROR_ARGUMENT;
}
