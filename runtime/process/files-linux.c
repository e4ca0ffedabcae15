#include "runtime/process/files.h"
#include "runtime/support/clock.h"
#include "runtime/support/elf-linux.h"
#include "runtime/support/lock.h"
#include "runtime/support/table.h"
#include "runtime/support/text.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* Small files are copied, so that they keep their names even if they are overwritten. Others are mapped. */
enum { LARGEST_COPIED_FILE = 1 << 20, COPIES_BYTES = 256 << 20 };

/* What tells one version of a file from another. All but the first two are zero if there is no file. */
typedef struct {
    const char *path;
    uint64_t header_hash, device, inode, size, changed_ns;
} file_version;

struct mapped_file {
    file_version version;
    int descriptor; /* or -1 while nothing needs it */
    size_t users;
    bool is_copied;
    code_record *code;
};

typedef struct {
    file_version version;
    mapped_file *file;
} known_file;

/* Each file is here under its version. The latest with a given path and header is also here under those
 * alone. */
static table known = TABLE_OF(known_file, sizeof(file_version));
static size_t copied_bytes;

/* ---- Finding ---- */

static void add_status(file_version *version, const struct stat *status)
{
    version->device = status->st_dev;
    version->inode = status->st_ino;
    version->size = (uint64_t)status->st_size;
    version->changed_ns = nanoseconds_of(status->st_mtim);
}

static bool is_unchanged(const mapped_file *file)
{
    file_version now = file->version;
    struct stat status;
    if (fstat(file->descriptor, &status) != 0)
        return false;
    add_status(&now, &status);
    return memcmp(&now, &file->version, sizeof now) == 0;
}

static mapped_file **place_of(const file_version *version)
{
    uint32_t position = table_intern(&known, &(known_file){.version = *version});
    return position == TABLE_NONE ? NULL : &((known_file *)known.items)[position].file;
}

static mapped_file *new_file(const file_version *version)
{
    mapped_file *file = malloc(sizeof *file);
    if (file)
        *file = (mapped_file){.version = *version, .descriptor = -1};
    return file;
}

static void close_file(mapped_file *file)
{
    if (file->descriptor >= 0)
        close(file->descriptor);
    file->descriptor = -1;
}

static mapped_file *open_if_matching(const char *path, file_version version)
{
    uint64_t header[FILE_HEADER_WORDS] = {0};
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return NULL;
    add_status(&version, &status);
    mapped_file **place = place_of(&version);
    if (place && !*place)
        *place = new_file(&version);
    mapped_file *file = place ? *place : NULL;
    if (!file || file->code || file->descriptor >= 0)
        return file;
    file->descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (pread(file->descriptor, header, sizeof header, 0) > 0 &&
        files_hash_header(header) == version.header_hash)
        return file;
    close_file(file);
    return NULL;
}

/* The process may have another root, or run a program that has no path any more. */
static mapped_file *open_anywhere(const file_version *version, pid_t process)
{
    char path[PATH_MAX + sizeof "/proc/2147483647/root"];
    mapped_file *file = open_if_matching(version->path, *version);
    for (int attempt = 0; process && !file && attempt < 2; attempt++) {
        snprintf(path, sizeof path, "/proc/%d/%s%s", process, attempt ? "exe" : "root",
                 attempt ? "" : version->path);
        file = open_if_matching(path, *version);
    }
    return file;
}

/* The vDSO has no file, but it is the same in every process, so our own stands in for it. */
static mapped_file *without_file(const file_version *version)
{
    const uintptr_t system_image = getauxval(AT_SYSINFO_EHDR);
    mapped_file *file = new_file(version);
    if (file && system_image && files_hash_header((const uint64_t *)system_image) == version->header_hash)
        file->code = code_record_of(code_at(system_image));
    return file;
}

/* If the file has gone, the last one that was found with this path and header is used. */
mapped_file *files_find(const char *path, uint64_t header_hash, pid_t process)
{
    const file_version version = {.path = text_intern(path), .header_hash = header_hash};
    mapped_file *file = version.path ? open_anywhere(&version, process) : NULL;
    mapped_file **latest = version.path ? place_of(&version) : NULL;
    if (latest && (file || !*latest))
        *latest = file ? file : without_file(&version);
    file = latest ? *latest : file;
    if (file)
        file->users++;
    return file;
}

void files_retain(mapped_file *file)
{
    file->users++;
}

/* A file that is mapped stays open, so that files_close can tell whether it was overwritten. */
void files_release(mapped_file *file)
{
    if (--file->users == 0 && (!file->code || file->is_copied))
        close_file(file);
}

/* ---- Reading ---- */

/* Since its bytes are not null, debuginfo does not open the path, which may be another file by now. */
static const lapse_object NO_NAMES = {.bytes = ""};

static lapse_object read_whole(mapped_file *file)
{
    const size_t size = file->version.size;
    file->is_copied = size <= LARGEST_COPIED_FILE && copied_bytes < COPIES_BYTES;
    if (!file->is_copied) {
        const void *bytes = mmap(NULL, size, PROT_READ, MAP_PRIVATE, file->descriptor, 0);
        return bytes == MAP_FAILED ? NO_NAMES : (lapse_object){.bytes = bytes, .size = size};
    }
    void *copy = system_map(size);
    copied_bytes += size;
    if (copy && pread(file->descriptor, copy, size, 0) == (ssize_t)size && is_unchanged(file))
        return (lapse_object){.bytes = copy, .size = size};
    system_unmap(copy, size);
    return NO_NAMES;
}

/* Unwind data is read directly, so it must be a copy: a mapping would fault once the file was cut short.
 * The layout and that copy share one block, which is never freed. */
static void read_layout(const mapped_file *file, code_record *code)
{
    file_layout layout;
    Elf *elf = elf_open_descriptor(file->descriptor);
    elf_read_layout(elf, file->version.size, &layout);
    elf_end(elf);
    const file_segment data = layout.unwind_data;
    const size_t size = file->is_copied ? 0 : data.range.high - data.range.low;
    file_layout *kept = system_map(sizeof layout + size);
    if (!kept)
        return;
    code_use_file(code, memcpy(kept, &layout, sizeof layout));
    if (file->is_copied)
        return;
    code->resident.bytes = (const uint8_t *)(kept + 1);
    if (pread(file->descriptor, kept + 1, size, (off_t)data.offset) != (ssize_t)size)
        code->resident = (code_bytes){0};
}

code_record *files_code(mapped_file *file)
{
    static const file_layout no_segments;
    if (file->code)
        return file->code;
    code_record code = {.description = {.path = file->version.path,
                                        .object = is_unchanged(file) ? read_whole(file) : NO_NAMES},
                        .layout = &no_segments};
    if (code.description.object.size)
        read_layout(file, &code);
    file->code = code_add_image(&code);
    return file->code;
}

void files_close(void)
{
    known_file *all = known.items;
    for (uint32_t i = 0; i < known.count; i++)
        if (all[i].file && memcmp(&all[i].file->version, &all[i].version, sizeof all[i].version) != 0)
            all[i].file = NULL; /* so that it is freed only once */
    lock_take(LOCK_CODE);
    for (uint32_t i = 0; i < known.count; i++) {
        mapped_file *file = all[i].file;
        if (file && file->code && file->descriptor >= 0 && !is_unchanged(file))
            file->code->description.object = NO_NAMES;
        if (file)
            close_file(file);
        free(file);
    }
    lock_drop(LOCK_CODE);
    table_clear(&known);
}
