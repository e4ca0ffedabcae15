#include "runtime/recorder/files.h"
#include "runtime/store/names.h"
#include "runtime/support/lock.h"
#include "runtime/support/table.h"

#include <elf.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* A copy keeps its names even if the file is overwritten in place. */
enum { LARGEST_COPIED_FILE = 1 << 20, COPIES_BYTES = 256 << 20 };
/* How every linker says, in .eh_frame_hdr, where .eh_frame is: in four bytes, from that place. */
enum { ENCODED_DISTANCE = 0x1b };

/* What tells one version of a file from another. All but the first two are zero if there is no file. */
typedef struct {
    const char *path;
    uint64_t header_hash, device, inode, size, changed_ns;
} file_version;

struct code_source {
    file_version version;
    int descriptor; /* or -1 while nothing needs it */
    size_t users;
    bool is_copied;
    code_record *code;
};

typedef struct {
    file_version version;
    code_source *file;
} known_file;

static table known = TABLE_OF(known_file, sizeof(file_version));
static size_t copied_bytes;

/* ---- Finding ---- */

static void add_status(file_version *version, const struct stat *status)
{
    version->device = status->st_dev;
    version->inode = status->st_ino;
    version->size = (uint64_t)status->st_size;
    version->changed_ns = (uint64_t)status->st_mtim.tv_sec * 1000000000 + (uint64_t)status->st_mtim.tv_nsec;
}

static bool is_unchanged(const code_source *file)
{
    file_version now = file->version;
    struct stat status;
    if (fstat(file->descriptor, &status) != 0)
        return false;
    add_status(&now, &status);
    return memcmp(&now, &file->version, sizeof now) == 0;
}

static code_source **place_of(const file_version *version)
{
    uint32_t position = table_intern(&known, &(known_file){.version = *version});
    return position == TABLE_NONE ? NULL : &((known_file *)known.items)[position].file;
}

static code_source *new_file(const file_version *version)
{
    code_source *file = malloc(sizeof *file);
    if (file)
        *file = (code_source){.version = *version, .descriptor = -1};
    return file;
}

static void close_file(code_source *file)
{
    if (file->descriptor >= 0)
        close(file->descriptor);
    file->descriptor = -1;
}

static code_source *open_if_loaded(const char *path, file_version version)
{
    uint64_t header[RELAY_HEADER_WORDS] = {0};
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return NULL;
    add_status(&version, &status);
    code_source **place = place_of(&version);
    if (place && !*place)
        *place = new_file(&version);
    code_source *file = place ? *place : NULL;
    if (!file || file->code || file->descriptor >= 0)
        return file;
    file->descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (pread(file->descriptor, header, sizeof header, 0) > 0 &&
        relay_hash_header(header) == version.header_hash)
        return file;
    close_file(file);
    return NULL;
}

/* The process may have another root, or run a program that has no path any more. */
static code_source *open_anywhere(const file_version *version, pid_t process)
{
    char path[PATH_MAX + sizeof "/proc/2147483647/root"];
    code_source *file = open_if_loaded(version->path, *version);
    for (int attempt = 0; process && !file && attempt < 2; attempt++) {
        snprintf(path, sizeof path, "/proc/%d/%s%s", process, attempt ? "exe" : "root",
                 attempt ? "" : version->path);
        file = open_if_loaded(path, *version);
    }
    return file;
}

/* The kernel's own image has no file, but is the same in every process. */
static code_source *without_file(const file_version *version)
{
    const uintptr_t system_image = getauxval(AT_SYSINFO_EHDR);
    code_source *file = new_file(version);
    if (file && system_image && relay_hash_header((const uint64_t *)system_image) == version->header_hash)
        file->code = code_record_of(code_at(system_image));
    return file;
}

/* A file that has gone is taken to be the last that had its path and its header. */
code_source *files_find(const relay_image *image, pid_t process)
{
    const file_version version = {.path = names_intern(image->path), .header_hash = image->header_hash};
    code_source *file = version.path ? open_anywhere(&version, process) : NULL;
    code_source **latest = version.path ? place_of(&version) : NULL;
    if (latest && (file || !*latest))
        *latest = file ? file : without_file(&version);
    file = latest ? *latest : file;
    if (file)
        file->users++;
    return file;
}

void files_release(code_source *file)
{
    if (--file->users == 0 && (!file->code || file->is_copied))
        close_file(file);
}

/* ---- Laying a file out as the loader would ---- */

static bool read_segment(int descriptor, size_t index, Elf64_Phdr *segment)
{
    Elf64_Ehdr header;
    return pread(descriptor, &header, sizeof header, 0) == sizeof header && index < header.e_phnum &&
           pread(descriptor, segment, sizeof *segment, (off_t)(header.e_phoff + index * sizeof *segment)) ==
               sizeof *segment;
}

