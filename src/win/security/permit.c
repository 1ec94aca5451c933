#include "win/security/permit.h"

#include "win/api.h"
#include "win/file.h"
#include "win/security/acl.h"
#include "win/security/groups.h"
#include "win/security/identity.h"
#include "win/security/places.h"
#include "win/security/sid.h"

#include <aclapi.h>

enum { RIGHTS_ANY_WRITE = RIGHTS_CHANGE | FILE_WRITE_ATTRIBUTES | FILE_WRITE_EA };

// One file's permissions while they are being changed.
typedef struct {
    const char *path;
    HANDLE file;
    bool hands_down; // new entries to what a folder holds
    Acl before;
    PSECURITY_DESCRIPTOR descriptor;
    ACL *list;      // within `descriptor`, or `rebuilt`
    ACL *rebuilt;   // or NULL
    PSID new_owner; // or NULL
    SECURITY_DESCRIPTOR_CONTROL control;
} Edit;

static bool check(const Edit *edit, DWORD code, Error *error)
{
    if (code == ERROR_SUCCESS) {
        return true;
    }
    win_fail(error, code, "cannot change the permissions of %s", edit->path);
    if (code == ERROR_ACCESS_DENIED || code == ERROR_INVALID_OWNER) {
        error_advise(error,
                     "Use an elevated prompt. If this is one, first run `takeown /a /f \"%s\"` and "
                     "`icacls \"%s\" /grant *" SID_ADMINISTRATORS ":F`",
                     edit->path, edit->path);
    }
    return false;
}

static bool check_not_redirected(const Edit *edit, Error *error)
{
    char *real = place_of_handle(edit->file);
    bool ok = !real || text_equal_nocase(real, edit->path) ||
              error_set(error, "will not change %s: it now leads to %s", edit->path, real);
    free(real);
    return ok;
}

// Close it whatever the result.
static bool edit_open(Edit *edit, const char *path, DWORD access, Error *error)
{
    *edit = (Edit){.path = path, .hands_down = file_kind(path) == PATH_FOLDER};
    edit->file = place_open(path, WRITE_DAC | access);
    if (!edit->file) {
        return check(edit, GetLastError(), error);
    }
    if (!check_not_redirected(edit, error) ||
        !acl_of_handle(edit->file, path, &edit->before, error)) {
        return false;
    }
    DWORD code = GetSecurityInfo(edit->file, SE_FILE_OBJECT, DACL_SECURITY_INFORMATION, NULL, NULL,
                                 &edit->list, NULL, &edit->descriptor);
    if (code == ERROR_SUCCESS) {
        GetSecurityDescriptorControl(edit->descriptor, &edit->control, &(DWORD){0});
    }
    return check(edit, code, error);
}

static void edit_close(Edit *edit)
{
    LocalFree(edit->new_owner);
    LocalFree(edit->rebuilt);
    LocalFree(edit->descriptor);
    acl_free(&edit->before);
    win_close(&edit->file);
}

static bool edit_entry(Edit *edit, ACCESS_MODE mode, const char *sid, DWORD rights, Error *error)
{
    PSID binary = sid_binary(sid, error);
    if (!binary) {
        return false;
    }
    EXPLICIT_ACCESS_W entry = {rights, mode,
                               edit->hands_down ? SUB_CONTAINERS_AND_OBJECTS_INHERIT : 0};
    BuildTrusteeWithSidW(&entry.Trustee, binary);
    ACL *list = NULL;
    DWORD code = SetEntriesInAclW(1, &entry, edit->list, &list);
    if (code == ERROR_SUCCESS) {
        LocalFree(edit->rebuilt);
        edit->list = edit->rebuilt = list;
    }
    LocalFree(binary);
    return check(edit, code, error);
}

static bool edit_save(const Edit *edit, Error *error)
{
    SECURITY_INFORMATION parts = DACL_SECURITY_INFORMATION;
    parts |= edit->control & SE_DACL_PROTECTED ? PROTECTED_DACL_SECURITY_INFORMATION
                                               : UNPROTECTED_DACL_SECURITY_INFORMATION;
    parts |= edit->new_owner ? OWNER_SECURITY_INFORMATION : 0;
    DWORD code =
        SetSecurityInfo(edit->file, SE_FILE_OBJECT, parts, edit->new_owner, NULL, edit->list, NULL);
    return check(edit, code, error);
}

// For an entry that nothing inherits. SetSecurityInfo would rewrite every file below all the same,
// and this may be a whole profile.
static bool edit_save_in_place(const Edit *edit, Error *error)
{
    SECURITY_DESCRIPTOR descriptor = {
        .Revision = SECURITY_DESCRIPTOR_REVISION,
        .Control = SE_DACL_PRESENT | SE_DACL_AUTO_INHERIT_REQ |
                   (edit->control & (SE_DACL_PROTECTED | SE_DACL_AUTO_INHERITED)),
        .Dacl = edit->list,
    };
    return SetKernelObjectSecurity(edit->file, DACL_SECURITY_INFORMATION, &descriptor) ||
           check(edit, GetLastError(), error);
}

