/* What generating code needs from the operating system. The build picks the file. */
#ifndef LAPSE_JIT_HOST_H
#define LAPSE_JIT_HOST_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Memory that code can be written to and run from, or null. It lasts as long as the process. */
void *host_map_code(size_t size);
/* The calling thread writes to that memory only while it is writable, and meanwhile runs nothing in it. */
void host_set_code_writable(bool writable);

/* Gives the distance of thread_stack_limit from the thread pointer, if that is the same on every thread. */
bool host_stack_limit_distance(uintptr_t *distance);

#endif
