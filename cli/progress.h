/* One line on a terminal that says what is being done, once the work has taken a second. */
#ifndef LAPSE_CLI_PROGRESS_H
#define LAPSE_CLI_PROGRESS_H

void progress_say(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* Erases the line. Call it before printing anything else. */
void progress_end(void);

#endif
