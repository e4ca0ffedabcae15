/* Chooses threads and tasks by their ids and names. */
#ifndef LAPSE_STORE_SELECTION_H
#define LAPSE_STORE_SELECTION_H

#include "runtime/api/lapse.h"

/* Whether a thread or task passes a selection written as for lapse_settings.threads. */
bool selection_matches(const char *selection, uint64_t thread, const char *thread_name, uint64_t task,
                       const char *task_name);

#endif
