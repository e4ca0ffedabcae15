#include "stdlib-profile/disk.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static int directory_length(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? (int)(slash + 1 - path) : 0;
}

static void create_beside_target(disk_draft *self, mode_t mode)
{
    static atomic_uint serial;
    do {
        snprintf(self->name, sizeof self->name, "%.*s.lapse-%ld-%u.tmp", directory_length(self->target),
                 self->target, (long)getpid(), serial++);
        self->descriptor = open(self->name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    } while (self->descriptor < 0 && errno == EEXIST);
}

/* realpath would fail for a link whose file is yet to be made. The caller has ruled out a loop. */
static bool follow_links(disk_draft *self, const char *path)
{
    char link[PATH_MAX];
    size_t size = (size_t)snprintf(self->target, sizeof self->target, "%s", path);
    for (ssize_t length;
         size < sizeof self->target && (length = readlink(self->target, link, sizeof link)) > 0;) {
        size_t kept = link[0] == '/' ? 0 : (size_t)directory_length(self->target);
        size = kept +
               (size_t)snprintf(self->target + kept, sizeof self->target - kept, "%.*s", (int)length, link);
    }
    errno = ENAMETOOLONG;
    return size < sizeof self->target;
}

static bool has_mode(const char *path, mode_t wanted)
{
    struct stat status;
    return stat(path, &status) == 0 && (status.st_mode & wanted) == wanted;
}

const char *disk_readers(const char *path, char directory[PATH_MAX])
{
    if (!realpath(path, directory) || !has_mode(directory, S_IRGRP | S_IROTH))
        return DISK_OWNER_ONLY;
    for (char *slash; (slash = strrchr(directory, '/')) != directory;) {
        *slash = 0;
        if (!has_mode(directory, S_IXGRP | S_IXOTH))
            return directory;
    }
    return NULL;
}

bool disk_would_expose(const char *path, const char *readers)
{
    if (!readers)
        return false;
    disk_draft place;
    char directory[PATH_MAX];
    struct stat status;
    const size_t length = strlen(readers);
    if (length == 0 || (stat(path, &status) != 0 && errno != ENOENT) || !follow_links(&place, path))
        return true;
    snprintf(place.name, sizeof place.name, "%.*s.", directory_length(place.target), place.target);
    return !realpath(place.name, directory) || strncmp(directory, readers, length) != 0 ||
           (directory[length] != '/' && directory[length] != 0);
}

bool disk_is_special(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && !S_ISREG(status.st_mode);
}

bool disk_make_private(const char *path)
{
    const int descriptor = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    if (descriptor < 0)
        return false;
    struct stat status;
    const bool done = fstat(descriptor, &status) == 0 && fchmod(descriptor, status.st_mode & 0700) == 0;
    const int error = errno;
    close(descriptor);
    errno = error;
    return done;
}

/* A symbolic link keeps pointing at its file, and that file gains no permissions. The draft is created with
 * its final mode, since a descriptor that someone opened earlier would outlast a change. */
bool disk_begin(disk_draft *self, const char *path, bool is_private)
{
    struct stat old;
    bool exists = stat(path, &old) == 0;
    if (exists && !S_ISREG(old.st_mode))
        errno = S_ISDIR(old.st_mode) ? EISDIR : ENOTSUP;
    if (exists ? !S_ISREG(old.st_mode) || access(path, W_OK) != 0 : errno != ENOENT)
        return false;
    if (!follow_links(self, path))
        return false;
    const mode_t mode = (exists ? old.st_mode : 0666) & (is_private ? 0700 : 0777);
    create_beside_target(self, mode);
    self->error = 0;
    if (self->descriptor >= 0 && exists)
        fchmod(self->descriptor, mode);
    return self->descriptor >= 0;
}

void disk_append(disk_draft *self, const char *bytes, size_t size)
{
    for (size_t done = 0; done < size && !self->error;) {
        ssize_t written = write(self->descriptor, bytes + done, size - done);
        if (written >= 0)
            done += (size_t)written;
        else if (errno != EINTR)
            self->error = errno;
    }
}

bool disk_finish(disk_draft *self)
{
    int error = self->error || fsync(self->descriptor) == 0 ? self->error : errno;
    if (close(self->descriptor) != 0 && !error)
        error = errno;
    if (!error && rename(self->name, self->target) != 0)
        error = errno;
    if (error)
        unlink(self->name);
    errno = error;
    return !error;
}

void disk_abandon(disk_draft *self)
{
    close(self->descriptor);
    unlink(self->name);
}
