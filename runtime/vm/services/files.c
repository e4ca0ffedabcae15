/* The file system. */
#include "runtime/vm/ending.h"
#include "runtime/vm/heap.h"
#include "runtime/vm/os/os.h"
#include "runtime/vm/services/services.h"
#include "runtime/vm/services/text.h"
#include "runtime/vm/thread.h"

#include <dirent.h>
#include <errno.h>
#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

typedef enum { FILE_MISSING, FILE_REGULAR, FILE_DIRECTORY, FILE_OTHER } FileKind;

static int64_t file_kind(const char *path)
{
    struct stat status;
    if (stat(path, &status))
        return FILE_MISSING;
    return S_ISREG(status.st_mode) ? FILE_REGULAR : S_ISDIR(status.st_mode) ? FILE_DIRECTORY : FILE_OTHER;
}

static int64_t file_size(const char *path)
{
    struct stat status;
    return stat(path, &status) ? 0 : status.st_size;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    return remove(path);
}

/* Links are removed and not followed. */
static int remove_tree(const char *path)
{
    enum { OPEN_DIRECTORIES = 16 };
    return nftw(path, remove_entry, OPEN_DIRECTORIES, FTW_DEPTH | FTW_PHYS);
}

static void file_remove(const char *path, bool may_be_missing, bool recursive)
{
    if ((recursive ? remove_tree(path) : remove(path)) && !(may_be_missing && errno == ENOENT))
        raise_system_error("removing", path);
}

typedef struct TemporaryPath {
    const String *path;
    struct TemporaryPath *next;
} TemporaryPath;

/* Tasks add to it under the runtime lock. The thread that ends the process reads it without. */
static TemporaryPath *_Atomic temporary_paths;

static int remove_temporary_paths(int status)
{
    for (const TemporaryPath *entry = temporary_paths; entry; entry = entry->next)
        remove_tree(entry->path->bytes);
    return status;
}

static void file_remove_at_exit(const char *path)
{
    static EndingHook hook = {.run = remove_temporary_paths};
    TemporaryPath *entry = HEAP_NEW(TemporaryPath);
    entry->path = string_from(path);
    runtime_lock();
    if (!temporary_paths)
        ending_add_hook(&hook);
    entry->next = temporary_paths;
    temporary_paths = entry;
    runtime_unlock();
}

static void directory_make(const char *path)
{
    if (mkdir(path, 0777))
        raise_system_error("making the directory", path);
}

static String *directory_current(void)
{
    char path[PATH_MAX];
    if (!getcwd(path, sizeof path))
        raise_system_error("finding the current directory", NULL);
    return string_from(path);
}

static String *path_with_slashes(const char *path)
{
    String *copy = string_from(path);
    os_normalize_path(copy->bytes);
    return copy;
}

static int64_t path_root_length(const String *path)
{
    char start[4] = "";
    memcpy(start, path->bytes, strnlen(path->bytes, sizeof start - 1));
    return (int64_t)os_normalize_path(start);
}

/* Each name is followed by a slash. */
static String *directory_list(const char *path)
{
    DIR *directory = opendir(path);
    if (!directory)
        raise_system_error("listing", path);
    TextBuilder names;
    text_start(&names);
    for (const struct dirent *entry; (entry = readdir(directory));)
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0) {
            text_add(&names, entry->d_name, strlen(entry->d_name));
            text_add(&names, "/", 1);
        }
    closedir(directory);
    return string_new(names.bytes, names.length);
}

const Service file_services[] = {
    SERVICE(file_kind),        SERVICE(file_size),
    SERVICE(file_remove),      SERVICE(file_remove_at_exit),
    SERVICE(directory_make),   SERVICE(directory_current),
    SERVICE(directory_list),   SERVICE(path_with_slashes),
    SERVICE(path_root_length), {0},
};
