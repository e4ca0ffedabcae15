#include "cli/record_program.h"

#include "cli/paths.h"

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

/* The kernel's limits on a script's first line, and on scripts that name scripts. */
enum { SCRIPT_LINE_BYTES = 256, SCRIPT_DEPTH = 5 };

void record_give_up(int status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fputs("lapse record: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    _exit(status);
}

static bool is_runnable(const char *path)
{
    struct stat status;
    return access(path, X_OK) == 0 && stat(path, &status) == 0 && !S_ISDIR(status.st_mode);
}

static char *search_path(const char *name)
{
    const char *list = getenv("PATH");
    char *directories = strdup(list ? list : "/bin:/usr/bin"), *rest = directories, *path = NULL;
    while (rest && !path) {
        const char *directory = strsep(&rest, ":");
        path = paths_join(*directory ? directory : ".", name);
        if (!is_runnable(path)) {
            free(path);
            path = NULL;
        }
    }
    free(directories);
    return path;
}

/* A static program may have a dynamic section too, but it neither needs a library nor is one, as the loader
 * is. */
static bool names_a_library(int file, const Elf64_Phdr *dynamic)
{
    Elf64_Dyn entry;
    for (size_t at = 0; at < dynamic->p_filesz &&
                        pread(file, &entry, sizeof entry, (off_t)(dynamic->p_offset + at)) == sizeof entry &&
                        entry.d_tag != DT_NULL;
         at += sizeof entry)
        if (entry.d_tag == DT_NEEDED || entry.d_tag == DT_SONAME)
            return true;
    return false;
}

static bool is_dynamic(int file, const Elf64_Ehdr *header)
{
    Elf64_Phdr segment;
    for (size_t i = 0; i < header->e_phnum; i++)
        if (pread(file, &segment, sizeof segment, (off_t)(header->e_phoff + i * sizeof segment)) ==
                sizeof segment &&
            segment.p_type == PT_DYNAMIC)
            return names_a_library(file, &segment);
    return false;
}

/* The loader ignores LD_PRELOAD in a program that gains privileges as it starts. */
static const char *privilege_of(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return NULL;
    if (status.st_mode & S_ISUID && status.st_uid != getuid())
        return "is setuid";
    if (status.st_mode & S_ISGID && status.st_gid != getgid())
        return "is setgid";
    return getuid() != 0 && getxattr(path, "security.capability", NULL, 0) > 0 ? "has capabilities" : NULL;
}

static const char *obstacle_in(int file)
{
    Elf64_Ehdr header;
    if (pread(file, &header, sizeof header, 0) != sizeof header ||
        memcmp(header.e_ident, ELFMAG, SELFMAG) != 0)
        return NULL;
    if (header.e_ident[EI_CLASS] != ELFCLASS64)
        return "is a 32-bit program";
    return is_dynamic(file, &header) ? NULL : "is statically linked";
}

static void check_program(const char *path, int depth)
{
    char line[SCRIPT_LINE_BYTES + 1] = "";
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    bool is_script = pread(file, line, SCRIPT_LINE_BYTES, 0) > 2 && strncmp(line, "#!", 2) == 0;
    const char *obstacle = is_script ? NULL : privilege_of(path);
    obstacle = obstacle ? obstacle : obstacle_in(file);
    if (file >= 0)
        close(file);
    if (obstacle)
        record_give_up(EXIT_CANNOT_RECORD, "%s %s, so the profiler cannot be loaded into it. It was not run.",
                       path, obstacle);
    const char *interpreter = is_script && depth < SCRIPT_DEPTH ? strtok(line + 2, " \t\n") : NULL;
    if (interpreter)
        check_program(interpreter, depth + 1);
}

char *record_program_find(const char *name)
{
    char *path = strchr(name, '/') ? strdup(name) : search_path(name);
    if (!path)
        record_give_up(EXIT_NOT_FOUND, "%s: command not found", name);
    if (access(path, X_OK) != 0)
        record_give_up(errno == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN, "%s: %s", path, strerror(errno));
    check_program(path, 0);
    return path;
}
