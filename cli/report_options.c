#include "cli/report_options.h"

#include <assert.h>
#include <string.h>

static bool is_wanted(const char *const *only, const char *name)
{
    while (only && *only && strcmp(*only, name) != 0)
        only++;
    return !only || *only;
}

void report_options_add(Option options[OPTION_ROWS], const char *const *only)
{
    const lapse_report_option *option = NULL;
    for (size_t i = 0; (option = lapse_report_option_at(i)); i++) {
        size_t row = 0;
        while (options[row].name && strcmp(options[row].name, option->name) != 0)
            row++;
        assert(row + 1 < OPTION_ROWS && "the last row must stay empty");
        if (!options[row].name && is_wanted(only, option->name))
            options[row] =
                (Option){option->name, 0, option->is_switch ? NULL : option->values, option->help, NULL};
    }
}

lapse_report_options report_options_for(int descriptor)
{
    lapse_report_options options = lapse_report_defaults();
    options.format = LAPSE_FORMAT_SUMMARY;
    lapse_report_fit(&options, descriptor);
    return options;
}

void report_options_check(const Command *command, lapse_store store, const lapse_report_options *options)
{
    lapse_message problem;
    if (lapse_report_check(store, options, &problem) != LAPSE_OK)
        options_refuse(command, "--%s", problem.text);
}

const char *report_options_set(const Command *command, lapse_report_options *options, const char *name,
                               const char *value)
{
    lapse_message problem;
    if (lapse_report_option_set(options, name, value ? value : "true", &problem) != LAPSE_OK)
        options_refuse(command, "--%s", problem.text);
    return NULL;
}
