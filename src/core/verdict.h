#ifndef STEWARD_CORE_VERDICT_H
#define STEWARD_CORE_VERDICT_H

// Judges a run that is over: was it a failure, and when comes the next?

#include "base/random.h"
#include "core/process.h"

// A run this long forgives all earlier ones.
#define STABLE_RUN MINUTE

typedef struct {
    bool failed;
    Phase next;   // BACKOFF, EXITED or FATAL
    Millis delay; // BACKOFF
} Verdict;

// Whether it exited by itself, with one of its exitcodes.
bool verdict_exit_is_expected(const Process *process);
// Whether the run went wrong by itself, even if a request has come since.
bool verdict_is_failure(const Process *process);
// Completes the reason of the run, now that its length and exit code are known.
void verdict_explain(Process *process);
// For a run that nobody asked to end. It updates the process's trouble.
Verdict verdict_reach(Process *process, Random *random);

#endif
