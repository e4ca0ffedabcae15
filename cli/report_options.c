#include "cli/report_options.h"

#include <assert.h>
#include <string.h>

static const char NO_SOURCE[] = "no-source";

static bool is_wanted(const char *const *only, const char *name)
{
    while (only && *only && strcmp(*only, name) != 0)
        only++;
    return !only || *only;
}

static void add_row(Option options[OPTION_ROWS], Option added)
{
    size_t row = 0;
    while (options[row].name && strcmp(options[row].name, added.name) != 0)
        row++;
    assert(row + 1 < OPTION_ROWS && "the last row must stay empty");
    if (!options[row].name)
        options[row] = added;
}

void report_options_add(Option options[OPTION_ROWS], const char *const *only)
{
    const lapse_report_option *option = NULL;
    for (size_t i = 0; (option = lapse_report_option_at(i)); i++)
        if (is_wanted(only, option->name))
            add_row(options,
                    (Option){option->name, 0, option->is_switch ? NULL : option->values, option->help, NULL});
    add_row(options,
            (Option){NO_SOURCE, 0, NULL, "Quote no source, and save neither its text nor its hash", NULL});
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
    if (strcmp(name, NO_SOURCE) == 0)
        options->source = LAPSE_SOURCE_NONE;
    else if (lapse_report_option_set(options, name, value ? value : "true", &problem) != LAPSE_OK)
        options_refuse(command, "--%s", problem.text);
    return NULL;
}
