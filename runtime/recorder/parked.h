/* In wall-clock mode, the tasks that have no thread at the moment. A task that has one is sampled with it. */
#ifndef LAPSE_RECORDER_PARKED_H
#define LAPSE_RECORDER_PARKED_H

#include "runtime/recorder/recorded.h"

/* Call in each round for any thread of the process that is active. */
void parked_look(lapse_recorder *self, const recorded_thread *thread);
/* Stores the time so far. */
void parked_flush(lapse_recorder *self, recorded_process *process);
/* Follows parked_flush, and forgets the tasks. */
void parked_end(lapse_recorder *self, recorded_process *process);
void parked_free(lapse_recorder *self, recorded_process *process);

#endif
