/* A library for the test host to load, run in and unload. */
void plugin_call(void (*callback)(void));

void plugin_call(void (*callback)(void))
{
    for (volatile int i = 0; i < 50; i++)
        callback();
}
