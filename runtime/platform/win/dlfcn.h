#ifndef LAPSE_PLATFORM_DLFCN_H
#define LAPSE_PLATFORM_DLFCN_H

enum { RTLD_LAZY, RTLD_NOW, RTLD_GLOBAL, RTLD_LOCAL };
#define RTLD_DEFAULT ((void *)0)

void *dlopen(const char *name, int flags);
void *dlsym(void *library, const char *name);
int dlclose(void *library);
char *dlerror(void);

#endif
