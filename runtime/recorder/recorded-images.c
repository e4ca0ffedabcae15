/* Follows the loader's list of images without its lock, which a handler cannot take. An entry is trusted
 * only while _dl_find_object knows it, and no thread reads the list while another is in dlclose. */
#include "runtime/recorder/recorded.h"
#include "runtime/sampler/cpu-clocks.h"
#include "runtime/support/clock.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <link.h>
#include <sys/auxv.h>
#include <sys/syscall.h>
#include <unistd.h>

static atomic_bool is_listing, may_have_lost_one;
static atomic_int freezes;

typedef struct {
    const struct link_map *entry;
    void *inside; /* an address in its image */
} place;

/* These belong to whoever set `is_listing`. */
static place last_sent, last_permanent;
static uint64_t listing, listings;

static bool is_loaded(const struct link_map *entry, void *inside, struct dl_find_object *found)
{
    return _dl_find_object(inside, found) == 0 && found->dlfo_link_map == entry;
}

/* The loader describes an image that has holes one segment at a time. */
static uintptr_t first_address(const struct link_map *entry, const struct dl_find_object *found)
{
    struct dl_find_object at_bias;
    if (entry->l_prev)
        return is_loaded(entry, (void *)entry->l_addr, &at_bias) ? entry->l_addr
                                                                 : (uintptr_t)found->dlfo_map_start;
    const ElfW(Phdr) *segment = (const ElfW(Phdr) *)getauxval(AT_PHDR);
    while (segment->p_type != PT_LOAD)
        segment++;
    return entry->l_addr + segment->p_vaddr;
}

/* Returns the size, with the zero. The loader keeps a relative name as it was given. */
static size_t write_path(const char *name, char path[PATH_MAX])
{
    long length = 0;
    if (*name != '/' && (length = syscall(SYS_getcwd, path, PATH_MAX - 1)) > 0)
        path[length - 1] = '/';
    for (length = length > 0 ? length : 0; *name && length < PATH_MAX - 1; name++)
        path[length++] = *name;
    path[length] = '\0';
    return (size_t)length + 1;
}

/* It is kept for children, which may have another root. No loader was started for the program if the loader
 * was run as a command, and that then puts the program's name in place of its own. */
static const char *program_path(void)
{
    static char path[PATH_MAX];
    if (!*path && !getauxval(AT_BASE))
        write_path((const char *)getauxval(AT_EXECFN), path);
    else if (!*path)
        syscall(SYS_readlinkat, -1, "/proc/self/exe", path, sizeof path - 1);
    return path;
}

/* The C library unloads its own modules, such as iconv's, without a call to dlclose. */
static uint64_t hash_header(uintptr_t header, uint64_t room[FILE_HEADER_WORDS])
{
    const long size = FILE_HEADER_WORDS * sizeof *room,
               copied = listing ? recorded_read(room, header, size) : 0;
    if (!listing || (copied < 0 && errno != EFAULT))
        return files_hash_header((const uint64_t *)header);
    return copied == size ? files_hash_header(room) : 0;
}

static bool send_image(const struct link_map *entry, const struct dl_find_object *found, uint64_t cpu_ns)
{
    draft news;
    relay_image *image = draft_begin(&news, RELAY_IMAGE, cpu_ns, sizeof *image + PATH_MAX);
    if (!image)
        return false;
    const uintptr_t low = first_address(entry, found);
    const uint64_t header_hash = hash_header(low, (uint64_t *)(image + 1));
    *image = (relay_image){.extent = {low, (uintptr_t)found->dlfo_map_end},
                           .bias = entry->l_addr,
                           .header_hash = header_hash,
                           .listing = listing,
                           .is_last = !entry->l_next};
    draft_send(&news,
               sizeof *image + write_path(*entry->l_name ? entry->l_name : program_path(), image->path));
    return true;
}

static bool still_holds(place known)
{
    struct dl_find_object found;
    return known.entry && is_loaded(known.entry, known.inside, &found);
}

/* A new listing starts with the last permanent image, so that it has an end even if no other is left. */
static const struct link_map *first_unsent(void)
{
    if (!atomic_exchange(&may_have_lost_one, false) && still_holds(last_sent))
        return last_sent.entry->l_next;
    const bool has_sent_permanent = listing && still_holds(last_permanent);
    listing = has_sent_permanent ? ++listings : 0;
    last_sent.entry = NULL;
    return has_sent_permanent ? last_permanent.entry : _r_debug.r_map;
}

static void send_new_images(void)
{
    struct dl_find_object found;
    const struct link_map *entry = first_unsent();
    const uint64_t cpu_ns = entry ? system_own_cpu_ns() : 0;
    for (; entry && is_loaded(entry, entry->l_ld, &found) && send_image(entry, &found, cpu_ns);
         entry = entry->l_next) {
        last_sent = (place){entry, entry->l_ld};
        if (!last_permanent.entry && !entry->l_next)
            last_permanent = last_sent;
        if (!listing && entry == last_permanent.entry)
            listing = ++listings;
    }
}

void recorded_list_images(bool holds_loader_lock)
{
    if (atomic_exchange(&is_listing, true))
        return;
    if (freezes > 0)
        may_have_lost_one = true;
    if (holds_loader_lock || freezes <= 0)
        send_new_images();
    is_listing = false;
}

/* Yielding would never let a thread of a lower real-time priority finish. */
void recorded_images_freeze(void)
{
    freezes++;
    while (is_listing)
        syscall(SYS_nanosleep, &(struct timespec){.tv_nsec = 1}, NULL);
}

void recorded_images_thaw(void)
{
    may_have_lost_one = true;
    freezes--;
}

void recorded_images_reset_in_child(void)
{
    is_listing = false;
    freezes = 0;
    listing = 0;
    may_have_lost_one = true;
}
