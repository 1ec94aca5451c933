#include "daemon/shelves.h"

#include "base/path.h"
#include "base/product.h"
#include "base/utf8.h"
#include "config/glob.h"
#include "config/scan.h"
#include "win/clock.h"
#include "win/file.h"
#include "win/listing.h"

#include <inttypes.h>
#include <string.h>

#define WORKING "working"
#define REPORT_SUFFIX ".reason.txt"
#define BUSY_PAUSE (SECOND / 10)
enum { BUSY_ATTEMPTS = 20, NAME_ATTEMPTS = 100, STEM_SIZE_MAX = 200 };

typedef struct {
    const Patterns *patterns;
    Arrivals *arrivals;
} Look;

// A link could hand the program a file that its maker may not read.
static void see(void *context, const ListingEntry *entry)
{
    const Look *look = context;
    if (entry->is_folder || entry->is_link || entry->is_hidden) {
        return;
    }
    for (size_t i = 0; i < look->patterns->count; i++) {
        if (glob_matches(look->patterns->items[i], entry->name)) {
            arrivals_see(look->arrivals, entry->name, entry->size, entry->written);
            return;
        }
    }
}

static bool look_at(const char *folder, const ProcessConfig *config, Arrivals *arrivals, Millis now,
                    Error *error)
{
    arrivals_begin_look(arrivals);
    bool ok = listing_visit(folder, see, &(Look){&config->watch_pattern, arrivals}, error);
    arrivals_end_look(arrivals, now);
    return ok;
}

bool shelves_look(const ProcessConfig *config, Arrivals *arrivals, Error *error)
{
    return look_at(config->watch_folder, config, arrivals, clock_now(), error) ||
           error_advise(error, "Create the watch_folder, or run: steward grant \"%s\" --write%s",
                        config->watch_folder, instance_option());
}

void shelves_list_claimed(const ProcessConfig *config, Texts *paths)
{
    char *folder = path_resolve(config->watch_folder, WORKING);
    Arrivals claimed = {0};
    // They were complete when they were claimed, so the two looks need no time between them.
    if (look_at(folder, config, &claimed, 0, &(Error){0}) && claimed.total > 0) {
        look_at(folder, config, &claimed, ARRIVAL_QUIET_TIME, &(Error){0});
    }
    for (const Arrival *file = NULL; (file = arrivals_take(&claimed));) {
        VEC_PUSH(paths, path_resolve(folder, file->name));
    }
    arrivals_free(&claimed);
    free(folder);
}

static MoveResult take_in(const char *folder, const Arrival *file, const char *to, Error *error)
{
    char *from = path_resolve(folder, file->name);
    ListingEntry seen = {.size = file->size, .written = file->written};
    MoveResult result = listing_move(from, to, &seen, error);
    // NTFS allows half a surrogate pair in a name, which UTF-8 cannot spell.
    if (result == MOVE_GONE && strstr(file->name, REPLACEMENT_CHARACTER)) {
        result = MOVE_FAILED;
        error_set(error, "cannot move %s: its name is not valid Unicode. Rename it", from);
    }
    free(from);
    return result;
}

char *shelves_claim(const ProcessConfig *config, Arrivals *arrivals, Error *error)
{
    char *shelf = path_resolve(config->watch_folder, WORKING);
    char *claimed = NULL;
    bool ok = arrivals->ready.count > 0 && listing_ensure_plain_folder(shelf, error);
    for (const Arrival *file = NULL; ok && !claimed && (file = arrivals_take(arrivals));) {
        char *to = path_resolve(shelf, file->name);
        Error cause;
        MoveResult result = take_in(config->watch_folder, file, to, &cause);
        claimed = result == MOVE_DONE ? text_copy(to) : NULL;
        arrivals->total -= result == MOVE_DONE || result == MOVE_GONE;
        if (result == MOVE_FAILED) {
            *error = cause;
        }
        free(to);
    }
    arrivals->ready.count = ok ? arrivals->ready.count : 0;
    free(shelf);
    return claimed;
}

// The first keeps its name. Later ones get the time, so that no search grows with their number.
static char *name_on_shelf(const char *shelf, const char *name, int attempt)
{
    const char *extension = path_extension(name);
    size_t stem = utf8_whole_length(name, MIN(strlen(name) - strlen(extension), STEM_SIZE_MAX));
    return attempt == 0 ? text_format("%s\\%s", shelf, name)
                        : text_format("%s\\%.*s.%" PRId64 "%.20s", shelf, (int)stem, name,
                                      clock_wall() + attempt, extension);
}

// The report comes first, so that no failed file is ever without one.
static MoveResult put_on_shelf(const char *path, const char *to, const char *report, Error *error)
{
    if (!report) {
        return listing_move(path, to, NULL, error);
    }
    char *beside = text_format("%s" REPORT_SUFFIX, to);
    bool is_free = file_kind(to) == PATH_MISSING && file_kind(beside) == PATH_MISSING;
    MoveResult result = is_free ? MOVE_FAILED : MOVE_TAKEN;
    if (is_free && listing_create(beside, report, error)) {
        result = listing_move(path, to, NULL, error);
        if (result != MOVE_DONE) {
            file_delete(beside, &(Error){0});
        }
    }
    free(beside);
    return result;
}

// A program may well have moved or deleted its file itself.
bool shelves_file(const char *path, const char *report, bool patiently, Error *error)
{
    char *shelf = path_resolve(path, report ? "..\\..\\failed" : "..\\..\\done");
    MoveResult result = listing_ensure_plain_folder(shelf, error) ? MOVE_TAKEN : MOVE_FAILED;
    for (int attempt = 0; result == MOVE_TAKEN && attempt < NAME_ATTEMPTS; attempt++) {
        char *to = name_on_shelf(shelf, path_name(path), attempt);
        result = put_on_shelf(path, to, report, error);
        for (int wait = 0; patiently && result == MOVE_BUSY && wait < BUSY_ATTEMPTS; wait++) {
            clock_sleep(BUSY_PAUSE);
            result = put_on_shelf(path, to, report, error);
        }
        free(to);
    }
    free(shelf);
    return result == MOVE_DONE || result == MOVE_GONE;
}
