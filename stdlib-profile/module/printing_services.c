/* The services with which the Profile module builds profiles and prints them.
 * The module frees each profile in a `finally`, so these may raise. */
#include "runtime/vm/error.h"
#include "runtime/vm/heap.h"
#include "runtime/vm/service.h"
#include "stdlib-profile/lapse_profile_private.h"
#include "stdlib-profile/module/binding.h"
#include "stdlib-profile/module/peek.h"

#include <stdlib.h>
#include <string.h>

static const lapse_advice ADVICE[] = {
    [LAPSE_STORE_TIME] = {"@profile", "@profile_walltime", "Profile.init(delay = ...)"},
    [LAPSE_STORE_ALLOCATIONS] = {"Profile.Allocs.@profile", NULL, "its sample_rate"},
};

/* The options are on the collected heap, which keeps the strings that they point into.
 * `descriptor` is where the report will go, or -1. */
static lapse_report_options *profile_options(int64_t store, int64_t descriptor)
{
    lapse_report_options *options = HEAP_NEW(lapse_report_options);
    *options = lapse_report_defaults();
    options->advice = ADVICE[store];
    lapse_report_fit(options, (int)descriptor);
    return options;
}

static void profile_set_option(lapse_report_options *options, const Symbol *name, const String *value)
{
    lapse_message problem;
    if (lapse_report_option_set(options, name->name, value->bytes, &problem) != LAPSE_OK)
        error_raise_message("ArgumentError", "%s", problem.text);
}

static lapse_profile *profile_take(int64_t store, const lapse_report_options *options)
{
    lapse_profile *profile = NULL;
    peek_exclude();
    lapse_status status = lapse_profile_take((lapse_store)store, options->C, &profile);
    peek_allow();
    profile_module_check(status);
    return profile;
}

static lapse_profile *profile_create(int64_t store)
{
    lapse_settings settings;
    lapse_settings_get(&settings);
    lapse_profile *profile = NULL;
    profile_module_check(lapse_profile_create((lapse_store)store, settings.interval_ns, &profile));
    return profile;
}

/* From the tuple (function, file, line, from_c, inlined, library). */
static lapse_source_frame frame_from(Value fields)
{
    const Symbol *function = field_get(fields, 0), *file = field_get(fields, 1);
    int64_t line = unbox_int(field_get(fields, 2));
    return (lapse_source_frame){function->name,
                                file->name,
                                line > 0 && line <= UINT32_MAX ? (uint32_t)line : 0,
                                .from_c = bits_of(field_get(fields, 3)),
                                .inlined = bits_of(field_get(fields, 4)),
                                .library = bits_of(field_get(fields, 5))};
}

static void profile_define(lapse_profile *profile, uint64_t word, Value tuples)
{
    size_t count = field_count(tuples);
    lapse_source_frame *frames = HEAP_ARRAY(lapse_source_frame, count + 1);
    for (size_t i = 0; i < count; i++)
        frames[i] = frame_from(field_get(tuples, i));
    /* A StackFrame does not say whether it is interpreted, or the runtime's own C. */
    lapse_source_frame known;
    if (count && lapse_lookup(word, &known, 1) && strcmp(known.function, frames[count - 1].function) == 0)
        for (size_t i = 0; i < count; i++) {
            frames[i].interpreted = known.interpreted;
            frames[i].library |= frames[i].from_c && known.library;
        }
    profile_module_check(lapse_profile_define(profile, word, frames, count));
}

static void profile_add_words(lapse_profile *profile, const uint64_t *words, size_t count)
{
    lapse_status status = lapse_profile_add_words(profile, words, count);
    if (status == LAPSE_ERROR_FORMAT)
        error_raise_message("ArgumentError", "the profile data is cut short: its last word is not zero");
    profile_module_check(status);
}

static void profile_add_allocation(lapse_profile *profile, const uint64_t *words, size_t length,
                                   const String *type, uint64_t bytes, double count, uint64_t thread,
                                   uint64_t task)
{
    lapse_sample sample = {.thread = (uint32_t)thread,
                           .task = task,
                           .weight = bytes,
                           .count = count,
                           .type = type->bytes,
                           .mode = LAPSE_MODE_ALLOCATIONS};
    profile_module_check(lapse_profile_add_sample(profile, &sample, words, length));
}

typedef struct {
    char *bytes;
    size_t size;
    String *copy;
} ReportText;

static void copy_text(void *data)
{
    ReportText *text = data;
    text->copy = string_new(text->bytes, text->size);
}

void *profile_module_string(char *text, size_t size)
{
    ReportText report = {text, size, NULL};
    Thrown *thrown = error_catch(copy_text, &report);
    free(text);
    if (thrown)
        error_reraise(thrown);
    return report.copy;
}

const char *profile_module_text(const void *value)
{
    const String *string = value;
    if (strlen(string->bytes) != (size_t)string->length)
        error_raise_message("ArgumentError", "a path or a name cannot hold a zero byte");
    return string->length ? string->bytes : NULL;
}

void *profile_module_report(const lapse_profile *profile, const lapse_report_options *options,
                            const char *path)
{
    char *text = NULL;
    size_t size = 0;
    lapse_message problem;
    profile_module_explain(lapse_report(profile, options, &text, &size, &problem), &problem);
    String *report = profile_module_string(text, size);
    if (path) {
        profile_module_explain(lapse_report_protect(profile, options, path, &problem), &problem);
        profile_module_tell(&problem);
    }
    return report;
}

static String *profile_report(lapse_profile *profile, const lapse_report_options *options, const String *path)
{
    profile_module_check(profile_module_add_sources(profile, options));
    return profile_module_report(profile, options, profile_module_text(path));
}

void profile_printing_install(void)
{
    static const Service SERVICES[] = {SERVICE(profile_options),        SERVICE(profile_set_option),
                                       SERVICE(profile_take),           SERVICE(profile_create),
                                       SERVICE(profile_define),         SERVICE(profile_add_words),
                                       SERVICE(profile_add_allocation), SERVICE(profile_report),
                                       SERVICE(lapse_profile_free),     {0}};
    services_register(SERVICES);
}
