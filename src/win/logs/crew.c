#include "win/logs/crew.h"

#include "base/mem.h"
#include "win/api.h"
#include "win/clock.h"

#include <stdlib.h>

#define QUEUE_PATIENCE (SECOND / 10)

typedef struct Chore {
    LogCrew *crew;
    LoopCallback *work;
    void *context;
    Millis overdue_at;
    uint64_t shift; // in which it was given a thread
    struct Chore *next;
} Chore;

struct LogCrew {
    Loop *loop;
    SRWLOCK lock;
    Chore *first, *last; // those that wait
    uint64_t shift;      // a worker from an earlier one no longer counts, and leaves when it can
    unsigned workers;
    bool is_watched;
};

LogCrew *log_crew_new(Loop *loop)
{
    LogCrew *crew = NEW(LogCrew);
    crew->loop = loop;
    return crew;
}

static Chore *dequeue(LogCrew *crew)
{
    Chore *chore = crew->first;
    crew->first = chore ? chore->next : NULL;
    return chore;
}

// NULL dismisses the worker.
static Chore *next_chore(LogCrew *crew, uint64_t shift)
{
    AcquireSRWLockExclusive(&crew->lock);
    Chore *chore = NULL;
    if (shift == crew->shift) {
        chore = dequeue(crew);
        crew->workers -= chore == NULL;
    }
    ReleaseSRWLockExclusive(&crew->lock);
    return chore;
}

static void serve(void *context)
{
    Chore *chore = context;
    LogCrew *crew = chore->crew;
    for (uint64_t shift = chore->shift; chore; chore = next_chore(crew, shift)) {
        chore->work(chore->context);
        free(chore);
    }
}

static void hire_for_first(LogCrew *crew)
{
    Chore *chore = dequeue(crew);
    chore->shift = crew->shift;
    crew->workers++;
    loop_offload(crew->loop, serve, NULL, chore);
}

// Replaces a crew that lets a chore become overdue. Returns how long until another may be, or 0.
static Millis inspect(LogCrew *crew)
{
    AcquireSRWLockExclusive(&crew->lock);
    Millis now = clock_now();
    while (crew->first && (crew->workers < LOG_CREW_SIZE || crew->first->overdue_at <= now)) {
        if (crew->workers == LOG_CREW_SIZE) {
            crew->shift++;
            crew->workers = 0;
        }
        hire_for_first(crew);
    }
    crew->is_watched = crew->first != NULL;
    Millis pause = crew->first ? crew->first->overdue_at - now : 0;
    ReleaseSRWLockExclusive(&crew->lock);
    return pause;
}

// On a thread rather than by a timer of the loop, which waits for the logs as Steward ends.
static void watch(void *crew)
{
    for (Millis pause = 0; (pause = inspect(crew)) > 0;) {
        clock_sleep(pause);
    }
}

void log_crew_assign(LogCrew *crew, LoopCallback *work, void *context)
{
    Chore *chore = NEW(Chore);
    *chore = (Chore){crew, work, context, clock_now() + QUEUE_PATIENCE};
    AcquireSRWLockExclusive(&crew->lock);
    *(crew->first ? &crew->last->next : &crew->first) = chore;
    crew->last = chore;
    if (crew->workers < LOG_CREW_SIZE) {
        hire_for_first(crew);
    } else if (!crew->is_watched) {
        crew->is_watched = true;
        loop_offload(crew->loop, watch, NULL, crew);
    }
    ReleaseSRWLockExclusive(&crew->lock);
}
