/* What the commands need to know of paths and directories. */
#ifndef LAPSE_CLI_PATHS_H
#define LAPSE_CLI_PATHS_H

#include <stdbool.h>

/* These two give text that the caller may free, and end the process if memory runs out. */
char *paths_join(const char *directory, const char *name);
char *paths_absolute(const char *path);

/* Puts the process's id for %p, the host's name for %h and % for %%. With either of the first two, it makes
 * the directory that the path is in, since the processes of one job start at the same time. */
char *paths_for_process(const char *pattern, long process);

/* Makes its parents too. A failure leaves errno. */
bool paths_make_directory(const char *path);

/* Calls `visit` with the path of each entry whose name does not start with a dot, in order of name.
 * False if the path is not a directory that can be read. */
bool paths_list(const char *directory, void (*visit)(const char *path, void *data), void *data);

#endif
