/* The hash by which a saved profile names the text of a source file. */
#ifndef LAPSE_PROFILE_SOURCE_HASH_H
#define LAPSE_PROFILE_SOURCE_HASH_H

#include <stddef.h>

typedef struct {
    unsigned char bytes[32];
} source_hash;

/* SHA-256 of "lapse source", a newline and the text. Because of that prefix, a file's published checksum is
 * not enough to make a profile that matches the file. A BOM and the CR of each CRLF are left out, since a
 * host may have removed them from the text that it ran. */
source_hash source_hash_of(const char *text, size_t size);

#endif
