/* Built several times, into libraries that load at the same address and whose frames differ in size. */

#define JOIN(prefix, variant) prefix##variant
#define NAME(variant) JOIN(plugin_, variant)

void NAME(VARIANT)(void (*callback)(void));

void NAME(VARIANT)(void (*callback)(void))
{
    volatile char frame[VARIANT * 32];
    frame[0] = 0;
    callback();
    frame[1] = frame[0];
}
