/* Copies the public structs that may grow, between a caller's size and the library's. lapse.h has the rule.
 *
 * To add a field to such a struct, put it last and align it to 8 bytes, so that it does not lie in what an
 * older caller has as padding. Any other change needs a new ABI_VERSION, and that includes a longer array. */
#ifndef LAPSE_SUPPORT_SIZED_H
#define LAPSE_SUPPORT_SIZED_H

#include <string.h>

/* Copies the bytes that both sides have, and zeroes the rest of `to`. */
static inline void sized_copy(void *to, size_t to_size, const void *from, size_t from_size)
{
    const size_t shared = to_size < from_size ? to_size : from_size;
    memcpy(to, from, shared);
    memset((char *)to + shared, 0, to_size - shared);
}

/* For a struct whose first field is another struct that may grow. Its other fields follow that one. */
typedef struct {
    size_t whole, first;
} nested_sizes;

static inline void sized_copy_nested(void *to, nested_sizes to_sizes, const void *from,
                                     nested_sizes from_sizes)
{
    sized_copy(to, to_sizes.first, from, from_sizes.first);
    sized_copy((char *)to + to_sizes.first, to_sizes.whole - to_sizes.first,
               (const char *)from + from_sizes.first, from_sizes.whole - from_sizes.first);
}

#endif
