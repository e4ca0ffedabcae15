/* Chooses threads and tasks by their ids and names. */
#ifndef LAPSE_STORE_SELECTION_H
#define LAPSE_STORE_SELECTION_H

#include "runtime/api/lapse.h"

/* Whether a thread or task passes a selection written as for lapse_settings.threads. */
bool selection_matches(const char *selection, uint64_t thread, const char *thread_name, uint64_t task,
                       const char *task_name);
/* Whether a name matches the pattern that ends at `end`, in which `*` is any text and `?` any character. */
bool selection_glob_matches(const char *pattern, const char *end, const char *name);

#endif
