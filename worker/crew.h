#ifndef STEWARD_WORKER_CREW_H
#define STEWARD_WORKER_CREW_H

// The workers' threads, and the watch that is kept over them. A process has one crew.

#include "base/units.h"
#include "steward_worker.h"

typedef struct {
    uint32_t code;  // of the first failure, or 0
    bool was_asked; // a stop was requested before any failure
} CrewResult;

// Before any other call.
void crew_init(const StewardProgram *program);
// Returns once every worker has ended, or the stop has timed out.
CrewResult crew_run(const StewardProgram *program);
// From any thread, at any time.
void crew_ask_to_stop(void);
// After the last log line. Until then, a stop that overruns by a few seconds ends the process.
void crew_dismiss(void);
// Whether a worker outlasted the stop.
bool crew_has_stragglers(void);

Millis crew_stop_timeout(const StewardProgram *program);

#endif
