#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static char *make_text(size_t size)
{
    char *text = calloc(size + 1, 1);
    for (size_t i = 0; i < size; i++)
        text[i] = i % 6 == 5 ? ' ' : (char)('a' + i * 7 % 26);
    return text;
}

static void shout(char *text)
{
    for (size_t i = 0; i < strlen(text); i++) /* fault in shout */
        text[i] = (char)toupper(text[i]);
}

int main(void)
{
    char *text = make_text(150000);
    shout(text);
    printf("%.20s\n", text);
    free(text);
}
