/* Asking a thread for its stack, and collecting the stacks that it has left. The caller holds LOCK_SAMPLER.
 */
#ifndef LAPSE_SAMPLER_REQUEST_H
#define LAPSE_SAMPLER_REQUEST_H

#include "runtime/sampler/timing/debt.h"

/* Returns the state word at the instant that the stack belongs to. The flag is set whatever the state has
 * become: trying again until it stood still would favour the states that last. */
uint64_t request_stack(sampled_thread *thread, const tick *now);
/* False if there is none, or if the thread has claimed it. */
bool request_take_back(sampled_thread *thread);
/* Stores what is in the slots of the thread's lease. */
void request_take_leased(sampled_thread *thread, const tick *now);

#endif
