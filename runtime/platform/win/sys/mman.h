#ifndef LAPSE_PLATFORM_MMAN_H
#define LAPSE_PLATFORM_MMAN_H

enum { PROT_READ = 1, MAP_PRIVATE = 2 };
#define MAP_FAILED ((void *)0)

/* Maps the whole of a file, to be read. */
void *mmap(void *place, size_t size, int protection, int flags, int descriptor, off_t offset);
int munmap(void *view, size_t size);

#endif
