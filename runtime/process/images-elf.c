#include "runtime/process/images.h"
#include "runtime/support/lock.h"

#include <dlfcn.h>
#include <inttypes.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

/* Divides any page size, so that a read stays within one page. */
enum { TEXT_CHUNK = 256 };

static address_range segment_range(const struct dl_phdr_info *info, const ElfW(Phdr) * header)
{
    uintptr_t low = info->dlpi_addr + header->p_vaddr;
    return (address_range){low, low + header->p_memsz};
}

static void read_segments(const struct dl_phdr_info *info, code_record *image)
{
    const ElfW(Phdr) *first = info->dlpi_phdr, *end = first + info->dlpi_phnum;
    for (const ElfW(Phdr) *header = first; header < end; header++)
        if (header->p_type == PT_GNU_EH_FRAME)
            image->unwind_index = segment_range(info, header).low;
    for (const ElfW(Phdr) *header = first; header < end; header++) {
        if (header->p_type != PT_LOAD)
            continue;
        address_range segment = segment_range(info, header);
        image->extent = (address_range){image->extent.high ? image->extent.low : segment.low, segment.high};
        if (range_holds(segment, image->unwind_index, 1))
            image->resident = (code_bytes){segment, (const uint8_t *)segment.low};
    }
}

static bool read_link(const char *link, char path[PATH_MAX])
{
    ssize_t length = readlink(link, path, PATH_MAX - 1);
    path[length > 0 ? length : 0] = '\0';
    return length > 0;
}

/* /proc/self/map_files has a link for each mapping, named by its exact range. This uses the
 * first segment's. */
static bool mapped_path(uintptr_t start, char path[PATH_MAX])
{
    ElfW(Ehdr) file;
    ElfW(Phdr) header = {0};
    if (!system_read(start, &file, sizeof file))
        return false;
    for (size_t i = 0; i < file.e_phnum && header.p_type != PT_LOAD; i++)
        if (!system_read(start + file.e_phoff + i * sizeof header, &header, sizeof header))
            return false;
    const uintptr_t page = getauxval(AT_PAGESZ), end = (start + header.p_filesz + page - 1) & -page;
    char link[64];
    snprintf(link, sizeof link, "/proc/self/map_files/%" PRIxPTR "-%" PRIxPTR, start, end);
    return read_link(link, path);
}

/* The loader keeps a relative name as it was given, and the program may have changed directory since. */
static const char *absolute_path(const char *name, uintptr_t start, char path[PATH_MAX])
{
    size_t length = strlen(name);
    if (name[0] != '/' && mapped_path(start, path))
        return path;
    if (name[0] == '/' || length + 2 >= PATH_MAX || !getcwd(path, PATH_MAX - length - 1))
        return name;
    char *end = path + strlen(path);
    *end = '/';
    memcpy(end + 1, name, length + 1);
    return path;
}

/* If the program was started as `ld.so PROGRAM`, AT_BASE is zero and /proc/self/exe is the loader. */
static const char *executable_path(uintptr_t start, char path[PATH_MAX])
{
    if ((getauxval(AT_BASE) && read_link("/proc/self/exe", path)) || mapped_path(start, path))
        return path;
    return absolute_path((const char *)getauxval(AT_EXECFN), start, path);
}

/* The loader lists the executable first, and then the libraries of start-up, which are never unloaded. The
 * loader itself is one of those, so stopping there takes in no library that came from dlopen. */
static int add_permanent(struct dl_phdr_info *info, size_t size, void *unused)
{
    (void)size, (void)unused;
    char path[PATH_MAX];
    code_record image = {.description = {.bias = info->dlpi_addr, .path = info->dlpi_name}};
    read_segments(info, &image);
    const ElfW(Ehdr) *vdso = (const ElfW(Ehdr) *)getauxval(AT_SYSINFO_EHDR);
    if (vdso && image.extent.low == (uintptr_t)vdso) {
        image.description.object.bytes = vdso;
        image.description.object.size = vdso->e_shoff + (size_t)vdso->e_shnum * vdso->e_shentsize;
    } else {
        image.description.head = (const char *)image.extent.low;
        image.description.path = *info->dlpi_name ? absolute_path(info->dlpi_name, image.extent.low, path)
                                                  : executable_path(image.extent.low, path);
    }
    lock_take(LOCK_CODE);
    code_add_image(&image);
    lock_drop(LOCK_CODE);
    return info->dlpi_addr == _r_debug.r_ldbase && *info->dlpi_name;
}

void images_add_permanent(void)
{
    dl_iterate_phdr(add_permanent, NULL);
}

static bool read_text(uintptr_t address, char *text, size_t capacity)
{
    for (size_t length = 0; length + TEXT_CHUNK <= capacity;) {
        size_t chunk = TEXT_CHUNK - (address + length) % TEXT_CHUNK;
        if (!system_read(address + length, text + length, chunk))
            return false;
        if (memchr(text + length, '\0', chunk))
            return true;
        length += chunk;
    }
    return false;
}

/* Another thread may unload the library at any moment, so nothing of it is read directly. */
code_record *images_add_at(uintptr_t address, uint64_t fingerprint)
{
    /* LOCK_CODE guards these. The small stack of a crash handler might not hold them. */
    static char name[PATH_MAX + TEXT_CHUNK], path[PATH_MAX], head[CODE_HEAD_SIZE];
    struct dl_find_object found;
    struct link_map map;
    if (_dl_find_object((void *)address, &found) != 0 ||
        !system_read((uintptr_t)found.dlfo_link_map, &map, sizeof map) ||
        !read_text((uintptr_t)map.l_name, name, sizeof name) || images_fingerprint(address) != fingerprint)
        return NULL;
    const code_record image = {
        .description = {.path = absolute_path(name, (uintptr_t)found.dlfo_map_start, path),
                        .bias = map.l_addr,
                        .head =
                            system_read((uintptr_t)found.dlfo_map_start, head, sizeof head) ? head : NULL},
        .unwind_index = (uintptr_t)found.dlfo_eh_frame,
        .extent = {(uintptr_t)found.dlfo_map_start, (uintptr_t)found.dlfo_map_end},
        .fingerprint = fingerprint,
    };
    return code_add_image(&image);
}
