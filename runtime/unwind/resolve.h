/* Works out the rules that the cache lacks. Never for the sampling handler: it takes LOCK_CODE. */
#ifndef LAPSE_SAMPLER_RESOLVE_H
#define LAPSE_SAMPLER_RESOLVE_H

#include "runtime/unwind/rule.h"

#include <stdbool.h>
#include <stdint.h>

/* A rule_source that always answers, and fills the cache. */
bool resolve_rule(uintptr_t address, unwind_rule *rule);
/* The same for the handler of a fatal signal. It fails rather than wait long for the lock. */
bool resolve_rule_or_give_up(uintptr_t address, unwind_rule *rule);

#endif
