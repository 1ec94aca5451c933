#include "area.h"

#include "icon.h"

#include <stdlib.h>
#include <wchar.h>

Area area_new(HWND window, UINT message)
{
    return (Area){.cbSize = sizeof(Area),
                  .hWnd = window,
                  .uID = 1,
                  .uFlags = NIF_MESSAGE | NIF_ICON | NIF_TIP | NIF_SHOWTIP,
                  .uCallbackMessage = message,
                  .uVersion = NOTIFYICON_VERSION_4};
}

void area_fit(wchar_t *field, size_t size, const char *text)
{
    wchar_t *whole = wide(text);
    size_t length = wcslen(whole);
    if (length >= size) {
        length = IS_HIGH_SURROGATE(whole[size - 3]) ? size - 2 : size - 1;
        whole[length - 1] = L'\u2026';
    }
    wmemcpy(field, whole, length);
    field[length] = L'\0';
    free(whole);
}

static int icon_size(void)
{
    UINT dpi = GetDpiForWindow(FindWindowW(L"Shell_TrayWnd", NULL));
    return GetSystemMetricsForDpi(SM_CXSMICON, dpi ? dpi : GetDpiForSystem());
}

bool area_show(Area *area, Health health, const char *tip)
{
    area->hIcon = icon_draw(health, icon_size());
    area_fit(area->szTip, COUNT_OF(area->szTip), tip);
    bool is_shown = Shell_NotifyIconW(NIM_MODIFY, area) || Shell_NotifyIconW(NIM_ADD, area);
    // An addition that timed out may have happened all the same, so the version is always set.
    is_shown = is_shown && Shell_NotifyIconW(NIM_SETVERSION, area);
    DestroyIcon(area->hIcon); // the taskbar has made a copy
    area->hIcon = NULL;
    return is_shown;
}

void area_announce(const Area *area, const Announcement *announcement)
{
    Area balloon = *area;
    balloon.uFlags = NIF_INFO | NIF_SHOWTIP;
    balloon.dwInfoFlags = announcement->is_bad ? NIIF_ERROR : NIIF_INFO;
    area_fit(balloon.szInfoTitle, COUNT_OF(balloon.szInfoTitle), announcement->title);
    area_fit(balloon.szInfo, COUNT_OF(balloon.szInfo), announcement->text);
    Shell_NotifyIconW(NIM_MODIFY, &balloon);
}

void area_focus(Area *area)
{
    Shell_NotifyIconW(NIM_SETFOCUS, area);
}

void area_remove(Area *area)
{
    Shell_NotifyIconW(NIM_DELETE, area);
}
