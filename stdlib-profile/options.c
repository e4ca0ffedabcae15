/* The options of a report, declared once for C callers, the hosted module and the command line. */
#include "stdlib-profile/options.h"

#include "runtime/support/sized.h"
#include "stdlib-profile/message.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

typedef enum { CHOICE, FLAG, SWITCH, SWITCH_OR_AUTO, COUNT, NUMBER, SELECTION, TEXT } option_kind;

typedef struct {
    lapse_report_option described;
    option_kind kind;
    size_t offset, size;
} option;

/* A choice lists its values in the order of its enum. */
#define OPTION(name, kind, values, help)                                                                     \
    {                                                                                                        \
        {#name, help, values, (kind) == SWITCH || (kind) == SWITCH_OR_AUTO}, kind,                           \
            offsetof(lapse_report_options, name), sizeof(((lapse_report_options *)0)->name)                  \
    }

static const option OPTIONS[] = {
    OPTION(format, CHOICE, "tree|flat|summary|source|callers", "The kind of report"),
    OPTION(C, SWITCH, "false|true", "Show all frames of C code, and charge time to the innermost"),
    OPTION(combine, CHOICE, "true|false|function", "One row for each line, address or function"),
    OPTION(maxdepth, COUNT, "COUNT", "Hide a tree's rows below this depth"),
    OPTION(mincount, COUNT, "COUNT", "Hide rows with a smaller count"),
    OPTION(noisefloor, NUMBER, "NUMBER", "Hide rows below this times the root of their parent's count"),
    OPTION(sortedby, CHOICE, "filefuncline|count|overhead", "The order of rows"),
    OPTION(recur, CHOICE, "off|flat|flatc", "Fold recursion, with flatc that of C frames too"),
    OPTION(showdepth, SWITCH, "false|true", "Show the mean and greatest depth of folded recursion"),
    OPTION(groupby, CHOICE, "none|thread|task|thread,task|task,thread|process", "One report for each group"),
    OPTION(threads, SELECTION, "PATTERN", "Only these threads, by id or name"),
    OPTION(tasks, SELECTION, "PATTERN", "Only these tasks, by id or name"),
    OPTION(focus, TEXT, "NAMES", "Only stacks that pass through one of these functions"),
    OPTION(ignore, TEXT, "NAMES", "No stacks that pass through one of these functions"),
    OPTION(mine, TEXT, "PATTERN", "Count these functions, files or binaries as your own code"),
    OPTION(library, TEXT, "PATTERN", "Charge the time in these to the code that called them"),
    OPTION(units, CHOICE, "auto|samples|percent|seconds|bytes", "How amounts are written"),
    OPTION(activities, FLAG, "false|true", "Show activities, waits and allocated types in a tree"),
    OPTION(width, COUNT, "COUNT", "Cut rows at this many columns; 0 cuts nothing"),
    OPTION(color, FLAG, "false|true", "Use colour and links"),
    OPTION(source, SWITCH_OR_AUTO, "auto|true|false",
           "Put the whole text of the source files in a pprof file"),
};

enum { OPTION_COUNT = sizeof OPTIONS / sizeof *OPTIONS };

lapse_status lapse_report_defaults_sized(lapse_report_options *options, size_t options_size)
{
    static const lapse_report_options DEFAULTS = {.activities = true, .maxdepth = UINT64_MAX};
    if (!options)
        return LAPSE_ERROR_ARGUMENT;
    sized_copy(options, options_size, &DEFAULTS, sizeof DEFAULTS);
    return LAPSE_OK;
}

lapse_report_options options_from_caller(const lapse_report_options *options, size_t options_size)
{
    lapse_report_options own;
    sized_copy(&own, sizeof own, options, options_size);
    return own;
}

const lapse_report_option *lapse_report_option_at(size_t index)
{
    return index < OPTION_COUNT ? &OPTIONS[index].described : NULL;
}

static bool parse_choice(const char *values, const char *value, uint32_t *choice)
{
    for (uint32_t index = 0; *values; index++) {
        size_t length = strcspn(values, "|");
        if (length == strlen(value) && memcmp(values, value, length) == 0) {
            *choice = index;
            return true;
        }
        values += length + (values[length] == '|');
    }
    return false;
}

static bool parse_count(const char *value, uint64_t *count)
{
    char *end = NULL;
    errno = 0;
    uint64_t parsed = strtoull(value, &end, 10);
    if (!isdigit((unsigned char)*value) || *end || errno)
        return false;
    *count = parsed;
    return true;
}

static bool parse_number(const char *value, double *number)
{
    char *end = NULL;
    double parsed = strtod(value, &end);
    if (end == value || *end || !isfinite(parsed) || parsed < 0)
        return false;
    *number = parsed;
    return true;
}

static bool parse(const option *chosen, const char *value, void *field)
{
    uint32_t flag = 0;
    switch (chosen->kind) {
    case CHOICE:
    case SWITCH_OR_AUTO:
        return parse_choice(chosen->described.values, value, field);
    case FLAG:
    case SWITCH:
        if (!parse_choice(chosen->described.values, value, &flag))
            return false;
        *(bool *)field = flag;
        return true;
    case COUNT:
        return parse_count(value, field);
    case NUMBER:
        return parse_number(value, field);
    default:
        if (chosen->kind == SELECTION && !lapse_selection_is_valid(value))
            return false;
        *(const char **)field = value;
        return true;
    }
}

static void say(lapse_message *problem, const char *text, size_t length)
{
    size_t used = strlen(problem->text);
    snprintf(problem->text + used, sizeof problem->text - used, "%.*s", (int)length, text);
}

static void explain_value(const option *chosen, const char *value, lapse_message *problem)
{
    static const char *const EXPECTED[] = {[CHOICE] = "one of ",
                                           [FLAG] = "one of ",
                                           [SWITCH] = "one of ",
                                           [SWITCH_OR_AUTO] = "one of ",
                                           [COUNT] = "a whole number, 0 or more",
                                           [NUMBER] = "a number, 0 or more",
                                           [SELECTION] = LAPSE_SELECTION_HELP,
                                           [TEXT] = "text"};
    snprintf(problem->text, sizeof problem->text, "%s cannot be `%.80s`: it must be %s",
             chosen->described.name, value, EXPECTED[chosen->kind]);
    if (!strchr(chosen->described.values, '|'))
        return;
    for (const char *at = chosen->described.values; *at; at++)
        say(problem, *at == '|' ? ", " : at, *at == '|' ? 2 : 1);
}

static void explain_name(const char *name, lapse_message *problem)
{
    snprintf(problem->text, sizeof problem->text, "a report has no option `%.80s`; its options are ", name);
    for (size_t i = 0; i < OPTION_COUNT; i++) {
        say(problem, ", ", i ? 2 : 0);
        say(problem, OPTIONS[i].described.name, strlen(OPTIONS[i].described.name));
    }
}

lapse_status lapse_report_option_set_sized(lapse_report_options *options, size_t options_size,
                                           const char *name, const char *value, lapse_message *problem)
{
    if (!options || !name || !value || !problem)
        return message_refuse_null(problem);
    for (const option *chosen = OPTIONS; chosen < OPTIONS + OPTION_COUNT; chosen++) {
        if (strcmp(chosen->described.name, name) != 0)
            continue;
        if (chosen->offset + chosen->size > options_size)
            return message_fail(
                problem, LAPSE_ERROR_ARGUMENT,
                "`%s` cannot be set, since this program was compiled before liblapse had that option", name);
        if (parse(chosen, value, (char *)options + chosen->offset))
            return LAPSE_OK;
        explain_value(chosen, value, problem);
        return LAPSE_ERROR_ARGUMENT;
    }
    explain_name(name, problem);
    return LAPSE_ERROR_ARGUMENT;
}

static const char *objection(lapse_store store, const lapse_report_options *options)
{
    if (options->format > LAPSE_FORMAT_CALLERS || options->groupby > LAPSE_GROUP_PROCESS ||
        options->units > LAPSE_UNITS_BYTES || options->combine > LAPSE_COMBINE_FUNCTION ||
        options->sortedby > LAPSE_SORT_OVERHEAD || options->recur > LAPSE_RECUR_FLAT_C ||
        options->source > LAPSE_SOURCE_NONE)
        return "an option of the report is outside its enum";
    if (store == LAPSE_STORE_TIME && options->units == LAPSE_UNITS_BYTES)
        return "units cannot be `bytes` for a profile of time: it must be one of auto, samples, percent, "
               "seconds";
    if (store == LAPSE_STORE_ALLOCATIONS && options->units == LAPSE_UNITS_SECONDS)
        return "units cannot be `seconds` for allocations: it must be one of auto, samples, percent, bytes";
    return NULL;
}

lapse_status lapse_report_check_sized(lapse_store store, const lapse_report_options *options,
                                      size_t options_size, lapse_message *problem)
{
    if (!options || !problem)
        return message_refuse_null(problem);
    const lapse_report_options own = options_from_caller(options, options_size);
    const char *refusal = objection(store, &own);
    snprintf(problem->text, sizeof problem->text, "%s", refusal ? refusal : "");
    return refusal ? LAPSE_ERROR_ARGUMENT : LAPSE_OK;
}

lapse_status lapse_report_fit_sized(lapse_report_options *options, size_t options_size, int descriptor)
{
    if (!options || options_size < offsetof(lapse_report_options, width) + sizeof options->width)
        return LAPSE_ERROR_ARGUMENT;
    struct winsize size = {0};
    bool terminal = ioctl(descriptor, TIOCGWINSZ, &size) == 0 && isatty(descriptor);
    const char *no_color = getenv("NO_COLOR"), *kind = getenv("TERM");
    options->width = terminal ? size.ws_col : 0;
    options->color = terminal && !(no_color && *no_color) && !(kind && strcmp(kind, "dumb") == 0);
    return LAPSE_OK;
}
