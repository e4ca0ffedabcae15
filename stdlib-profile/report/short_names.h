/* Names of functions that fit on a screen. Only text reports use them: files keep the whole name. */
#ifndef LAPSE_PROFILE_REPORT_SHORT_NAMES_H
#define LAPSE_PROFILE_REPORT_SHORT_NAMES_H

#include "runtime/support/arena.h"

#include <stdbool.h>

/* Each keeps more of `void ns::Box<std::pair<int, int>>::put(std::vector<int> const&) const`. */
typedef enum {
    NAME_PLAIN,           /* ns::Box::put */
    NAME_WITH_PARAMETERS, /* ns::Box::put(std::vector const&) const */
    NAME_WITH_TEMPLATES,  /* ns::Box<std::pair>::put */
    NAME_WITH_BOTH,       /* ns::Box<std::pair>::put(std::vector<int> const&) const */
    NAME_WHOLE
} name_detail;

/* Shortens a name from C++, Rust, Go or Java. Any other comes back as it is. */
const char *short_name(arena *memory, const char *whole, name_detail detail);
/* A plain name as a caller's source has it: `strlen` for `__strlen_avx2`, and a long one without its outer
 * qualifiers. */
const char *short_name_as_called(arena *memory, const char *plain);
/* Whether a plain name from C++ is a constructor's, a destructor's or an assignment's. */
bool short_name_is_special_member(const char *plain);
/* What follows the last qualifier of a plain name, such as `put`. */
const char *short_name_last_part(const char *plain);

#endif
