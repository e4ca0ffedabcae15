/* What saving needs from the operating system. The build picks the file. A failure leaves errno. */
#ifndef LAPSE_PROFILE_DISK_H
#define LAPSE_PROFILE_DISK_H

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>

/* A new file beside its target, which takes the target's name once it is whole. */
typedef struct disk_draft {
    char target[PATH_MAX], name[PATH_MAX + 64];
    int descriptor;
    int error; /* of the first write that failed */
} disk_draft;

/* Who can read a file. Null means everyone, and DISK_OWNER_ONLY means that only its owner is known to.
 * Otherwise it is the path, written to `directory`, of a directory that keeps some users away from the file.
 */
const char *disk_readers(const char *path, char directory[PATH_MAX]);
#define DISK_OWNER_ONLY ""
/* Whether a file at `path` needs a private mode to have no readers but those that disk_readers gave. */
bool disk_would_expose(const char *path, const char *readers);
/* Leaves a regular file at the path, empty if it is new, that only its owner can read. */
bool disk_make_private(const char *path);
/* Whether a path names something other than a regular file, such as a terminal or a pipe. */
bool disk_is_special(const char *path);

/* A draft that was begun must be finished or abandoned. Only its owner can ever read a private one. */
bool disk_begin(disk_draft *self, const char *path, bool is_private);
/* A failure shows at the finish. */
void disk_append(disk_draft *self, const char *bytes, size_t size);
/* Afterwards the path has all of the bytes, or else is as it was. */
bool disk_finish(disk_draft *self);
void disk_abandon(disk_draft *self);

#endif
