/* Puts the frames that a host supplied at a safe point among native frames that were taken before it. */
#ifndef LAPSE_SAMPLER_JOIN_H
#define LAPSE_SAMPLER_JOIN_H

#include "runtime/unwind/kept-stack.h"

/* The caller holds LOCK_SAMPLER. `native` may be the stack of `joined`. */
void join_stacks(kept_stack *joined, const lapse_stack *native, const lapse_host_frame *frames, size_t count);

#endif
