#ifndef STEWARD_TRAY_AREA_H
#define STEWARD_TRAY_AREA_H

// The tray's place in the taskbar's notification area.

#include "report.h"
#include "win/api.h"

#include <shellapi.h>

typedef NOTIFYICONDATAW Area;

// The window gets `message` with a NIN_ or mouse message in LOWORD(lParam), and a point in wParam.
Area area_new(HWND window, UINT message);
// Adds the icon or changes it. It fails while there is no taskbar.
bool area_show(Area *area, Health health, const char *tip);
void area_announce(const Area *area, const Announcement *announcement);
// Hands the keyboard back to the icon.
void area_focus(Area *area);
void area_remove(Area *area);
// Copies text into a field of `size` characters, with an ellipsis if it has to be cut.
void area_fit(wchar_t *field, size_t size, const char *text);

#endif
