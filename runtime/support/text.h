/* Text that lasts as long as the process. */
#ifndef LAPSE_SUPPORT_TEXT_H
#define LAPSE_SUPPORT_TEXT_H

/* Equal text gives the same pointer. Null if memory ran out. This takes LOCK_NAMES. */
const char *text_intern(const char *text);

#endif
