#include "runtime/unwind/rule-cache.h"

#include <stdatomic.h>
#include <stddef.h>
#include <string.h>

enum { SET_BITS = 14, WAYS = 2, BODY_WORDS = 3 };
enum { ADDRESS_BITS = 49, FLAG_BITS = 8, VERSION_SHIFT = ADDRESS_BITS + FLAG_BITS };
#define ADDRESS_MASK ((UINT64_C(1) << ADDRESS_BITS) - 1)

_Static_assert(offsetof(unwind_rule, flags) == BODY_WORDS * sizeof(uint64_t),
               "a body is a rule less its flags");

/* `key` holds the address, the rule's flags and a version, and `body` holds the rest of the rule. A writer
 * first stores a key with no address and the next version, then writes the body, and then stores the full
 * key. A reader trusts the body if the key was the same before and after it read it. */
typedef struct {
    _Atomic uint64_t key;
    _Atomic uint64_t body[BODY_WORDS];
} slot;

static _Alignas(64) slot sets[1 << SET_BITS][WAYS];

static slot *set_of(uintptr_t address)
{
    return sets[(address * UINT64_C(0x9e3779b97f4a7c15)) >> (64 - SET_BITS)];
}

bool rule_cache_find(uintptr_t address, unwind_rule *rule)
{
    slot *set = set_of(address);
    for (int way = 0; way < WAYS; way++) {
        uint64_t key = atomic_load_explicit(&set[way].key, memory_order_acquire);
        if ((key & ADDRESS_MASK) != address)
            continue;
        for (size_t i = 0; i < BODY_WORDS; i++) {
            uint64_t word = atomic_load_explicit(&set[way].body[i], memory_order_acquire);
            memcpy((char *)rule + i * sizeof word, &word, sizeof word);
        }
        rule->flags = (key >> ADDRESS_BITS) & ((1 << FLAG_BITS) - 1);
        return address != 0 && atomic_load_explicit(&set[way].key, memory_order_relaxed) == key;
    }
    return false;
}

static bool holds(const slot *candidate, uintptr_t address)
{
    return (candidate->key & ADDRESS_MASK) == address;
}

static uint64_t empty(slot *victim)
{
    uint64_t key = ((victim->key >> VERSION_SHIFT) + 1) << VERSION_SHIFT;
    victim->key = key;
    return key;
}

static slot *victim_for(uintptr_t address)
{
    static unsigned turn;
    slot *set = set_of(address), *victim = &set[turn++ % WAYS];
    for (int way = 0; way < WAYS; way++) {
        if (holds(&set[way], address))
            return &set[way];
        if (holds(&set[way], 0))
            victim = &set[way];
    }
    return victim;
}

void rule_cache_add(uintptr_t address, const unwind_rule *rule)
{
    if (address > ADDRESS_MASK)
        return;
    slot *victim = victim_for(address);
    uint64_t version = empty(victim), body[BODY_WORDS];
    memcpy(body, rule, sizeof body);
    for (int i = 0; i < BODY_WORDS; i++)
        atomic_store_explicit(&victim->body[i], body[i], memory_order_release);
    victim->key = version | (uint64_t)rule->flags << ADDRESS_BITS | address;
}

void rule_cache_forget(uintptr_t start, uintptr_t end)
{
    for (uintptr_t address = start; address < end; address++) {
        slot *set = set_of(address);
        for (int way = 0; way < WAYS; way++)
            if (holds(&set[way], address))
                empty(&set[way]);
    }
}
