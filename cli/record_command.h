/* `lapse record`: profiles a native program that knows nothing of Lapse. */
#ifndef LAPSE_CLI_RECORD_COMMAND_H
#define LAPSE_CLI_RECORD_COMMAND_H

int record_command(int argc, char **argv);

#endif
