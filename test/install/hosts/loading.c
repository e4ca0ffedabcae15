/* Opens the library at argv[1], says at each step whether the shim is loaded, and closes the library again.
 */
#include <lapse_profile.h>

#include <dlfcn.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define CALL(name) ((__typeof__(name) *)dlsym(library, #name))

static int is_shim(struct dl_phdr_info *image, size_t size, void *unused)
{
    (void)size, (void)unused;
    return strstr(image->dlpi_name, "liblapse-dwarf") != NULL;
}

static void say(const char *step)
{
    printf("%s: %s\n", step, dl_iterate_phdr(is_shim, NULL) ? "shim" : "no shim");
}

__attribute__((noinline)) static void keep_busy(void)
{
    for (const clock_t end = clock() + CLOCKS_PER_SEC / 10; clock() < end;)
        for (volatile int i = 0; i < 100000; i++)
            continue;
}

int main(int argc, char **argv)
{
    void *library = argc == 2 ? dlopen(argv[1], RTLD_NOW | RTLD_LOCAL) : NULL;
    lapse_thread *thread = NULL;
    if (!library || CALL(lapse_thread_attach)("main", &thread) != LAPSE_OK ||
        CALL(lapse_start)(LAPSE_MODE_CPU) != LAPSE_OK)
        return EXIT_FAILURE;
    keep_busy();
    CALL(lapse_stop)();
    say("sampled");

    lapse_report_options options;
    CALL(lapse_report_defaults_sized)(&options, sizeof options);
    options.C = true;
    lapse_profile *profile = NULL;
    char *text = NULL;
    if (CALL(lapse_profile_take)(LAPSE_STORE_TIME, true, &profile) != LAPSE_OK ||
        CALL(lapse_report_sized)(profile, &options, sizeof options, &text, &(size_t){0},
                                 &(lapse_message){""}) != LAPSE_OK)
        return EXIT_FAILURE;
    say("looked up");
    fputs(text, stdout);
    free(text);
    CALL(lapse_profile_free)(profile);

    /* The sampler thread is still at work when the library is closed. */
    CALL(lapse_start)(LAPSE_MODE_CPU);
    dlclose(library);
    keep_busy();
    return EXIT_SUCCESS;
}
