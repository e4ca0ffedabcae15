/* The cache from an instruction's address to its rule. Readers take no lock; writers hold LOCK_CODE. */
#ifndef LAPSE_UNWIND_RULE_CACHE_H
#define LAPSE_UNWIND_RULE_CACHE_H

#include "runtime/unwind/rule.h"

#include <stdbool.h>
#include <stdint.h>

/* The key of an instruction in our own process is its address. Keys from this one up are for files. */
#define RULE_CACHE_FILE_KEYS (UINT64_C(1) << 48)

/* Two files can have a key in common, so check the owner of the rule that is found. */
static inline uint64_t rule_cache_file_key(lapse_code file, uintptr_t address)
{
    return RULE_CACHE_FILE_KEYS + (((uint64_t)file << 32) + address) % RULE_CACHE_FILE_KEYS;
}

/* May be called from a signal handler. */
bool rule_cache_find(uintptr_t address, unwind_rule *rule);
void rule_cache_add(uintptr_t address, const unwind_rule *rule);
/* Drops the rules of the addresses from `start` up to `end`. */
void rule_cache_forget(uintptr_t start, uintptr_t end);

#endif
