/* What `lapse record` prints and saves: at the end, for each period, and when it is asked or fetched. */
#include "cli/periods.h"
#include "cli/record_session.h"
#include "cli/server.h"
#include "stdlib-profile/lapse_profile_private.h"
#include "stdlib-profile/module/binding.h"
#include "stdlib-profile/module/standby.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>

static const Recording *plan;
static lapse_recorder *source;
static Standby printer;
static int session;

/* One report is made at a time, and none after the last. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static bool has_finished;

static lapse_status take_with(lapse_status (*take)(lapse_store, bool, lapse_profile **),
                              lapse_profile **profile)
{
    lapse_recorder_flush(source);
    lapse_status status = take(LAPSE_STORE_TIME, plan->report.C || plan->output || plan->address, profile);
    if (status == LAPSE_OK)
        status = lapse_profile_set_remark(*profile, lapse_recorder_advice());
    return status == LAPSE_OK && plan->plan.event ? lapse_profile_count_events(*profile, plan->plan.event)
                                                  : status;
}

static lapse_status drain(lapse_profile **profile)
{
    return take_with(lapse_profile_drain, profile);
}

static bool print(const lapse_profile *profile)
{
    char *text = NULL;
    size_t size = 0;
    lapse_message problem;
    const bool printed = lapse_report(profile, &plan->report, &text, &size, &problem) == LAPSE_OK;
    if (printed)
        fprintf(stderr, "\n%s", text);
    else
        fprintf(stderr, "lapse record: %s\n", problem.text);
    free(text);
    return printed;
}

/* If the file cannot be written, the report is all that will be left of the run. */
static bool save(const lapse_profile *profile)
{
    lapse_message message;
    if (lapse_profile_save(profile, plan->output, &plan->report, &message) != LAPSE_OK) {
        print(profile);
        fprintf(stderr, "lapse record: %s\n", message.text);
        return false;
    }
    fprintf(stderr, "Saved to %s.\n", plan->output);
    profile_module_tell(&message);
    if (lapse_recorder_advice())
        fprintf(stderr, "%s\n", lapse_recorder_advice());
    return true;
}

static bool report(bool (*deliver)(const lapse_profile *))
{
    lapse_profile *profile = NULL;
    const bool taken = take_with(lapse_profile_take, &profile) == LAPSE_OK &&
                       lapse_profile_add_sources(profile, NULL) == LAPSE_OK;
    if (!taken)
        fputs("lapse record: out of memory\n", stderr);
    const bool done = taken && deliver(profile);
    lapse_profile_free(profile);
    return done;
}

static void print_so_far(void)
{
    pthread_mutex_lock(&lock);
    if (!has_finished)
        report(print);
    pthread_mutex_unlock(&lock);
}

/* A session that has ended has closed its socket, and has stopped sampling. */
static bool set_sampling(bool is_on)
{
    return send(session, &is_on, 1, MSG_NOSIGNAL) == 1 && recv(session, &is_on, 1, 0) == 1;
}

static bool start_serving(void)
{
    lapse_message problem;
    const bool is_serving =
        server_start(plan->address, &(CaptureSource){set_sampling, drain, plan->report}, &problem);
    if (!is_serving)
        fprintf(stderr, "lapse record: %s\n", problem.text);
    return is_serving;
}

bool record_report_start(const Recording *recording, lapse_recorder *recorder, int to_session)
{
    plan = recording;
    source = recorder;
    session = to_session;
    if (plan->address)
        return start_serving();
    const bool has_started = standby_start(&printer, print_so_far) &&
                             (plan->period == 0 || periods_start(&(Periods){plan->output, plan->period, drain,
                                                                            plan->report}) == LAPSE_OK);
    if (!has_started)
        fputs("lapse record: a thread for the reports cannot be started\n", stderr);
    return has_started;
}

void record_report_so_far(void)
{
    standby_request(&printer);
}

bool record_report_finish(void)
{
    if (plan->address) {
        server_finish();
        return true;
    }
    pthread_mutex_lock(&lock);
    has_finished = true;
    pthread_mutex_unlock(&lock);
    return plan->period > 0 ? periods_finish() : report(plan->output ? save : print);
}
