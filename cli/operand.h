/* Catches a file that was meant for another subcommand, before it is parsed as source. */
#ifndef LAPSE_CLI_OPERAND_H
#define LAPSE_CLI_OPERAND_H

#include "cli/options.h"

#include <stdbool.h>

/* Refuses a native program or a saved profile, naming the subcommand that takes it. Otherwise says whether
 * the file looks readable. It takes nothing out of a pipe. */
bool operand_check_source(const Command *command, const char *path);

#endif
