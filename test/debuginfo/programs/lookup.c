/* Usage: lookup FILE [--rules] < ADDRESSES
 * Looks addresses up in a file as the recorder does. For each it prints the frames, innermost first, as lines
 * of a name, a file and a line number with tabs between them, and then an empty line. With --rules it also
 * prints the unwind rule that Go's table or .debug_frame gives. */
#include "runtime/debuginfo/debuginfo.h"
#include "runtime/process/files.h"
#include "runtime/support/lock.h"
#include "runtime/unwind/file-rules.h"

#include <stdio.h>
#include <stdlib.h>

static void print_rule(lapse_code code, uint64_t address)
{
    unwind_rule rule;
    lock_take(LOCK_CODE);
    file_rules_load(code_record_of(code), address);
    if (file_rules_read(code_record_of(code), address, &rule))
        printf("%d %d %u\n", rule.where[CPU_SP], rule.where[CPU_PC], rule.flags);
    lock_drop(LOCK_CODE);
}

int main(int count, char **arguments)
{
    static debuginfo info;
    mapped_file *file = count >= 2 ? files_find(arguments[1], arguments[1]) : NULL;
    if (!file || !files_has_code(file) || ARENA_FAILED(&info.memory))
        return EXIT_FAILURE;
    lock_take(LOCK_CODE);
    const lapse_code code = files_code(file)->id;
    lock_drop(LOCK_CODE);
    for (char line[64]; fgets(line, sizeof line, stdin); putchar('\n')) {
        const uint64_t address = strtoull(line, NULL, 16);
        if (count > 2)
            print_rule(code, address);
        debuginfo_resolve(&info, code, address, true);
        for (const debug_frame *frame = info.frames.items; frame < info.frames.items + info.frames.count;
             frame++)
            printf("%s\t%s\t%u\n", frame->function, frame->file, frame->line);
    }
    return EXIT_SUCCESS;
}
