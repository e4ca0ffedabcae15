/* Hashes for tables and for the schedule. Not for secrets. */
#ifndef LAPSE_SUPPORT_HASH_H
#define LAPSE_SUPPORT_HASH_H

#include <stdint.h>

static inline uint64_t hash_add(uint64_t hash, uint64_t word)
{
    /* Multiplying `hash` first keeps related inputs, such as addresses in one library, from
     * cancelling out. */
    hash = (hash * UINT64_C(0xbf58476d1ce4e5b9) + word) * UINT64_C(0x9e3779b97f4a7c15);
    hash = (hash ^ hash >> 32) * UINT64_C(0xd6e8feb86659fd93);
    return hash ^ hash >> 32;
}

/* Turns a hash into a number below `limit`. */
static inline uint64_t hash_below(uint64_t hash, uint64_t limit)
{
    return (uint64_t)((unsigned __int128)hash * limit >> 64);
}

#endif
