#include "cli/operand.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const struct {
    const char *start, *kind, *subcommand;
} OTHER_FILES[] = {{"\177ELF", "a native program", "record"},
                   {"\x1f\x8b", "compressed, as a saved profile is", "report"}};

static void refuse_other_files(const Command *command, const char *path)
{
    char start[4];
    FILE *file = fopen(path, "rb");
    if (!file)
        return;
    size_t size = fread(start, 1, sizeof start, file);
    fclose(file);
    for (size_t i = 0; i < sizeof OTHER_FILES / sizeof *OTHER_FILES; i++) {
        size_t length = strlen(OTHER_FILES[i].start);
        if (size >= length && memcmp(start, OTHER_FILES[i].start, length) == 0)
            options_refuse(command, "%s is not source but %s: give it to 'lapse %s'", path,
                           OTHER_FILES[i].kind, OTHER_FILES[i].subcommand);
    }
}

bool operand_check_source(const Command *command, const char *path)
{
    struct stat status;
    if (access(path, R_OK) != 0 || stat(path, &status) != 0)
        return false;
    if (S_ISREG(status.st_mode))
        refuse_other_files(command, path);
    return !S_ISDIR(status.st_mode);
}
