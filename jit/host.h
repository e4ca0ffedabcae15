/* What generating code needs from the operating system. The build picks the file. */
#ifndef LAPSE_JIT_HOST_H
#define LAPSE_JIT_HOST_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum { CODE_WRITABLE, CODE_EXECUTABLE } CodeAccess;

size_t host_page_size(void);
/* Addresses for code, or null. They last as long as the process. */
void *host_reserve_code(size_t size);
/* For whole pages of those. A thread runs no compiled code while it has any pages writable. */
bool host_protect_code(void *memory, size_t size, CodeAccess access);

/* Gives the distance of thread_stack_limit from the thread pointer, if that is the same on every thread. */
bool host_stack_limit_distance(uintptr_t *distance);

#endif
