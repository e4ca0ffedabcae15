#include "test/platforms/host.h"

#include <libkern/OSCacheControl.h>
#include <pthread.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* Push and link a frame record, call the argument, pop the record and return. */
#ifdef __aarch64__
static const uint32_t model[] = {0xa9bf7bfd, 0x910003fd, 0xd63f0000, 0xa8c17bfd, 0xd65f03c0};
#else
static const uint8_t model[] = {0x55, 0x48, 0x89, 0xe5, 0xff, 0xd7, 0x5d, 0xc3};
#endif

caller *generate_caller(lapse_code *code)
{
    void *page =
        mmap(NULL, sizeof model, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANON | MAP_JIT, -1, 0);
    if (page == MAP_FAILED)
        return NULL;
    pthread_jit_write_protect_np(false);
    memcpy(page, model, sizeof model);
    pthread_jit_write_protect_np(true);
    sys_icache_invalidate(page, sizeof model);
    const lapse_section text = {"__text", 0, (uintptr_t)page, sizeof model, true};
    return lapse_code_register(&(lapse_object){NULL, 0, &text, 1}, code) == LAPSE_OK ? (caller *)page : NULL;
}

void block_for(unsigned milliseconds)
{
    usleep(milliseconds * 1000);
}
