/* Corrects the activities of samples and the causes of their waits, once their stacks have names. These jump
 * to the failure of the profile's arena when memory runs out. */
#ifndef LAPSE_PROFILE_CAUSES_H
#define LAPSE_PROFILE_CAUSES_H

#include "stdlib-profile/profile.h"

/* For a profile from the recorder, which cannot see them itself. */
void causes_read_recorded(lapse_profile *profile);
void causes_tag_adapters(lapse_profile *profile);

#endif
