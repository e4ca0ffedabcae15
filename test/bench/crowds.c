/* Crowds for `lapse record`: `crowds busy|idle|processes COUNT`. The recorder is a command's parent, so this
 * prints what its parent has used, after the first half of the work and after all of it. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { HALF_SECONDS = 2, STACK_BYTES = 64 * 1024, LINE_BYTES = 256 };

static double seconds_on(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static double recorder_seconds(void)
{
    clockid_t clock;
    if (clock_getcpuclockid(getppid(), &clock) != 0)
        abort();
    return seconds_on(clock);
}

static double recorder_megabytes(void)
{
    char line[LINE_BYTES];
    snprintf(line, sizeof line, "/proc/%d/status", getppid());
    FILE *status = fopen(line, "r");
    while (status && fgets(line, sizeof line, status))
        if (strncmp(line, "VmRSS:", strlen("VmRSS:")) == 0) {
            fclose(status);
            return strtod(line + strlen("VmRSS:"), NULL) / 1024;
        }
    abort();
}

static void *spin(void *unused)
{
    for (volatile unsigned turns = 0;; turns++)
        continue;
    return unused;
}

static void *idle(void *unused)
{
    pause();
    return unused;
}

static void start_threads(void *(*work)(void *), long count)
{
    pthread_t thread;
    pthread_attr_t small;
    pthread_attr_init(&small);
    pthread_attr_setstacksize(&small, STACK_BYTES);
    for (long i = 0; i < count; i++)
        if (pthread_create(&thread, &small, work, NULL) != 0)
            abort();
}

static void run_processes(long count)
{
    for (long i = 0; i < count; i++) {
        if (fork() == 0)
            _exit(execl("/bin/true", "true", (char *)NULL));
        wait(NULL);
    }
}

int main(int count, char **words)
{
    if (count != 3)
        return 2;
    const long size = strtol(words[2], NULL, 10);
    const int has_threads = strcmp(words[1], "processes") != 0;
    const double start = seconds_on(CLOCK_MONOTONIC), used = recorder_seconds();
    double megabytes[2];
    if (has_threads) {
        start_threads(strcmp(words[1], "busy") == 0 ? spin : idle, size);
        start_threads(spin, 1);
    }
    for (int half = 0; half < 2; half++) {
        if (has_threads)
            sleep(HALF_SECONDS);
        else
            run_processes(size / 2);
        megabytes[half] = recorder_megabytes();
    }
    printf("recorder percent %f early_mb %f late_mb %f\n",
           100 * (recorder_seconds() - used) / (seconds_on(CLOCK_MONOTONIC) - start), megabytes[0],
           megabytes[1]);
    return 0;
}
