#include "runtime/readers/readers.h"
#include "runtime/readers/gdb-list.h"
#include "runtime/readers/jitdump.h"
#include "runtime/readers/julia-names.h"
#include "runtime/readers/julia.h"
#include "runtime/support/clock.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <stdlib.h>

/* The whole of gdb's list is searched for an unknown address at most this often, for each of its entries. */
enum { SEARCH_REST_NS = 50000 };
/* Fewer samples without a name are not worth a sentence. */
enum { FEWEST_UNNAMED_SAMPLES = 10 };

#define UNNAMED "Some generated code has no names. To get them, "

/* Each runtime that generates code, by the name of one of its files. */
static const struct {
    const char *file, *advice;
} RUNTIMES[] = {
    {"libjulia-internal*",
     "This Julia's registry of compiled code cannot be read. To get the names, set ENABLE_GDBLISTENER=1."},
    {"node", UNNAMED "run node with --perf-prof --interpreted-frames-native-stack."},
    {"libnode.so*", UNNAMED "run node with --perf-prof --interpreted-frames-native-stack."},
    {"libjvm.so", UNNAMED "run java with -XX:+UnlockDiagnosticVMOptions -XX:+DumpPerfMapAtExit "
                          "-XX:+PreserveFramePointer."},
    {"libcoreclr.so", UNNAMED "set DOTNET_PerfMapEnabled=1."},
    {"beam.smp", UNNAMED "run erl with +JPperf true."},
    {"lapse", UNNAMED "run lapse with --tool=gdb."},
};
static const char ANY_RUNTIME[] = UNNAMED "have the JIT write a perf map or jitdump, or use gdb's interface.";
static const char UNKNOWN_JULIA[] =
    "Tasks and the lines of interpreted code are missing, because the debug data "
    "of this Julia's libjulia-internal is absent or is not recognised.";

struct process_readers {
    other_process *process;
    julia_reader *julia;

    table lists;    /* of gdb_list. Each copy of LLVM in a process has its own */
    table searched; /* the ranges of the mappings that have been searched for such a list */
    bool has_unsearched_files;
    uint64_t refreshed_ns, search_rests_until_ns;
    bool has_objects; /* one has been loaded, from a list or from Julia */

    named_code named;
    perf_map map;
    bool has_map;
    jitdump dump;
    uint64_t read_ns;
};

static const char *advice_on_names, *advice_on_layout;

static process_readers new_readers(other_process *process)
{
    return (process_readers){.process = process,
                             .lists = TABLE_OF(gdb_list, sizeof(uintptr_t)),
                             .searched = TABLE_OF(address_range, sizeof(address_range)),
                             .map = {.directory = -1},
                             .dump = jitdump_new(-1)};
}

process_readers *readers_open(other_process *process)
{
    process_readers *self = malloc(sizeof *self);
    if (self)
        *self = new_readers(process);
    return self;
}

static void empty(process_readers *self)
{
    readers_flush(self);
    julia_free(self->julia);
    for (uint32_t i = 0; i < self->lists.count; i++)
        gdb_list_free((gdb_list *)self->lists.items + i);
    table_clear(&self->lists);
    table_clear(&self->searched);
    named_code_free(&self->named);
    perf_map_close(&self->map);
    jitdump_close(&self->dump);
}

void readers_restart(process_readers *self, uint64_t now_ns)
{
    empty(self);
    other_process_unmap_generated(self->process, now_ns, (address_range){0, UINTPTR_MAX});
    *self = new_readers(self->process);
}

void readers_close(process_readers *self)
{
    empty(self);
    free(self);
}

/* ---- Finding what a process has ---- */

void readers_note_files(process_readers *self)
{
    self->julia = julia_update(self->julia, self->process);
    self->has_unsearched_files = true;
    const julia_layout *layout = self->julia ? &self->julia->layout : NULL;
    if (layout && !(layout->has_tasks && (layout->has_packed_lines || layout->has_line_tables)))
        advice_on_layout = UNKNOWN_JULIA;
}

/* A JIT maps its jitdump only to show where it is. */
void readers_note_other_file(process_readers *self, const char *path, const char *source)
{
    if (self->dump.descriptor < 0 && fnmatch("*/jit-[0-9]*.dump", path, 0) == 0)
        self->dump = jitdump_new(open(source, O_RDONLY | O_CLOEXEC | O_NONBLOCK));
}

void readers_set_perf_map(process_readers *self, perf_map map)
{
    self->map = map;
    self->has_map = true;
}

bool readers_has_perf_map(const process_readers *self)
{
    return self->has_map;
}