static bool is_hidden_from(const char *folder, const Texts *sids)
{
    Acl acl;
    bool hidden = acl_of_path(folder, &acl, &(bool){0}, &(Error){0}) &&
                  (acl_rights(&acl, sids) & RIGHTS_LOOK) != RIGHTS_LOOK;
    acl_free(&acl);
    return hidden;
}

static bool reveal(const char *folder, const char *sid, Error *error)
{
    Edit edit;
    bool ok = edit_open(&edit, folder, 0, error);
    edit.hands_down = false;
    ok = ok && edit_entry(&edit, GRANT_ACCESS, sid, RIGHTS_LOOK, error) &&
         edit_save_in_place(&edit, error);
    edit_close(&edit);
    return ok;
}

static bool reveal_route(const char *path, const char *sid, bool *changed, Error *error)
{
    Texts sids = {0};
    groups_add_of_account(sid, &sids);
    Texts route = place_route(path);
    bool ok = true;
    for (size_t i = 1; ok && i < route.count; i++) {
        if (is_hidden_from(route.items[i], &sids)) {
            ok = reveal(route.items[i], sid, error);
            *changed = true;
        }
    }
    texts_free(&route);
    texts_free(&sids);
    return ok;
}

static bool is_granted(const Edit *edit, const char *sid, uint32_t rights)
{
    for (size_t i = 0; i < edit->before.entries.count; i++) {
        const Ace *ace = &edit->before.entries.items[i];
        if (ace->allows && ace->applies && (ace->handed_down || !edit->hands_down) &&
            text_equal(ace->sid, sid) && (ace->rights & rights) == rights) {
            return true;
        }
    }
    // Without a list everyone may do anything, and making one would shut the others out.
    return !edit->list;
}

bool permit_grant(const char *path, const char *sid, bool write, bool *changed, Error *error)
{
    uint32_t rights = write ? RIGHTS_MODIFY : RIGHTS_RUN;
    Edit edit;
    bool ok = edit_open(&edit, path, 0, error);
    *changed = ok && !is_granted(&edit, sid, rights);
    if (*changed) {
        ok = edit_entry(&edit, GRANT_ACCESS, sid, rights, error) && edit_save(&edit, error);
    }
    edit_close(&edit);
    return ok && reveal_route(path, sid, changed, error);
}

bool permit_revoke(const char *path, const char *sid, bool *changed, Error *error)
{
    Edit edit;
    bool ok = edit_open(&edit, path, 0, error);
    *changed = false;
    for (size_t i = 0; ok && edit.list && i < edit.before.entries.count; i++) {
        const Ace *ace = &edit.before.entries.items[i];
        *changed = *changed || (ace->allows && !ace->inherited && text_equal(ace->sid, sid));
    }
    if (*changed) {
        ok = edit_entry(&edit, REVOKE_ACCESS, sid, 0, error) && edit_save(&edit, error);
    }
    edit_close(&edit);
    return ok;
}

// Makes every entry the file's own, and takes writing out of those of outsiders. Returns whether
// any had it.
static bool take_out_writing(ACL *list, const Texts *trusted)
{
    bool found = false;
    for (DWORD i = list->AceCount; i-- > 0;) {
        ACCESS_ALLOWED_ACE *ace = NULL;
        GetAce(list, i, (void **)&ace);
        ace->Header.AceFlags &= (BYTE)~INHERITED_ACE;
        bool allows = ace->Header.AceType == ACCESS_ALLOWED_ACE_TYPE ||
                      ace->Header.AceType == ACCESS_ALLOWED_CALLBACK_ACE_TYPE;
        char *sid = allows ? sid_text(&ace->SidStart, &(Error){0}) : NULL;
        DWORD rights = acl_spell_out(ace->Mask);
        if (sid && acl_is_outsider(sid, trusted) && (rights & RIGHTS_CHANGE)) {
            found = true;
            ace->Mask = rights & ~(DWORD)RIGHTS_ANY_WRITE;
            if (!(ace->Mask & FILE_READ_DATA)) {
                DeleteAce(list, i);
            }
        }
        free(sid);
    }
    return found;
}

bool permit_protect(const char *path, const Texts *trusted, bool *changed, Error *error)
{
    Edit edit;
    bool ok = edit_open(&edit, path, WRITE_OWNER, error);
    if (ok && !edit.list) {
        ok = edit_entry(&edit, GRANT_ACCESS, SID_EVERYONE, RIGHTS_ALL, error);
    }
    if (ok && !sids_have(trusted, edit.before.owner)) {
        edit.new_owner = sid_binary(SID_ADMINISTRATORS, error);
        ok = edit.new_owner != NULL;
    }
    *changed = ok && (take_out_writing(edit.list, trusted) || edit.new_owner);
    if (*changed) {
        edit.control |= SE_DACL_PROTECTED;
        ok = edit_entry(&edit, GRANT_ACCESS, SID_SYSTEM, RIGHTS_ALL, error) &&
             edit_entry(&edit, GRANT_ACCESS, SID_ADMINISTRATORS, RIGHTS_ALL, error) &&
             edit_save(&edit, error);
    }
    edit_close(&edit);
    return ok;
}
