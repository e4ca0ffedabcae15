/* What saving needs from the operating system. The build picks the file. A failure leaves errno. */
#ifndef LAPSE_PROFILE_FILES_DISK_H
#define LAPSE_PROFILE_FILES_DISK_H

#include <stdbool.h>
#include <stddef.h>

/* Afterwards the path has all of the bytes, or else is as it was. */
bool disk_replace(const char *path, const void *bytes, size_t size);
/* Whether disk_replace is likely to work. It leaves nothing behind. */
bool disk_can_replace(const char *path);

#endif
