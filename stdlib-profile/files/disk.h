/* What saving needs from the operating system. The build picks the file. A failure leaves errno. */
#ifndef LAPSE_PROFILE_FILES_DISK_H
#define LAPSE_PROFILE_FILES_DISK_H

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>

/* A new file beside its target, which takes the target's name once it is whole. */
typedef struct disk_draft {
    char target[PATH_MAX], name[PATH_MAX + 64];
    int descriptor;
    int error; /* of the first write that failed */
} disk_draft;

/* A draft that was begun must be finished or abandoned. */
bool disk_begin(disk_draft *self, const char *path);
/* A failure shows at the finish. */
void disk_append(disk_draft *self, const char *bytes, size_t size);
/* Afterwards the path has all of the bytes, or else is as it was. */
bool disk_finish(disk_draft *self);
void disk_abandon(disk_draft *self);

#endif
