/* Comes before every file that is compiled for macOS, which declares these in other places than Linux. */
#ifndef __ASSEMBLER__

#include <crt_externs.h>
#include <sys/random.h>
#include <xlocale.h>

#define environ (*_NSGetEnviron())
#define mempcpy(to, from, size) ((void *)((char *)memcpy(to, from, size) + (size)))
/* Linux's code for a fault that has no address. */
#define SI_KERNEL 0x80

#endif