static void find_lists(process_readers *self)
{
    const process_mapping *all = self->process->current.items;
    self->has_unsearched_files = false;
    for (uint32_t i = 0; i < self->process->current.count; i++) {
        if (table_find(&self->searched, &all[i].range) != TABLE_NONE)
            continue;
        table_append(&self->searched, &all[i].range);
        const address_range found = files_find_symbol(all[i].file, GDB_LIST_SYMBOL, false);
        const gdb_list list = gdb_list_new(found.low + all[i].bias);
        if (found.low)
            table_intern(&self->lists, &list);
    }
}

/* ---- Code that has an object ---- */

void readers_refresh(process_readers *self, uint64_t now_ns)
{
    for (uint32_t i = 0; i < self->lists.count && self->refreshed_ns != now_ns; i++)
        gdb_list_update((gdb_list *)self->lists.items + i, self->process, now_ns, false);
    self->refreshed_ns = now_ns;
}

static bool load_from_lists(process_readers *self, uint64_t now_ns, uintptr_t address)
{
    for (uint32_t i = 0; i < self->lists.count; i++)
        if (gdb_list_load((gdb_list *)self->lists.items + i, self->process, now_ns, address,
                          self->julia ? &julia_language : NULL))
            return true;
    return false;
}

static bool load(process_readers *self, uint64_t now_ns, uintptr_t address)
{
    if ((self->julia && julia_load(self->julia, now_ns, address)) || load_from_lists(self, now_ns, address))
        return true;
    /* Julia has stubs that are in no object, and its own registry has all the rest. */
    if (now_ns < self->search_rests_until_ns || (self->julia && self->has_objects && !self->lists.count))
        return false;
    if (self->has_unsearched_files)
        find_lists(self);
    self->search_rests_until_ns = now_ns + 1;
    for (uint32_t i = 0; i < self->lists.count; i++) {
        gdb_list *list = (gdb_list *)self->lists.items + i;
        gdb_list_update(list, self->process, now_ns, true);
        self->search_rests_until_ns += (uint64_t)SEARCH_REST_NS * list->seen.count;
    }
    return load_from_lists(self, now_ns, address);
}

bool readers_load(process_readers *self, uint64_t now_ns, uintptr_t address)
{
    const bool is_loaded = load(self, now_ns, address);
    self->has_objects |= is_loaded;
    return is_loaded;
}

/* ---- Code that has only a name ---- */

/* A JIT that writes both files says more in the jitdump. */
static void read_names(process_readers *self)
{
    if (self->dump.descriptor >= 0)
        jitdump_read(&self->dump, &self->named);
    else if (self->has_map)
        perf_map_read(&self->map, &self->named);
}

lapse_entry readers_name(process_readers *self, uint64_t now_ns, uintptr_t address, bool is_innermost)
{
    if (self->read_ns != now_ns)
        read_names(self);
    self->read_ns = now_ns;
    return named_code_entry(&self->named, address, system_now_ns(), is_innermost);
}

static const char *advice_for(const other_process *process)
{
    const process_mapping *all = process->current.items;
    for (size_t i = 0; i < sizeof RUNTIMES / sizeof *RUNTIMES; i++)
        for (uint32_t j = 0; j < process->current.count; j++)
            if (fnmatch(RUNTIMES[i].file, files_name(all[j].file), 0) == 0)
                return RUNTIMES[i].advice;
    return ANY_RUNTIME;
}

/* A JIT that has named any of its code has its flag already, and the rest are its stubs. */
void readers_flush(process_readers *self)
{
    if (!self->named.places)
        return;
    read_names(self);
    if (self->named.unnamed_samples >= FEWEST_UNNAMED_SAMPLES && !self->named.functions && !self->has_objects)
        advice_on_names = advice_for(self->process);
}

const char *readers_advice(void)
{
    return advice_on_names ? advice_on_names : advice_on_layout;
}

/* ---- Interpreters and tasks ---- */

void readers_add_frames(process_readers *self, const copied_stack *copy, kept_stack *stack)
{
    if (self->julia)
        julia_add_frames(self->julia, copy, stack);
}

void readers_name_thread(const process_readers *self, pid_t thread, char *name, size_t size)
{
    const size_t number = readers_has_tasks(self) ? julia_thread_number(self->julia, thread) : 0;
    if (number)
        snprintf(name, size, "threadid %zu", number);
}

bool readers_has_tasks(const process_readers *self)
{
    return self->julia && self->julia->layout.has_tasks;
}

runtime_task readers_task_at(process_readers *self, uint64_t now_ns, uintptr_t sp, bool is_blocked)
{
    return readers_has_tasks(self) ? julia_task_at(self->julia, now_ns, sp, is_blocked) : (runtime_task){0};
}

void readers_visit_parked(process_readers *self, parked_visitor *visit, void *data)
{
    if (readers_has_tasks(self))
        julia_visit_parked(self->julia, visit, data);
}
