#include "runtime/process/files.h"
#include "runtime/support/clock.h"
#include "runtime/support/elf-linux.h"
#include "runtime/support/lock.h"
#include "runtime/support/table.h"
#include "runtime/support/text.h"

#include <fcntl.h>

#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* Small files are copied, so that they keep their names even if they are overwritten. Others are mapped. */
enum { LARGEST_COPIED_FILE = 1 << 20, COPIES_BYTES = 256 << 20 };

/* What tells one version of a file from another. All but the first are zero if there is no file. */
typedef struct {
    const char *path;
    uint64_t device, inode, size, changed_ns;
} file_version;

struct mapped_file {
    file_version version;
    int descriptor; /* or -1 while nothing needs it */
    size_t users;
    bool is_copied;
    bool has_origin, is_runtimes;
    const code_language *language;
    file_layout layout;
    code_record *code;
};

typedef struct {
    file_version version;
    mapped_file *file;
} known_file;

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

static void close_file(mapped_file *file)
{
    if (file->descriptor >= 0)
        close(file->descriptor);
    file->descriptor = -1;
}

static mapped_file *find_version(const file_version *version)
{
    const uint32_t position =
        version->path ? table_intern(&known, &(known_file){.version = *version}) : TABLE_NONE;
    mapped_file **place = position == TABLE_NONE ? NULL : &((known_file *)known.items)[position].file;
    if (place && !*place && (*place = malloc(sizeof **place)))
        **place = (mapped_file){.version = *version, .descriptor = -1};
    if (place && *place)
        (*place)->users++;
    return place ? *place : NULL;
}

mapped_file *files_find(const char *path, const char *source)
{
    file_version version = {.path = text_intern(path)};
    struct stat status;
    if (source && stat(source, &status) == 0 && S_ISREG(status.st_mode))
        add_status(&version, &status);
    mapped_file *file = find_version(&version);
    if (!file || !source || !version.size || file->descriptor >= 0)
        return file;
    file->descriptor = open(source, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (!file->layout.segment_count) {
        Elf *elf = elf_open_descriptor(file->descriptor);
        elf_read_layout(elf, version.size, &file->layout);
        elf_end(elf);
    }
    return file;
}

/* It is the same in every process, so our own stands in for it. */
mapped_file *files_find_system_image(void)
{
    const uintptr_t own = getauxval(AT_SYSINFO_EHDR);
    mapped_file *file = files_find("[vdso]", NULL);
    if (file && own)
        file->code = code_record_of(code_at(own));
    return file;
}

mapped_file *files_add_generated(const lapse_object *object, address_range unwind_data,
                                 const code_language *language)
{
    mapped_file *file = malloc(sizeof *file);
    code_record *code = file ? code_add_foreign(object, unwind_data, language) : NULL;
    if (!code) {
        free(file);
        return NULL;
    }
    *file = (mapped_file){.version.path = "", .descriptor = -1, .users = 1, .has_origin = true, .code = code};
    return file;
}

/* ---- Asking ---- */

bool files_is_generated(const mapped_file *file)
{
    return file->code && file->code->description.generated;
}

const char *files_path(const mapped_file *file)
{
    return file->version.path;
}

const char *files_name(const mapped_file *file)
{
    const char *slash = strrchr(file->version.path, '/');
    return slash ? slash + 1 : file->version.path;
}

int files_descriptor(const mapped_file *file)
{
    return file->descriptor;
}

address_range files_find_symbol(const mapped_file *file, const char *name, bool is_exported)
{
    Elf *elf = file->descriptor >= 0 ? elf_open_descriptor(file->descriptor) : NULL;
    address_range found = elf_find_symbol(elf, ".dynsym", name);
    if (!found.low && !is_exported)
        found = elf_find_symbol(elf, ".symtab", name);
    elf_end(elf);
    return found;
}

void files_set_origin(mapped_file *file, const code_language *language, bool is_runtimes)
{
    file->has_origin = true;
    file->language = language;
    file->is_runtimes = is_runtimes;
    lock_take(LOCK_CODE);
    if (file->code) {
        file->code->description.language = language;
        file->code->description.is_runtimes = is_runtimes;
    }
    lock_drop(LOCK_CODE);
}

bool files_has_origin(const mapped_file *file)
{
    return file->has_origin;
}

lapse_code files_code_id(const mapped_file *file)
{
    return file->code ? file->code->id : 0;
}

/* A mapping starts at a page, and so may start before its segment. */
uintptr_t files_address_of(const mapped_file *file, uint64_t offset)
{
    const uint64_t page = (uint64_t)getpagesize();
    for (size_t i = 0; i < file->layout.segment_count; i++) {
        const file_segment *segment = &file->layout.segments[i];
        if (segment->is_code && offset >= segment->offset / page * page &&
            offset < segment->offset + (segment->range.high - segment->range.low))
            return segment->range.low + (offset - segment->offset);
    }
    return offset;
}

bool files_has_code(const mapped_file *file)
{
    return file->code || file->layout.segment_count;
}

void files_retain(mapped_file *file)
{
    file->users++;
}

/* A file that is mapped stays open, so that files_drop_overwritten can tell whether it was overwritten. */
void files_release(mapped_file *file)
{
    if (--file->users)
        return;
    if (files_is_generated(file)) {
        code_release(file->code->id);
        free(file);
    } else if (!file->code || file->is_copied) {
        close_file(file);
    }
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
    const file_layout layout = file->layout;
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
                                        .object = is_unchanged(file) ? read_whole(file) : NO_NAMES,
                                        .language = file->language,
                                        .is_runtimes = file->is_runtimes},
                        .layout = &no_segments};
    if (code.description.object.size)
        read_layout(file, &code);
    file->code = code_add_image(&code);
    return file->code;
}

void files_drop_overwritten(void)
{
    const known_file *all = known.items;
    lock_take(LOCK_CODE);
    for (uint32_t i = 0; i < known.count; i++) {
        const mapped_file *file = all[i].file;
        if (file && file->code && !file->is_copied && file->descriptor >= 0 && !is_unchanged(file))
            file->code->description.object = NO_NAMES;
    }
    lock_drop(LOCK_CODE);
}

void files_close(void)
{
    const known_file *all = known.items;
    for (uint32_t i = 0; i < known.count; i++) {
        if (all[i].file)
            close_file(all[i].file);
        free(all[i].file);
    }
    table_clear(&known);
}
