/* The fixed parts of the page. The build makes them from the files beside this one. */
#ifndef LAPSE_PROFILE_HTML_PAGE_PARTS_H
#define LAPSE_PROFILE_HTML_PAGE_PARTS_H

extern const char PAGE_STYLE[], PAGE_BODY[], PAGE_SCRIPT[];

#endif
