/* What Julia's functions and files are called in reports, and whose they are. */
#ifndef LAPSE_READERS_JULIA_NAMES_H
#define LAPSE_READERS_JULIA_NAMES_H

#include "runtime/process/describe.h"

extern const code_language julia_language;

#endif
