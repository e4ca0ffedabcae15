/* Built twice, with another name for INNER and nothing else changed. */
__attribute__((noinline)) static void INNER(void (*work)(void))
{
    work();
}

void call(void (*work)(void));
void call(void (*work)(void))
{
    INNER(work);
}
