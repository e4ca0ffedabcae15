#include <errno.h>
#include <limits.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <windows.h>

#include <ntsecapi.h>

static HANDLE handle_of(int descriptor)
{
    return (HANDLE)_get_osfhandle(descriptor);
}

static char *with_slashes(char *path)
{
    for (char *letter = path; letter && *letter; letter++)
        *letter = *letter == '\\' ? '/' : *letter;
    return path;
}

char *getcwd(char *path, size_t size)
{
    return with_slashes(_getcwd(path, (int)size));
}

char *realpath(const char *path, char *resolved)
{
    return access(path, F_OK) == 0 ? with_slashes(_fullpath(resolved, path, PATH_MAX)) : NULL;
}

ssize_t readlink(const char *path, char *target, size_t size)
{
    (void)path, (void)target, (void)size;
    errno = EINVAL;
    return -1;
}

/* The C library's takes any device, such as NUL, for a terminal. */
int isatty(int descriptor)
{
    DWORD mode;
    return GetConsoleMode(handle_of(descriptor), &mode);
}

int remove(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode) ? rmdir(path) : unlink(path);
}

int rename(const char *from, const char *to)
{
    if (MoveFileExA(from, to, MOVEFILE_REPLACE_EXISTING | MOVEFILE_WRITE_THROUGH))
        return 0;
    errno = access(from, F_OK) == 0 ? EACCES : ENOENT;
    return -1;
}

/* A new file has the access rights of its directory. */
int fchmod(int descriptor, unsigned mode)
{
    (void)descriptor, (void)mode;
    return 0;
}

int alphasort(const void *left, const void *right)
{
    return strcmp((*(struct dirent *const *)left)->d_name, (*(struct dirent *const *)right)->d_name);
}

static int add_entry(struct dirent ***entries, int count, const struct dirent *entry)
{
    struct dirent **grown = realloc(*entries, ((size_t)count + 1) * sizeof *grown);
    *entries = grown ? grown : *entries;
    if (grown && (grown[count] = malloc(sizeof *entry))) {
        *grown[count] = *entry;
        return count + 1;
    }
    while (count > 0)
        free((*entries)[--count]);
    return -1;
}

int scandir(const char *path, struct dirent ***entries, void *no_filter,
            int (*compare)(const void *, const void *))
{
    (void)no_filter;
    *entries = NULL;
    DIR *directory = opendir(path);
    if (!directory)
        return -1;
    int count = 0;
    for (const struct dirent *entry; count >= 0 && (entry = readdir(directory));)
        count = add_entry(entries, count, entry);
    closedir(directory);
    if (count > 0)
        qsort(*entries, (size_t)count, sizeof **entries, compare);
    return count;
}

int ioctl(int descriptor, int request, struct winsize *size)
{
    (void)request;
    CONSOLE_SCREEN_BUFFER_INFO console;
    if (!GetConsoleScreenBufferInfo(handle_of(descriptor), &console))
        return -1;
    const SMALL_RECT window = console.srWindow;
    *size = (struct winsize){(unsigned short)(window.Bottom - window.Top + 1),
                             (unsigned short)(window.Right - window.Left + 1)};
    return 0;
}

void *mmap(void *place, size_t size, int protection, int flags, int descriptor, off_t offset)
{
    (void)place, (void)protection, (void)flags, (void)offset;
    HANDLE mapping = CreateFileMappingW(handle_of(descriptor), NULL, PAGE_READONLY, 0, 0, NULL);
    if (!mapping)
        return MAP_FAILED;
    void *view = MapViewOfFile(mapping, FILE_MAP_READ, 0, 0, size);
    CloseHandle(mapping);
    return view;
}

int munmap(void *view, size_t size)
{
    (void)size;
    return UnmapViewOfFile(view) ? 0 : -1;
}

int getentropy(void *bytes, size_t size)
{
    return RtlGenRandom(bytes, (ULONG)size) ? 0 : -1;
}
