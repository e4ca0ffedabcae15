#include "cli/paths.h"

#include "runtime/vm/error.h"
#include "runtime/vm/os/os.h"

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

char *paths_join(const char *directory, const char *name)
{
    char *path = NULL;
    bool parted = *directory && *name && directory[strlen(directory) - 1] != '/';
    if (asprintf(&path, "%s%s%s", directory, parted ? "/" : "", name) < 0)
        error_fatal("out of memory for a path");
    return path;
}

char *paths_absolute(const char *path)
{
    char *given = paths_join("", path), *directory = os_normalize_path(given) ? NULL : getcwd(NULL, 0);
    char *absolute = paths_join(directory ? directory : "", given);
    free(directory);
    free(given);
    return absolute;
}

bool paths_make_directory(const char *path)
{
    char *partial = paths_join(path, "");
    for (char *slash = partial; *slash && (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = 0;
        mkdir(partial, 0777);
    }
    free(partial);
    return mkdir(path, 0777) == 0 || errno == EEXIST;
}

char *paths_for_process(const char *pattern, long process)
{
    enum { LONGEST_NAME = 256 };
    char host[LONGEST_NAME] = "", *path = malloc((strlen(pattern) + 1) * LONGEST_NAME), *end = path;
    bool is_of_process = false;
    if (!path)
        error_fatal("out of memory for a path");
    os_host_name(host, sizeof host - 1);
    for (const char *at = pattern; *at; at++) {
        const bool is_code = at[0] == '%' && at[1] && strchr("ph%", at[1]);
        at += is_code;
        is_of_process |= is_code && *at != '%';
        end += is_code && *at == 'p'   ? sprintf(end, "%ld", process)
               : is_code && *at == 'h' ? sprintf(end, "%s", host)
                                       : sprintf(end, "%c", *at);
    }
    *end = 0;
    char *slash = strrchr(path, '/');
    if (is_of_process && slash) {
        *slash = 0;
        paths_make_directory(path);
        *slash = '/';
    }
    return path;
}

bool paths_list(const char *directory, void (*visit)(const char *path, void *data), void *data)
{
    struct dirent **entries = NULL;
    int count = scandir(directory, &entries, NULL, alphasort);
    for (int i = 0; i < count; i++) {
        char *path = paths_join(directory, entries[i]->d_name);
        if (entries[i]->d_name[0] != '.')
            visit(path, data);
        free(path);
        free(entries[i]);
    }
    free(entries);
    return count >= 0;
}
