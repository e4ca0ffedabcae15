/* With -gsplit-dwarf a program keeps only its lines and a skeleton of each unit. The entries are in a .dwo
 * file for each unit, or in one package, PROGRAM.dwp (DWARF 5, sections 3.1.2 and 7.3). */
#ifndef LAPSE_DEBUGINFO_SHIM_SPLIT_H
#define LAPSE_DEBUGINFO_SHIM_SPLIT_H

#include "runtime/debuginfo/shim/unit.h"

typedef struct split_file {
    struct split_file *next;
    lapse_object object;
    dwarf_file dwarf;
    dwarf_section index; /* of a package */
} split_file;

typedef struct {
    const char *program; /* the path of the program or library, or null */
    split_file *package; /* null until it is looked for */
    split_file *all;
} split_files;

/* The unit that has a skeleton's entries. If there is none, or it is of another build, the skeleton itself.
 */
dwarf_unit *split_unit(split_files *files, dwarf_unit *skeleton);
void split_close(split_files *files);

#endif
