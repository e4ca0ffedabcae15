/* The variables of source.h, which the signal handler uses. */
#include "runtime/sampler/source.h"

SYSTEM_THREAD_LOCAL sampled_thread *thread_self;
atomic_bool sampler_skips_ticks;