static uintptr_t page_start(uintptr_t address)
{
    return address & -(uintptr_t)getpagesize();
}

static bool reserve(int descriptor, code_record *image)
{
    address_range span = {UINTPTR_MAX, 0};
    Elf64_Phdr segment;
    for (size_t i = 0; read_segment(descriptor, i, &segment); i++) {
        const uintptr_t low = page_start(segment.p_vaddr), high = segment.p_vaddr + segment.p_filesz;
        if (segment.p_type == PT_GNU_EH_FRAME)
            image->unwind_entries = (address_range){segment.p_vaddr, high};
        if (segment.p_type == PT_LOAD)
            span = (address_range){low < span.low ? low : span.low, high > span.high ? high : span.high};
    }
    char *memory = span.low < span.high ? system_map(span.high - span.low) : NULL;
    if (memory) {
        image->extent = (address_range){(uintptr_t)memory, (uintptr_t)memory + span.high - span.low};
        image->description.bias = (uintptr_t)memory - span.low;
    }
    return memory;
}

/* Unwind data is read directly, so it is copied: a mapping would fault once the file was cut short. */
static void copy_unwind_data(int descriptor, const Elf64_Phdr *segment, address_range index,
                             code_record *image)
{
    const address_range whole = {segment->p_vaddr, segment->p_vaddr + segment->p_filesz};
    const uintptr_t to_offset = segment->p_offset - segment->p_vaddr, bias = image->description.bias;
    struct {
        uint8_t version, encoding, other_encodings[2];
        int32_t distance;
    } header;
    if (!range_holds(whole, index.low, index.high - index.low) ||
        pread(descriptor, &header, sizeof header, (off_t)(index.low + to_offset)) != sizeof header ||
        header.encoding != ENCODED_DISTANCE)
        return;
    const uintptr_t frames = index.low + sizeof header.distance + (uintptr_t)(intptr_t)header.distance;
    const bool comes_first = range_holds(whole, frames, 1) && frames < index.low;
    const uintptr_t low = page_start(comes_first ? frames : index.low);
    const size_t size = (comes_first ? index.high : whole.high) - low;
    void *copy = mmap((void *)(low + bias), size, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
    if (copy == MAP_FAILED)
        return;
    /* The last page may go on with something else that is read. */
    if (pread(descriptor, copy, page_start(size + (size_t)getpagesize() - 1), (off_t)(low + to_offset)) > 0) {
        image->unwind_index = index.low + bias;
        image->resident = (code_bytes){{low + bias, low + bias + size}, copy};
    }
}

static void map_segments(int descriptor, code_record *image)
{
    const address_range index = image->unwind_entries;
    Elf64_Phdr segment;
    image->unwind_entries = (address_range){0, 0};
    for (size_t i = 0; read_segment(descriptor, i, &segment); i++) {
        const uintptr_t low = page_start(segment.p_vaddr) + image->description.bias;
        const size_t skipped = segment.p_vaddr - page_start(segment.p_vaddr),
                     size = skipped + segment.p_filesz;
        if (segment.p_type == PT_LOAD && range_holds(image->extent, low, size) &&
            mmap((void *)low, size, PROT_READ, MAP_PRIVATE | MAP_FIXED, descriptor,
                 (off_t)(segment.p_offset - skipped)) != MAP_FAILED &&
            index.high)
            copy_unwind_data(descriptor, &segment, index, image);
    }
}

/* Bytes that are not null keep the reader of names from opening the path. */
static const lapse_object NO_NAMES = {.bytes = ""};

static lapse_object read_whole(code_source *file)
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

const code_record *files_code(code_source *file)
{
    if (file->code)
        return file->code;
    code_record image = {.description = {.path = file->version.path, .object = NO_NAMES}};
    if (is_unchanged(file) && reserve(file->descriptor, &image)) {
        map_segments(file->descriptor, &image);
        image.description.object = read_whole(file);
    }
    lock_take(LOCK_CODE);
    file->code = code_add_image(&image);
    lock_drop(LOCK_CODE);
    return file->code;
}

void files_close(void)
{
    known_file *all = known.items;
    for (uint32_t i = 0; i < known.count; i++)
        if (all[i].file && memcmp(&all[i].file->version, &all[i].version, sizeof all[i].version) != 0)
            all[i].file = NULL; /* it stands under its own version too */
    lock_take(LOCK_CODE);
    for (uint32_t i = 0; i < known.count; i++) {
        code_source *file = all[i].file;
        if (file && file->code && file->descriptor >= 0 && !is_unchanged(file))
            file->code->description.object = NO_NAMES;
        if (file)
            close_file(file);
        free(file);
    }
    lock_drop(LOCK_CODE);
    table_clear(&known);
}
