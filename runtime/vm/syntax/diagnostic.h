/* Messages about a place in the source. Each gives the file, the line, the column and the line's text. */
#ifndef LAPSE_VM_SYNTAX_DIAGNOSTIC_H
#define LAPSE_VM_SYNTAX_DIAGNOSTIC_H

#include "runtime/vm/source.h"

/* Control characters and invalid bytes come out escaped. */
String *diagnostic_text(const Source *source, size_t offset, const char *message);

/* These raise ParseError. */
_Noreturn void diagnostic_raise(const Source *source, size_t offset, const char *message);
/* `feature` completes "Lapse does not support ...". */
_Noreturn void diagnostic_refuse(const Source *source, size_t offset, const char *feature);

#endif
