/* The services with which the Profile module holds profiles as values, and saves, loads and compares them. */
#include "runtime/vm/ending.h"
#include "runtime/vm/error.h"
#include "runtime/vm/heap.h"
#include "runtime/vm/service.h"
#include "stdlib-profile/module/binding.h"
#include "stdlib-profile/module/peek.h"

enum { HOLDERS_BETWEEN_COLLECTIONS = 16 };

/* On the collected heap. Its profile is freed when nothing refers to it. */
typedef struct {
    lapse_profile *profile;
} Holder;

/* A holder must stay where the collector sees it for as long as its profile is in use. */
static void keep_until_here(const Holder *holder)
{
    __asm__ volatile("" : : "r"(holder) : "memory");
}

static void profile_release(void *object)
{
    Holder *holder = object;
    lapse_profile_free(holder->profile);
    holder->profile = NULL;
}

static Holder *profile_new_holder(void)
{
    /* The collector does not see a profile's size, so it would never hurry to free one. */
    static _Atomic unsigned made;
    if (++made % HOLDERS_BETWEEN_COLLECTIONS == 0)
        heap_collect();
    Holder *holder = HEAP_NEW(Holder);
    heap_on_release(holder, profile_release);
    return holder;
}

static Holder *profile_hold(int64_t store, bool source)
{
    Holder *holder = profile_new_holder();
    peek_exclude();
    lapse_status status = lapse_profile_take((lapse_store)store, true, &holder->profile);
    peek_allow();
    profile_module_check(status);
    if (source)
        profile_module_check(profile_module_add_sources(holder->profile, NULL));
    return holder;
}

static const char *path_of(const String *path)
{
    if (!profile_module_text(path))
        error_raise_message("ArgumentError", "the path is empty");
    return path->bytes;
}

static void profile_load(Holder *holder, const String *path, const String *sample_type)
{
    lapse_message problem;
    profile_module_explain(
        lapse_profile_load(path_of(path), profile_module_text(sample_type), &holder->profile, &problem),
        &problem);
    profile_module_check(profile_module_match_sources(holder->profile));
}

static void profile_save(const Holder *holder, const String *path, const lapse_report_options *options)
{
    lapse_message problem;
    const char *target = path_of(path);
    ending_enter(SECTION_OUTPUT);
    lapse_status status = lapse_profile_save(holder->profile, target, options, &problem);
    ending_leave(SECTION_OUTPUT);
    profile_module_explain(status, &problem);
    profile_module_tell(&problem);
    keep_until_here(holder);
}

static String *profile_held_report(const Holder *holder, const lapse_report_options *options,
                                   const String *path)
{
    String *text = profile_module_report(holder->profile, options, profile_module_text(path));
    keep_until_here(holder);
    return text;
}

static double profile_default_tolerance(void)
{
    return 100 * LAPSE_DEFAULT_TOLERANCE;
}

static String *profile_diff(const Holder *before, const Holder *after, const lapse_report_options *report,
                            double tolerance, const String *page)
{
    lapse_diff_options options = {*report, tolerance / 100, profile_module_text(page)};
    lapse_diff_result result;
    lapse_message problem;
    profile_module_explain(lapse_diff(before->profile, after->profile, &options, &result, &problem),
                           &problem);
    profile_module_tell(&problem);
    keep_until_here(before);
    keep_until_here(after);
    return profile_module_string(result.text, result.size);
}

void profile_files_install(void)
{
    static const Service SERVICES[] = {SERVICE(profile_new_holder),
                                       SERVICE(profile_hold),
                                       SERVICE(profile_release),
                                       SERVICE(profile_load),
                                       SERVICE(profile_save),
                                       SERVICE(profile_held_report),
                                       SERVICE(profile_default_tolerance),
                                       SERVICE(profile_diff),
                                       {0}};
    services_register(SERVICES);
}
