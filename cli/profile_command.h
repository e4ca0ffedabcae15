#ifndef LAPSE_CLI_PROFILE_COMMAND_H
#define LAPSE_CLI_PROFILE_COMMAND_H

/* `lapse profile`: runs a program unchanged, and prints a report to standard error however it ends. */
int profile_command(int argc, char **argv);

#endif
