/* The files from which recorded processes run code. Each is held open from when a process first names it, so
 * that it can be read after it was replaced or removed. One thread at a time may call these. */
#ifndef LAPSE_RECORDER_FILES_H
#define LAPSE_RECORDER_FILES_H

#include "runtime/process/code.h"
#include "runtime/recorder/relay.h"

typedef struct code_source code_source;

/* `process` is zero if its root directory is not to be tried. A file that is no longer the one that was
 * loaded gives code without names. Null if memory ran out. */
code_source *files_find(const relay_image *image, pid_t process);
/* Once for each time that it was found. */
void files_release(code_source *file);
/* The file as an image of this process, which the sampler can read like any other. Null if memory ran out. */
const code_record *files_code(code_source *file);
/* After the last release. Takes the names from code whose file was overwritten. The rest stays for as long as
 * the process. */
void files_close(void);

#endif
