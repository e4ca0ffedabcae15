/* How threads join the sampler's list and leave it. */
#ifndef LAPSE_SAMPLER_THREADS_H
#define LAPSE_SAMPLER_THREADS_H

#include "runtime/sampler/source.h"

/* Gives the calling thread an id and a name, which may be null, and has it sampled from now on. It is removed
 * when it ends. If this fails, the record is freed. These two take LOCK_SAMPLER. */
lapse_status threads_add_self(sampled_thread *thread, const char *name);
/* Stores the calling thread's last samples, and frees its record. */
void threads_remove_self(void);

/* Frees what every thread has, and then the source's record. */
void threads_free(sampled_thread *thread);

#endif
