/* The writer of each file format but the page. */
#ifndef LAPSE_PROFILE_FILES_WRITERS_H
#define LAPSE_PROFILE_FILES_WRITERS_H

#include "stdlib-profile/writing/writing.h"

/* `title` is the file's name without its directory and its ending. */
void pprof_write(report *owner, void *title);
void collapsed_write(report *owner, void *title);
void speedscope_write(report *out, void *title);

void gzip_write(page *out, const unsigned char *bytes, size_t size);

#endif
