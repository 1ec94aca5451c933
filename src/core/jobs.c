#include "core/jobs.h"

#include "base/text.h"
#include "core/alert.h"
#include "core/emit.h"
#include "core/lifecycle.h"
#include "core/operation.h"
#include "core/program.h"
#include "core/verdict.h"

// Timers follow the steady clock, so this is how soon a change of the wall clock, or a sleep, is
// noticed.
#define CLOCK_CHECK_INTERVAL MINUTE
// A clock that is set back further than this was wrong, and the schedule follows it.
#define SET_BACK_MAX (3 * HOUR)
#define HOURLY_SET_BACK_MAX MINUTE
#define FOLDER_RETRY_DELAY SECOND

static const Schedule *schedule_of(const Process *process)
{
    const ProcessConfig *config = process->config;
    return config->schedule.written ? &config->schedule : &config->restart_schedule;
}

static Millis next_after(const Core *core, const Process *process, Millis wall)
{
    return schedule_next(schedule_of(process), wall, core->zone);
}

static void follow_clock_back(Core *core, Process *process)
{
    Job *job = &process->job;
    Millis allowed = schedule_is_hourly(schedule_of(process)) ? HOURLY_SET_BACK_MAX : SET_BACK_MAX;
    if (core->wall < job->seen_wall - allowed) {
        emit_remark(core, process, "the clock was set back by %s; the schedule follows it",
                    duration_text(job->seen_wall - core->wall).text);
        job->due_wall = next_after(core, process, core->wall);
        job->seen_wall = core->wall;
    }
    job->seen_wall = MAX(job->seen_wall, core->wall);
}

static void await_due(Core *core, Process *process)
{
    Job *job = &process->job;
    if (!job->due_wall) {
        job->due_wall = next_after(core, process, MAX(core->wall, job->seen_wall));
    }
    follow_clock_back(core, process);
    process->timers[TIMER_SCHEDULE] =
        core->now + MIN(job->due_wall - core->wall, CLOCK_CHECK_INTERVAL);
}

// The time passed while it could not look: during its own last run, or before Steward started.
static void pass_over_due(Core *core, Process *process)
{
    Job *job = &process->job;
    const Run *last = history_last(&process->history);
    if (job->is_restored) {
        job->owed_wall = process->config->schedule_catch_up ? job->due_wall : job->owed_wall;
        emit_remark(core, process, "a run was due while Steward was not running, or paused; %s",
                    job->owed_wall ? "making it up" : "it is skipped, as schedule_catch_up is off");
    } else if (last && last->started_wall < job->due_wall) {
        emit_remark(core, process, "a run was skipped, as the one before was still going");
    }
    job->due_wall = 0;
}

static bool is_due(Core *core, Process *process)
{
    Job *job = &process->job;
    if (process->timers[TIMER_SCHEDULE] == NEVER) {
        if (job->due_wall && job->due_wall <= core->wall) {
            pass_over_due(core, process);
        }
        job->is_restored = false;
        await_due(core, process);
    }
    return job->owed_wall != 0;
}

void jobs_on_schedule(Core *core, Process *process)
{
    Job *job = &process->job;
    if (job->due_wall > core->wall) {
        await_due(core, process);
        return;
    }
    if (next_after(core, process, job->due_wall) <= core->wall - CLOCK_CHECK_INTERVAL) {
        emit_remark(core, process,
                    "sleep or a change of the clock passed several due times; they "
                    "count as one");
    }
    job->owed_wall = process->config->schedule.written ? job->due_wall : 0;
    job->due_wall = 0;
    await_due(core, process);
    if (!job->owed_wall) {
        process->wave = ++core->last_ticket;
        operation_renew(core, process, "by its restart_schedule");
    }
}

static bool has_file(Core *core, Process *process)
{
    if (!process->job.file && !process->task && process->timers[TIMER_PROBE] == NEVER) {
        task_begin(core, process, TASK_FETCH, NEVER);
    }
    return process->job.file != NULL;
}

bool jobs_have_work(Core *core, Process *process)
{
    const ProcessConfig *config = process->config;
    if (!process_config_is_job(config)) {
        return true;
    }
    if (config->watch_folder ? has_file(core, process) : is_due(core, process)) {
        return true;
    }
    const char *reason = config->watch_folder ? "waiting for a file" : "waiting for its schedule";
    reason = process->job.folder_fault ? process->job.folder_fault : reason;
    if (!text_equal(process->reason, reason)) {
        text_replace(&process->reason, reason);
    }
    process->is_stuck = process->job.folder_fault != NULL;
    process->job.is_idle = !process->is_stuck;
    emit_state(core, process);
    return false;
}

bool jobs_is_idle(const Process *process)
{
    return process->phase == PHASE_WAITING && process->job.is_idle && !process->job.owed_wall &&
           !process->job.file;
}

void jobs_begin(Process *process)
{
    process->job.owed_wall = 0;
}

// All of a program's processes share its folder, so the first that is wanted speaks for them.
static const Process *find_speaker(const Core *core, const Program *program)
{
    for (size_t i = 0; i < program->processes.count; i++) {
        if (core_wants(core, program->processes.items[i])) {
            return program->processes.items[i];
        }
    }
    return NULL;
}

void jobs_on_fetched(Core *core, Process *process, const News *news)
{
    Job *job = &process->job;
    bool speaks = process == find_speaker(core, process->program);
    bool was_faulty = job->folder_fault != NULL;
    if (news->ok && *news->text) {
        text_replace(&job->file, news->text);
        job->file_failures = 0;
        return;
    }
    text_replace(&job->folder_fault, news->ok ? NULL : news->text);
    if (!news->ok) {
        text_replace(&process->reason, news->text);
        process->timers[TIMER_PROBE] = core->now + FOLDER_RETRY_DELAY;
    }
    if (speaks && !news->ok && !was_faulty) {
        alert_failure(core, process);
    } else if (news->ok && was_faulty && !job->has_failed) {
        alert_recovery(core, process);
    }
}

void jobs_watch(Core *core, Process *process)
{
    const ProcessConfig *config = process->config;
    process->timers[TIMER_TIMEOUT] =
        config->timeout ? process->attempt.began + config->timeout : NEVER;
    process->timers[TIMER_SCHEDULE] = NEVER;
    if (config->restart_schedule.written) {
        process->job.due_wall = 0;
        await_due(core, process);
    }
}

void jobs_on_timeout(Core *core, Process *process)
{
    lifecycle_blame(process, ENDING_TIMEOUT, "ran past its timeout of %s",
                    duration_text(process->config->timeout).text);
    lifecycle_condemn(core, process);
}

// A file is not to blame if the command could not even start, or was stopped.
FileFate jobs_judge_file(const Process *process)
{
    const Run *run = &process->attempt.record;
    if (!process->job.file || run->pid == 0 || run->ending == ENDING_REQUESTED) {
        return FILE_STAYS;
    }
    if (verdict_exit_is_expected(process)) {
        return FILE_DONE;
    }
    return process->job.file_failures >= process->config->watch_retries ? FILE_FAILED : FILE_STAYS;
}

void jobs_interrupt(const Core *core, Process *process)
{
    Job *job = &process->job;
    text_replace(&job->file, NULL);
    text_replace(&job->folder_fault, NULL);
    job->is_restored = core->mode != MODE_ACTIVE;
    if (!process->desired || process->config != process->latest) {
        job->due_wall = 0;
        job->owed_wall = 0;
    }
}
