/* Follows a line from the earlier side of a comparison to the later one, whose source may have been edited.
 */
#ifndef LAPSE_PROFILE_HTML_MOVED_LINES_H
#define LAPSE_PROFILE_HTML_MOVED_LINES_H

#include "stdlib-profile/report/comparison.h"

/* The members after the first two start as zero. */
typedef struct {
    report *owner;
    const comparison *changes;
    interner pairs; /* of files; their indexes are those of `edits` */
    ARRAY_OF(struct file_edit) edits;
    bool lacks_text; /* of a file that has changed */
} moved_lines;

/* The line's number in the later file, or zero if it was changed or cannot be followed. Lines keep their
 * numbers unless both texts are known. The files are strings of the report's profile. */
uint32_t moved_lines_follow(moved_lines *self, const char *file, uint32_t line, const char *later_file);

#endif
