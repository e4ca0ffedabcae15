/* Asking an attached thread for its stack, and charging its pending time to the stacks that come. The caller
 * holds LOCK_SAMPLER. */
#ifndef LAPSE_SAMPLER_REQUEST_H
#define LAPSE_SAMPLER_REQUEST_H

#include "runtime/sampler/attached/attached.h"

/* Returns the ticks up to `count` that have not been counted for the thread, and counts them. */
uint64_t request_count_ticks(attached_thread *thread, uint64_t count, const moment *now);
/* Passes a look to the weigher. */
void request_weigh(attached_thread *thread, const weigh_look *look, const moment *now);

/* Returns the state word at the instant to which the stack belongs. Time that becomes pending after this call
 * goes to that stack. */
uint64_t request_stack(attached_thread *thread, const moment *now);
/* False if there is no request, or if the thread has claimed it. */
bool request_withdraw(attached_thread *thread);

/* Stores the stacks in the thread's queue, and the time of a wait or a call that has ended. */
void request_collect(attached_thread *thread, const moment *now);
/* Stores the time so far in the wait or the foreign call that the latest stack is of, if it goes on. */
void request_charge_wait(attached_thread *thread, const moment *now);
/* The same, and that stack stands for no further ticks. */
void request_end_wait(attached_thread *thread, const moment *now);

#endif
