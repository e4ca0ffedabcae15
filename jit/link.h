/* Loading an object file with ORC, and telling the sampler about it. The caller holds the JIT's lock. */
#ifndef LAPSE_JIT_LINK_H
#define LAPSE_JIT_LINK_H

#include "jit/llvm.h"

#include <stddef.h>

typedef struct Linked Linked;

/* Takes the buffer, and finds the address of each name. */
Linked *link_object(LLVMMemoryBufferRef object, const char *const *names, void **addresses, size_t count);
/* No thread may be in the code. */
void link_remove(Linked *linked);

#endif
