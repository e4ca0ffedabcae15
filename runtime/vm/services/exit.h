/* Writing out a program's output, and ending it. These are for hosted threads. */
#ifndef LAPSE_VM_SERVICES_EXIT_H
#define LAPSE_VM_SERVICES_EXIT_H

#include <stdbool.h>

/* Flushes the program's streams and C's stdout. Prints the error and gives false if it could not. */
bool vm_flush(void);
/* Ends the process, whatever its other tasks are doing. The status becomes 1 if output cannot be written. */
_Noreturn void vm_exit(int status);

#endif
