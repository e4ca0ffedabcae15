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

/* The link that points to `capture`. Null gives the end of the list. */
static Capture **link_to(Captures *all, const Capture *capture)
{
    Capture **link = &all->open;
    while (*link && *link != capture)
        link = &(*link)->next;
    return link;
}

bool capture_open(Captures *all, Capture *capture)
{
    if (!all->open && !all->source.set_sampling(true))
        return false;
    share_out(all);
    *capture = (Capture){.status = LAPSE_OK};
    *link_to(all, NULL) = capture;
    return true;
}

lapse_status capture_close(Captures *all, Capture *capture, char **bytes, size_t *size)
{
    if (!all->open->next)
        all->source.set_sampling(false);
    share_out(all);
    *link_to(all, capture) = capture->next;
    lapse_report_options options = all->source.options;
    options.source = LAPSE_SOURCE_NONE;
    const lapse_status status = capture->status == LAPSE_OK
                                    ? lapse_profile_encode(capture->profile, &options, bytes, size)
                                    : capture->status;
    lapse_profile_free(capture->profile);
    return status;
}
