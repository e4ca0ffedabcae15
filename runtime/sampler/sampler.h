/* What the sampler thread and its regions share with the rest of this directory. */
#ifndef LAPSE_SAMPLER_SAMPLER_H
#define LAPSE_SAMPLER_SAMPLER_H

#include "runtime/sampler/store.h"
#include "runtime/sampler/thread.h"

/* A thread calls these two on itself, and they take LOCK_SAMPLER. The second stores the time that the
 * thread is still owed, and does nothing if it was never added. */
lapse_status sampler_add_thread(sampled_thread *thread);
void sampler_remove_thread(sampled_thread *thread);

/* For use under LOCK_SAMPLER. */
store *sampler_store(lapse_store which);

#endif
