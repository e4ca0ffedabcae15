/* perf's map and jitdump, as in the kernel's tools/perf/Documentation, and gdb's JIT interface. */
#include "jit/tools.h"

#include "runtime/vm/clock.h"
#include "runtime/vm/error.h"
#include "runtime/vm/vm.h"

#include <elf.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { MOST_FRAMES = 64, LONGEST_NAME = 512 };

static bool enabled[TOOL_COUNT];
static FILE *perf_map, *jitdump;
static pid_t owner; /* the files are named for it, so the child of a fork leaves them alone */

/* ---- What is at an address ---- */

typedef struct {
    ResolvedFrame outermost; /* the compiled function */
    ResolvedFrame quoted;    /* the innermost frame that is not the library's, if there is one */
} Place;

static Place place_at(lapse_code code, uintptr_t address)
{
    ResolvedFrame frames[MOST_FRAMES] = {{.function = "", .file = ""}};
    uint64_t location = 0;
    vm_options.resolver->locations(&(lapse_entry){address, code, LAPSE_ENTRY_PC}, 1, &location);
    size_t count = vm_options.resolver->lookup(location, frames, MOST_FRAMES), last = count ? count - 1 : 0,
           quoted = 0;
    while (quoted < last && frames[quoted].library)
        quoted++;
    return (Place){frames[last], frames[quoted]};
}

/* A map has no escapes, and perf prints names as they are. */
static void write_name(char *name, const ResolvedFrame *frame)
{
    const char *slash = strrchr(frame->file, '/');
    snprintf(name, LONGEST_NAME, frame->line ? "%s [%s]" : "%s", frame->function,
             slash ? slash + 1 : frame->file);
    for (; *name; name++)
        if ((unsigned char)*name < ' ' || *name == 0x7f)
            *name = '?';
}

/* ---- jitdump, on the clock of `perf record -k mono` ---- */

enum { DUMP_MAGIC = 0x4A695444, DUMP_VERSION = 1, RECORD_LOAD = 0, RECORD_LINES = 2 };

typedef struct {
    uint32_t magic, version, size, machine, padding, process;
    uint64_t time, flags;
} DumpHeader;

typedef struct {
    uint32_t kind, size;
    uint64_t time;
} RecordHeader;

typedef struct {
    RecordHeader header;
    uint32_t process, thread;
    uint64_t mapped_at, address, size, serial;
} LoadRecord;

typedef struct {
    RecordHeader header;
    uint64_t address, count;
} LinesRecord;

typedef struct {
    uint64_t address;
    uint32_t line, discriminator;
} LineEntry;

/* perf finds the dump by seeing it mapped as code. */
static bool begin_dump(void)
{
    extern const Elf64_Ehdr __ehdr_start;
    DumpHeader header = {DUMP_MAGIC, DUMP_VERSION,    sizeof header,       __ehdr_start.e_machine,
                         0,          (uint32_t)owner, clock_nanoseconds(), 0};
    return fwrite(&header, sizeof header, 1, jitdump) == 1 && fflush(jitdump) == 0 &&
           mmap(NULL, sizeof header, PROT_READ | PROT_EXEC, MAP_PRIVATE, fileno(jitdump), 0) != MAP_FAILED;
}

/* Counts the entries into the record, and writes them if there is a stream. The last one ends the range. */
static void list_lines(lapse_code code, LinesRecord *record, size_t size, FILE *stream)
{
    ResolvedFrame previous = {0};
    for (size_t offset = 0; offset <= size; offset++) {
        ResolvedFrame frame = offset < size ? place_at(code, record->address + offset).quoted : previous;
        if (!frame.line || (offset < size && frame.line == previous.line && frame.file == previous.file))
            continue;
        previous = frame;
        record->count++;
        record->header.size += (uint32_t)(sizeof(LineEntry) + strlen(frame.file) + 1);
        if (stream) {
            fwrite(&(LineEntry){record->address + offset, frame.line, 0}, sizeof(LineEntry), 1, stream);
            fwrite(frame.file, strlen(frame.file) + 1, 1, stream);
        }
    }
}

