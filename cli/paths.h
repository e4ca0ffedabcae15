/* What the commands need to know of paths and directories. */
#ifndef LAPSE_CLI_PATHS_H
#define LAPSE_CLI_PATHS_H

#include <stdbool.h>

/* These two give text that the caller may free, and end the process if memory runs out. */
char *paths_join(const char *directory, const char *name);
char *paths_absolute(const char *path);

/* Makes its parents too. A failure leaves errno. */
bool paths_make_directory(const char *path);

/* Calls `visit` with the path of each entry whose name does not start with a dot, in order of name.
 * False if the path is not a directory that can be read. */
bool paths_list(const char *directory, void (*visit)(const char *path, void *data), void *data);

#endif
