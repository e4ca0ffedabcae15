/* The process's table of locations, as the profile builder uses it. */
#ifndef LAPSE_PROFILE_LOCATIONS_H
#define LAPSE_PROFILE_LOCATIONS_H

#include "stdlib-profile/lapse_profile.h"

/* No user address has this bit, so words that are not addresses cannot meet those that are. */
#define NOT_AN_ADDRESS (UINT64_C(1) << 63)
/* The outermost word of a raw record whose walk did not reach the root. No place has this index. */
#define CUT_WORD (NOT_AN_ADDRESS | UINT32_MAX)
/* The only word of a raw record for time in which no stack was seen. */
#define NO_STACK_WORD (CUT_WORD - 1)

/* The frames at a location, innermost first, which last as long as the process. Zero of them for a word that
 * is no location. Without `native_lines`, C frames that were never looked up have only their symbols. */
size_t location_frames(uint64_t location, bool native_lines, const lapse_source_frame **frames);
/* The path of the binary that holds a location that has been looked up, or null if it is not native code. */
const char *location_image(uint64_t location);

/* Why debug data cannot be read; null if nothing has failed. */
const char *locations_problem(void);

#endif
