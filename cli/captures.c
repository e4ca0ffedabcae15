#include "cli/captures.h"

#include "stdlib-profile/lapse_profile_private.h"

/* Whenever a capture opens or closes, what was sampled since the last such time goes to all that were open.
 */
static void share_out(Captures *all)
{
    lapse_profile *latest = NULL;
    lapse_message problem;
    const lapse_status status = all->source.drain(&latest);
    for (Capture *capture = all->open; capture; capture = capture->next) {
        if (capture->status != LAPSE_OK || status != LAPSE_OK) {
            capture->status = LAPSE_ERROR_MEMORY;
        } else if (capture->profile) {
            capture->status = lapse_profile_extend(capture->profile, latest, &problem);
        } else {
            /* Only the newest capture has no profile yet, and it is the last in the list. */
            capture->profile = latest;
            return;
        }
    }
    lapse_profile_free(latest);
}

bool capture_open(Captures *all, Capture *capture)
{
    Capture **end = &all->open;
    if (!all->open && !all->source.set_sampling(true))
        return false;
    share_out(all);
    while (*end)
        end = &(*end)->next;
    *capture = (Capture){.status = LAPSE_OK};
    *end = capture;
    return true;
}

lapse_status capture_close(Captures *all, Capture *capture, char **bytes, size_t *size)
{
    if (!all->open->next)
        all->source.set_sampling(false);
    share_out(all);
    Capture **link = &all->open;
    while (*link != capture)
        link = &(*link)->next;
    *link = capture->next;
    lapse_report_options options = all->source.options;
    options.source = LAPSE_SOURCE_NONE;
    const lapse_status status = capture->status == LAPSE_OK
                                    ? lapse_profile_encode(capture->profile, &options, bytes, size)
                                    : capture->status;
    lapse_profile_free(capture->profile);
    return status;
}
