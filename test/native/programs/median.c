#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { READINGS = 4000 };

static void record_reading(char (*labels)[16], size_t count, int value)
{
    snprintf(labels[count], sizeof *labels, "%08d", value);
    qsort(labels, count + 1, sizeof *labels, (int (*)(const void *, const void *))strcmp); /* fault in record_reading, calling qsort */
}

int main(void)
{
    static char labels[READINGS][16];
    for (size_t i = 0; i < READINGS; i++)
        record_reading(labels, i, (int)(i * 7919 % 10007));
    puts(labels[READINGS / 2]);
}
