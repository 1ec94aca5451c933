#include "crew.h"

#include "base/text.h"
#include "notify.h"
#include "token.h"
#include "win/api.h"
#include "win/clock.h"
#include "win/fatal.h"
#include "win/host.h"

#include <process.h>
#include <stdatomic.h>
#include <stdlib.h>

#define STOP_TIMEOUT_DEFAULT (30 * SECOND)
#define LOGGING_PATIENCE (5 * SECOND)
#define HEARTBEAT_GAP_MIN ((Millis)50)

static struct {
    HANDLE stop, dismissal;
    Millis stop_timeout;
    SRWLOCK lock; // for the tokens, and the three fields after them
    StewardToken tokens[STEWARD_WORKERS_MAX + 1];
    size_t count, running;
    size_t unready; // how many, started or not, the program's readiness still waits for
    Millis last_heartbeat;
    // Only the thread in crew_run uses the rest.
    Millis deadline;
    CrewResult result;
} crew = {.lock = SRWLOCK_INIT, .deadline = NEVER};

void crew_init(const StewardProgram *program)
{
    crew.stop_timeout = crew_stop_timeout(program);
    crew.stop = CreateEventW(NULL, TRUE, FALSE, NULL);
    crew.dismissal = CreateEventW(NULL, TRUE, FALSE, NULL);
    if (!crew.stop || !crew.dismissal) {
        fatal_exit("cannot create an event");
    }
}

// The watch logs too, and so a stalled disk or console would keep it from its own deadline.
static DWORD WINAPI end_if_stuck(void *unused)
{
    (void)unused;
    DWORD patience = (DWORD)MIN(crew.stop_timeout + LOGGING_PATIENCE, (Millis)INFINITE);
    return WaitForSingleObject(crew.dismissal, patience) == WAIT_TIMEOUT &&
           TerminateProcess(GetCurrentProcess(), EXIT_FAILURE);
}

static void post_guard(void)
{
    static atomic_flag is_posted = ATOMIC_FLAG_INIT;
    if (!atomic_flag_test_and_set(&is_posted)) {
        HANDLE guard = CreateThread(NULL, 0, end_if_stuck, NULL, 0, NULL);
        win_close(&guard);
    }
}

void crew_ask_to_stop(void)
{
    post_guard();
    SetEvent(crew.stop);
}

void crew_dismiss(void)
{
    SetEvent(crew.dismissal);
}

bool crew_has_stragglers(void)
{
    return crew.running > 0;
}

Millis crew_stop_timeout(const StewardProgram *program)
{
    return program->stop_timeout_ms ? program->stop_timeout_ms : STOP_TIMEOUT_DEFAULT;
}

void *steward_stop_handle(const StewardToken *token)
{
    (void)token;
    return crew.stop;
}

bool steward_sleep(const StewardToken *token, uint32_t milliseconds)
{
    return WaitForSingleObject(steward_stop_handle(token), milliseconds) == WAIT_TIMEOUT;
}

bool steward_stopping(const StewardToken *token)
{
    return !steward_sleep(token, 0);
}

static void count_as_ready(bool *is_ready)
{
    AcquireSRWLockExclusive(&crew.lock);
    bool was_last = !*is_ready && --crew.unready == 0;
    *is_ready = true;
    ReleaseSRWLockExclusive(&crew.lock);
    if (was_last && !steward_stopping(NULL)) {
        steward_log(NULL, STEWARD_INFO, "ready");
        notify_ready();
    }
}

void steward_ready(StewardToken *token)
{
    count_as_ready(&token->is_ready);
}

// With the lock held. One busy worker must not hide another that hangs, so Steward hears of a
// heartbeat only when each that gives them has given one.
static bool complete_round(Millis now)
{
    bool is_complete = now - crew.last_heartbeat >= HEARTBEAT_GAP_MIN;
    for (size_t i = 0; is_complete && i < crew.count; i++) {
        is_complete = !crew.tokens[i].thread || crew.tokens[i].beat != BEAT_OWED;
    }
    for (size_t i = 0; is_complete && i < crew.count; i++) {
        crew.tokens[i].beat = crew.tokens[i].beat == BEATS_NEVER ? BEATS_NEVER : BEAT_OWED;
    }
    crew.last_heartbeat = is_complete ? now : crew.last_heartbeat;
    return is_complete;
}

void steward_heartbeat(StewardToken *token)
{
    AcquireSRWLockExclusive(&crew.lock);
    token->last_beat = clock_now();
    token->beat = BEAT_GIVEN;
    bool is_news = complete_round(token->last_beat);
    ReleaseSRWLockExclusive(&crew.lock);
    if (is_news) {
        notify_heartbeat();
    }
}

static bool is_stop_under_way(void)
{
    return crew.deadline != NEVER;
}

static void begin_stop(void)
{
    crew.deadline = clock_now() + crew.stop_timeout;
    host_stop();
}

// A worker may act on a request before the watch has woken for it.
static void heed_request(void)
{
    if (!is_stop_under_way() && steward_stopping(NULL)) {
        crew.result.was_asked = true;
        begin_stop();
        steward_log(NULL, STEWARD_INFO, "stopping");
    }
}

