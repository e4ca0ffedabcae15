/* The course of a comparison: join the two profiles, judge the changes, and write the text and the page. */
#include "runtime/support/sized.h"
#include "stdlib-profile/html/html.h"
#include "stdlib-profile/message.h"
#include "stdlib-profile/report/comparison.h"
#include "stdlib-profile/writing/writing.h"

#include <math.h>

typedef struct {
    comparison changes;
    lapse_diff_result *result;
} diff;

static void write_text(report *owner, void *data)
{
    diff *self = data;
    comparison_make(&self->changes, owner);
    comparison_print(&self->changes, owner);
    const change *total = &self->changes.total;
    double before = (double)total->weights[BEFORE], after = (double)total->weights[AFTER];
    self->result->growth = before > 0 ? after / before - 1 : after > 0 ? INFINITY : NAN;
    self->result->marked_worse = total->verdict > 0;
    for (size_t i = 0; i < owner->labels.count; i++)
        self->result->marked_worse |= self->changes.functions[i].verdict > 0;
}

static lapse_status join(const lapse_profile *before, const lapse_profile *after, lapse_profile **both,
                         lapse_message *problem)
{
    lapse_status status = lapse_profile_create(before->store, before->interval_ns, both);
    if (status != LAPSE_OK)
        return message_fail(problem, status, "%s", lapse_status_text(status));
    (*both)->recorded = true;
    (*both)->counts_only = before->counts_only;
    status = lapse_profile_merge(*both, before, problem);
    return status == LAPSE_OK ? lapse_profile_merge(*both, after, problem) : status;
}

static lapse_status compare(const lapse_profile *before, const lapse_profile *after,
                            const lapse_diff_options *options, lapse_diff_result *result,
                            lapse_message *problem)
{
    *result = (lapse_diff_result){0};
    if (!(options->tolerance >= 0 && isfinite(options->tolerance)))
        return message_fail(problem, LAPSE_ERROR_ARGUMENT, "the tolerance must be a number, 0 or more");
    if (options->page && !writing_ends_in(options->page, ".html"))
        return message_fail(problem, LAPSE_ERROR_ARGUMENT, "%.300s must end in .html to hold a comparison",
                            options->page);
    lapse_report_options chosen = options->report;
    chosen.units = LAPSE_UNITS_AUTO;
    diff self = {{.sides = {before, after}, .tolerance = options->tolerance}, result};
    lapse_profile *both = NULL;
    lapse_status status = join(before, after, &both, problem);
    if (status == LAPSE_OK && options->page)
        status =
            writing_save(both, after, options->page, &chosen, html_write_comparison, &self.changes, problem);
    const lapse_message notice = status == LAPSE_OK && options->page ? *problem : (lapse_message){""};
    if (status == LAPSE_OK)
        status = report_run(both, &chosen, write_text, &self, &result->text, &result->size, problem);
    if (status == LAPSE_OK)
        *problem = notice;
    lapse_profile_free(both);
    return status;
}

lapse_status lapse_diff_sized(const lapse_profile *before, const lapse_profile *after,
                              const lapse_diff_options *options, size_t options_size, size_t report_size,
                              lapse_diff_result *result, lapse_message *problem)
{
    if (!before || !after || !options || !result || !problem)
        return message_refuse_null(problem);
    if (options_size < report_size)
        return message_fail(problem, LAPSE_ERROR_ARGUMENT, "options_size is less than report_size");
    lapse_diff_options own;
    sized_copy_nested(&own, (nested_sizes){sizeof own, sizeof own.report}, options,
                      (nested_sizes){options_size, report_size});
    return compare(before, after, &own, result, problem);
}
