/* Lets lapse.auto report before SIGTERM or SIGHUP ends the process.
 *
 * A report allocates, so the signal's handler first only asks for a safe point. If none comes, as in
 * os.execute or a long C function, a timer repeats the signal until it finds the thread outside the
 * allocator. The handler then reports, and never returns. */
#ifndef LAPSE_LUA_ENDING_H
#define LAPSE_LUA_ENDING_H

#include <stdbool.h>

typedef struct {
    void (*request_safe_point)(void); /* runs in the handler */
    bool (*is_busy)(void);            /* so does this, which says that a report could not begin now */
    void (*report)(void);
} ending_actions;

/* Handles each of the signals that would end the process. The actions run on the calling thread. */
void ending_watch(ending_actions actions);

/* For safe points. If a signal has come, it reports and does not return. */
void ending_reach(void);

/* Between these two the thread writes a report of its own, which a signal lets it finish. */
void ending_postpone(void);
void ending_resume(void);

/* Gives the signals their default action again. */
void ending_unwatch(void);

#endif
