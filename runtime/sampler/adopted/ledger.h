/* The account of an adopted thread: it reads the queue, weighs each stack and stores it. The caller holds
 * LOCK_SAMPLER, except to make or free a ledger. */
#ifndef LAPSE_SAMPLER_LEDGER_H
#define LAPSE_SAMPLER_LEDGER_H

#include "runtime/sampler/adopted/adopted.h"
#include "runtime/sampler/timing/tick.h"

/* With `follows_name`, the thread is called what the system calls it. */
struct ledger *ledger_new(bool follows_name);
void ledger_free(struct ledger *self);
/* Needs no lock if the thread itself calls it. */
void ledger_follow_name(const adopted_thread *thread);

/* Forgets what was not stored yet, and counts time from here. */
void ledger_begin(adopted_thread *thread, const tick *now);
/* Stores what is queued. */
void ledger_read(adopted_thread *thread, const tick *now);
/* Stores what is queued. In wall-clock mode it also looks for a wait. Only the sampler thread calls it. */
void ledger_visit(adopted_thread *thread, const tick *now);
/* Stores what is queued, and the time so far in a wait. */
void ledger_flush(adopted_thread *thread, const tick *now);
/* Stores all the time that the thread is owed. */
void ledger_end(adopted_thread *thread, const tick *now);

#endif