/* A function's lines come before its code. */
static void dump_function(lapse_code code, uintptr_t start, size_t size, const char *name)
{
    static uint64_t serial;
    LinesRecord lines = {{RECORD_LINES, sizeof lines, clock_nanoseconds()}, start, 0};
    list_lines(code, &lines, size, NULL);
    if (lines.count > 0) {
        fwrite(&lines, sizeof lines, 1, jitdump);
        list_lines(code, &lines, size, jitdump);
    }
    LoadRecord load = {{RECORD_LOAD, (uint32_t)(sizeof load + strlen(name) + 1 + size), clock_nanoseconds()},
                       (uint32_t)owner,
                       (uint32_t)gettid(),
                       start,
                       start,
                       size,
                       ++serial};
    fwrite(&load, sizeof load, 1, jitdump);
    fwrite(name, strlen(name) + 1, 1, jitdump);
    fwrite((const void *)start, size, 1, jitdump);
    fflush(jitdump);
}

/* ---- perf ---- */

static void tell_perf(lapse_code code, const lapse_section *section)
{
    for (uintptr_t start = section->address, end = start; start < section->address + section->size;
         start = end) {
        ResolvedFrame function = place_at(code, start).outermost;
        while (end < section->address + section->size &&
               place_at(code, end).outermost.function == function.function)
            end++;
        char name[LONGEST_NAME];
        write_name(name, &function);
        if (perf_map) {
            fprintf(perf_map, "%" PRIxPTR " %" PRIxPTR " %s\n", start, end - start, name);
            fflush(perf_map);
        }
        if (jitdump)
            dump_function(code, start, end - start, name);
    }
}

/* ---- gdb, which finds these two by name and reads the list whenever the function is called ---- */

struct Announcement {
    Announcement *next, *previous;
    const char *object;
    uint64_t size;
    char bytes[];
};

enum { GDB_VERSION = 1, GDB_ADD = 1, GDB_REMOVE = 2 };

/* Both must be global, since gdb 15 and later pass over static symbols. cli/build.mk also exports them. */
volatile struct {
    uint32_t version, action;
    Announcement *changed, *first;
} __jit_debug_descriptor = {.version = GDB_VERSION};

void __jit_debug_register_code(void);

__attribute__((noinline)) void __jit_debug_register_code(void)
{
    __asm__ volatile("" : : : "memory");
}

static void notify_gdb(uint32_t action, Announcement *changed)
{
    __jit_debug_descriptor.action = action;
    __jit_debug_descriptor.changed = changed;
    __jit_debug_register_code();
}

/* gdb takes each section's address from the object itself. */
static Announcement *tell_gdb(const lapse_object *object)
{
    Announcement *added = malloc(sizeof *added + object->size);
    if (!added)
        error_fatal("out of memory for the debugger's copy of compiled code");
    *added = (Announcement){__jit_debug_descriptor.first, NULL, added->bytes, object->size};
    const Elf64_Ehdr *header = memcpy(added->bytes, object->bytes, object->size);
    Elf64_Shdr *sections = (Elf64_Shdr *)(added->bytes + header->e_shoff);
    for (size_t i = 0; i < object->section_count; i++)
        if (object->sections[i].index)
            sections[object->sections[i].index].sh_addr = object->sections[i].address;
    if (added->next)
        added->next->previous = added;
    __jit_debug_descriptor.first = added;
    notify_gdb(GDB_ADD, added);
    return added;
}

/* ---- The interface ---- */

/* Anyone may plant a link in /tmp, so the file is always a new one. */
static FILE *create(const char *format)
{
    char path[64];
    snprintf(path, sizeof path, format, (long)owner);
    unlink(path);
    int descriptor = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    return descriptor < 0 ? NULL : fdopen(descriptor, "wb");
}

bool tools_enable(Tool tool)
{
    if (enabled[tool])
        return true;
    owner = getpid();
    enabled[tool] = true;
    if (tool == TOOL_PERF_MAP)
        return (perf_map = create("/tmp/perf-%ld.map"));
    return tool == TOOL_GDB || ((jitdump = create("jit-%ld.dump")) && begin_dump());
}

Announcement *tools_announce(const lapse_object *object, lapse_code code)
{
    for (size_t i = 0; (perf_map || jitdump) && getpid() == owner && i < object->section_count; i++)
        if (object->sections[i].executable)
            tell_perf(code, &object->sections[i]);
    return enabled[TOOL_GDB] ? tell_gdb(object) : NULL;
}

void tools_withdraw(Announcement *announcement)
{
    if (!announcement)
        return;
    if (announcement->next)
        announcement->next->previous = announcement->previous;
    if (announcement->previous)
        announcement->previous->next = announcement->next;
    else
        __jit_debug_descriptor.first = announcement->next;
    notify_gdb(GDB_REMOVE, announcement);
    free(announcement);
}
