#ifndef STEWARD_DAEMON_SURVEY_H
#define STEWARD_DAEMON_SURVEY_H

// One look at the files of a `restart_on_change`. It blocks.

#include "config/process.h"
#include "win/folder_watch.h"

enum { SURVEY_FOLDERS_MAX = 20000 };

typedef VEC(FolderWatch *) FolderWatches;

typedef struct {
    uint64_t fingerprint;  // of their names, sizes and times
    uint64_t identity;     // of the folders that are watched
    FolderWatches watches; // NULL for a place that cannot be watched
    VEC(uint64_t) parts; // of the fingerprint, by pattern. One that is out of reach keeps its last.
    Error fault;         // why one is, or empty
    bool is_cut_short;   // a tree has too many folders
} Survey;

void survey_perform(Loop *loop, const Patterns *patterns, Survey *survey);
// Whether the names still lead to the folders that it watched. A watch follows a folder that is
// renamed, and says nothing of the one that takes its place.
bool survey_is_current(const Patterns *patterns, const Survey *survey);
void survey_close_watches(FolderWatches *watches);

#endif