static void fail(const StewardToken *token, uint32_t code, const char *format, ...)
    PRINTF_LIKE(3, 4);

static void fail(const StewardToken *token, uint32_t code, const char *format, ...)
{
    post_guard();
    va_list values;
    va_start(values, format);
    char *cause = text_vformat(format, values);
    va_end(values);
    steward_log(token, STEWARD_ERROR, "%s", cause);
    free(cause);
    crew.result.code = crew.result.code ? crew.result.code : code;
    if (!is_stop_under_way()) {
        begin_stop();
    }
}

static unsigned __stdcall work(void *context)
{
    StewardToken *token = context;
    int code = token->worker.run(token, token->worker.context);
    token->has_returned = true;
    return (unsigned)code;
}

static void start(const StewardWorker *worker)
{
    AcquireSRWLockExclusive(&crew.lock);
    StewardToken *token = &crew.tokens[crew.count++];
    *token = (StewardToken){
        .worker = *worker, .is_ready = !worker->reports_ready, .last_beat = clock_now()};
    token->thread = (HANDLE)_beginthreadex(NULL, 0, work, token, 0, NULL);
    ReleaseSRWLockExclusive(&crew.lock);
    if (token->thread) {
        crew.running++;
    } else {
        fail(token, EXIT_FAILURE, "cannot start: the system has no thread to give");
    }
}

static void reap(StewardToken *token)
{
    DWORD code = 0;
    GetExitCodeThread(token->thread, &code);
    AcquireSRWLockExclusive(&crew.lock);
    win_close(&token->thread);
    ReleaseSRWLockExclusive(&crew.lock);
    crew.running--;
    if (!token->has_returned) {
        fail(token, code ? code : EXIT_FAILURE,
             "died: its thread ended before its function returned");
    } else if (code) {
        fail(token, code, "failed with code %lu", code);
    } else {
        steward_ready(token);
    }
}

// Fails a worker whose heartbeat is overdue. Returns when the next one may be.
static Millis check_watchdogs(void)
{
    Millis next = NEVER;
    for (size_t i = 0; !is_stop_under_way() && i < crew.count; i++) {
        const StewardToken *token = &crew.tokens[i];
        Millis patience = token->worker.watchdog_ms;
        AcquireSRWLockShared(&crew.lock);
        Millis due = token->thread && patience ? token->last_beat + patience : NEVER;
        ReleaseSRWLockShared(&crew.lock);
        if (due <= clock_now()) {
            fail(token, EXIT_FAILURE, "hangs: no heartbeat for %s", duration_text(patience).text);
        }
        next = MIN(next, due);
    }
    return next;
}

// Returns a worker whose thread has ended, or NULL after a request to stop or at that time.
static StewardToken *await_news(Millis until)
{
    HANDLE handles[COUNT_OF(crew.tokens) + 1];
    StewardToken *owners[COUNT_OF(handles)] = {0};
    DWORD count = 0;
    for (size_t i = 0; i < crew.count; i++) {
        if (crew.tokens[i].thread) {
            owners[count] = &crew.tokens[i];
            handles[count++] = crew.tokens[i].thread;
        }
    }
    if (!is_stop_under_way()) {
        handles[count++] = crew.stop;
    }
    Millis left = until - clock_now();
    DWORD index = WaitForMultipleObjects(count, handles, FALSE, (DWORD)MIN(MAX(left, 0), DAY));
    if (index == WAIT_FAILED) {
        fatal_exit("cannot wait for the workers: one has closed a handle that was not its own");
    }
    return index < count ? owners[index] : NULL;
}

static void watch(void)
{
    while (crew.running > 0 && clock_now() < crew.deadline) {
        Millis until = check_watchdogs();
        if (is_stop_under_way()) {
            host_checkpoint();
            until = MIN(crew.deadline, clock_now() + HOST_CHECKPOINT_INTERVAL);
        }
        StewardToken *ended = await_news(until);
        heed_request();
        if (ended) {
            reap(ended);
        }
    }
    for (size_t i = 0; i < crew.count; i++) {
        if (crew.tokens[i].thread) {
            fail(&crew.tokens[i], EXIT_FAILURE, "did not stop within %s",
                 duration_text(crew.stop_timeout).text);
        }
    }
}

static void start_workers(const StewardProgram *program)
{
    crew.unready = 1; // for this function itself
    for (size_t i = 0; i < program->worker_count; i++) {
        crew.unready += program->workers[i].reports_ready;
    }
    for (size_t i = 0; !is_stop_under_way() && i < program->worker_count; i++) {
        start(&program->workers[i]);
    }
    count_as_ready(&(bool){false});
}

CrewResult crew_run(const StewardProgram *program)
{
    if (program->prepare) {
        start(&(StewardWorker){"prepare", program->prepare, program->context});
        watch();
    }
    if (!is_stop_under_way()) {
        start_workers(program);
        watch();
    }
    return crew.result;
}
