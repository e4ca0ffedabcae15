/* The cache from an instruction's address to its rule. Readers take no lock; writers hold LOCK_CODE. */
#ifndef LAPSE_SAMPLER_RULE_CACHE_H
#define LAPSE_SAMPLER_RULE_CACHE_H

#include "runtime/unwind/rule.h"

#include <stdbool.h>
#include <stdint.h>

/* May be called from a signal handler. */
bool rule_cache_find(uintptr_t address, unwind_rule *rule);
void rule_cache_add(uintptr_t address, const unwind_rule *rule);
/* Drops the rules of the addresses from `start` up to `end`. */
void rule_cache_forget(uintptr_t start, uintptr_t end);

#endif
