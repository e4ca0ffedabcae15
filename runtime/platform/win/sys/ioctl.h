#ifndef LAPSE_PLATFORM_IOCTL_H
#define LAPSE_PLATFORM_IOCTL_H

enum { TIOCGWINSZ };

struct winsize {
    unsigned short ws_row, ws_col;
};

int ioctl(int descriptor, int request, struct winsize *size);

#endif
