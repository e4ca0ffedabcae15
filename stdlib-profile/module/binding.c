#include "stdlib-profile/module/binding.h"

#include "runtime/vm/source.h"
#include "runtime/vm/thread.h"
#include "stdlib-profile/module/peek.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void profile_module_install(void)
{
    profile_sampling_install();
    profile_printing_install();
    profile_files_install();
    peek_install();
}

void profile_module_check(lapse_status status)
{
    if (status == LAPSE_ERROR_MEMORY)
        error_raise_out_of_memory();
    if (status != LAPSE_OK)
        error_raise_message("ErrorException", "the profiler failed: %s",
                            status == LAPSE_ERROR_SYSTEM ? strerror(errno) : lapse_status_text(status));
}

void profile_module_explain(lapse_status status, const lapse_message *problem)
{
    if (status != LAPSE_OK && status != LAPSE_ERROR_MEMORY)
        error_raise_message(status == LAPSE_ERROR_ARGUMENT ? "ArgumentError" : "ErrorException", "%s",
                            problem->text);
    profile_module_check(status);
}

void profile_module_print(lapse_status status, const lapse_profile *profile,
                          const lapse_report_options *options)
{
    char *text = NULL;
    size_t size = 0;
    lapse_message problem;
    if (status != LAPSE_OK)
        fprintf(stderr, "lapse: no profile: %s\n", lapse_status_text(status));
    else if (lapse_report(profile, options, &text, &size, &problem) != LAPSE_OK)
        fprintf(stderr, "lapse: no report: %s\n", problem.text);
    else
        fwrite(text, 1, size, stderr);
    free(text);
}

static const char *find_source(const char *file, size_t *size)
{
    const Source *source = current_thread ? source_find(file, false) : NULL;
    const EmbeddedFile *embedded = embedded_files;
    while (embedded->name && strcmp(embedded->name, file) != 0)
        embedded++;
    *size = source ? source->length : embedded->length;
    return source ? source->text : embedded->text;
}

lapse_status profile_module_add_sources(lapse_profile *profile, const lapse_report_options *options)
{
    if (options && options->format != LAPSE_FORMAT_SUMMARY && options->format != LAPSE_FORMAT_SOURCE)
        return LAPSE_OK;
    return lapse_profile_add_sources(profile, find_source);
}

lapse_status profile_module_match_sources(lapse_profile *profile)
{
    return lapse_profile_match_sources(profile, find_source);
}

void profile_module_tell(const lapse_message *notice)
{
    if (notice->text[0])
        fprintf(stderr, "%s\n", notice->text);
}

bool profile_module_interval(double delay, uint64_t *interval_ns)
{
    double nanoseconds = round(delay * 1e9);
    if (!(nanoseconds >= LAPSE_SHORTEST_INTERVAL_NS && nanoseconds <= (double)LAPSE_LONGEST_INTERVAL_NS))
        return false;
    *interval_ns = (uint64_t)nanoseconds;
    return true;
}
