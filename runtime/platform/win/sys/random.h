#ifndef LAPSE_PLATFORM_RANDOM_H
#define LAPSE_PLATFORM_RANDOM_H

int getentropy(void *bytes, size_t size);

#endif
