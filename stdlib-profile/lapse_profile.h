/* liblapse, the reading half: names for recorded stacks, the profile value, and its reports.
 *
 * Any thread may call these, but not from a signal handler that expects to return. One profile may be
 * read by several threads at once, and changed by one. The library never prints or exits. */
#ifndef LAPSE_PROFILE_H
#define LAPSE_PROFILE_H

#include "runtime/sampler/lapse.h"

#ifdef __cplusplus
extern "C" {
#endif

/* ---- From recorded stacks to source ---- */

typedef struct {
    const char *function, *file; /* never null; code without debug data has its image's name for a file */
    uint32_t line;               /* zero if unknown */
    bool from_c, inlined, interpreted;
    bool library; /* belongs to the hosted language's own library */
} lapse_source_frame;

/* Turns return addresses into call addresses, drops garbage frames, and writes one location for each frame
 * that is left, of which it returns the number. `locations` has room for `count`.
 * A location is a nonzero word that names one place for as long as the process lives. It is the address,
 * unless other code had that address first or the frame is an interpreter's or a gap. */
LAPSE_API size_t lapse_locations(const lapse_entry *entries, size_t count, uint64_t *locations);

/* Writes at most `capacity` of the frames at a location, innermost first, and returns the number written:
 * zero for a word that is no location. If they do not fit, the last one written is still the outermost.
 * The strings last as long as the process. The first lookup of machine code loads LLVM. */
LAPSE_API size_t lapse_lookup(uint64_t location, lapse_source_frame *frames, size_t capacity);

#ifdef __cplusplus
}
#endif

#endif
