void work_in_c(long rounds);
void call_back(void);
void fromC(void);

__attribute__((noinline)) void work_in_c(long rounds)
{
    for (volatile long i = 0; i < rounds; i++)
        continue;
}

void call_back(void)
{
    fromC();
    work_in_c(1000000);
    __asm__ volatile("");
}
