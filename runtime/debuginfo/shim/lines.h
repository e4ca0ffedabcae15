/* A unit's line program, which gives the file and the line of each instruction (DWARF 5, section 6.2). */
#ifndef LAPSE_DEBUGINFO_SHIM_LINES_H
#define LAPSE_DEBUGINFO_SHIM_LINES_H

#include "runtime/debuginfo/shim/unit.h"

typedef struct {
    uint64_t file; /* a number in the unit's list */
    uint32_t line; /* zero for an instruction that has none */
} source_place;

/* False if the program does not cover the address. */
bool lines_at(dwarf_unit *unit, uint64_t address, source_place *place);

/* The path of a file, with the directory of the compilation. Empty if the list has no such number. */
const char *lines_file(dwarf_unit *unit, uint64_t number);

#endif
