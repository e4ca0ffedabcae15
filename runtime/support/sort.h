/* Sorts and searches arrays whose items start with a uint64_t, which is their key. A large program has
 * millions of symbols and address ranges, and qsort would take longer than all the lookups in them. */
#ifndef LAPSE_SUPPORT_SORT_H
#define LAPSE_SUPPORT_SORT_H

#include <stddef.h>
#include <stdint.h>

/* Items with equal keys keep their order. `spare` has room for `count` items. An item's size is a multiple of
 * the key's. */
void sort_by_key(void *items, void *spare, size_t count, size_t size);

/* How many items of a sorted array have a key of at most `key`. */
size_t sorted_count_up_to(const void *items, size_t count, size_t size, uint64_t key);

#endif
