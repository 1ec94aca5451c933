#include "check.h"
#include "sim/world.h"

#define STACK "[program:web]\ndepends_on=db\npriority=1\n[program:db]\nready=notify\n"

static const char *reason_of(const World *world, const char *label)
{
    return core_find(world->core, label)->reason;
}

TEST(a_dependant_starts_once_it_is_ready_and_stops_first_whatever_their_priorities)
{
    World *world = world_start(STACK "[program:other]", "db", (Nature){.ready_after = 8 * SECOND});
    world_cast(world, "web", (Nature){.stop_takes = 3 * SECOND});
    world_pass(world, 7 * SECOND);
    assert_string_equal(world_state(world, "web"), "WAITING");
    assert_string_equal(reason_of(world, "web"), "waiting for db");
    assert_string_equal(world_state(world, "other"), "RUNNING");
    world_pass(world, 13 * SECOND);
    assert_int_equal(world_time_of(world, "web spawn", 0), 8 * SECOND);
    world_set_mode(world, MODE_CLOSING);
    world_pass(world, MINUTE);
    assert_int_equal(world_time_of(world, "other signal", 0), 20 * SECOND);
    assert_int_equal(world_time_of(world, "db signal", 0), 23 * SECOND);
    world_end(world);
}

TEST(start_brings_up_what_is_needed_even_if_an_operator_had_stopped_it)
{
    World *world = world_start(STACK, "db", (Nature){0});
    world_operate(world, VERB_STOP, "all");
    world_pass(world, MINUTE);
    world_operate(world, VERB_START, "web");
    world_pass(world, MINUTE);
    assert_string_equal(buf_text(&world->outcomes), "web:done db:done");
    world_end(world);
}

TEST(autostart_brings_up_a_dependency_that_has_none)
{
    World *world = world_start(STACK "autostart=false", "db", (Nature){0});
    world_pass(world, MINUTE);
    assert_string_equal(world_state(world, "web"), "RUNNING");
    world_end(world);
}

TEST(stopping_a_dependency_holds_its_dependants_until_it_is_back)
{
    World *world = world_start(STACK, "web", (Nature){.stop_takes = SECOND});
    world_pass(world, MINUTE);
    world_operate(world, VERB_STOP, "db");
    world_pass(world, MINUTE);
    assert_string_equal(buf_text(&world->outcomes), "db:done web:done");
    assert_int_equal(world_time_of(world, "db signal", 0), MINUTE + SECOND);
    assert_string_equal(world_state(world, "web"), "WAITING");
    world_operate(world, VERB_START, "db");
    world_pass(world, MINUTE);
    assert_string_equal(world_state(world, "web"), "RUNNING");
    world_end(world);
}

TEST(a_dependency_that_crashes_leaves_its_dependants_running)
{
    World *world = world_start(STACK, "db", (Nature){.exits_after = 10 * SECOND, .exit_code = 1});
    world_pass(world, 5 * MINUTE);
    assert_int_equal(world_count(world, "web spawn"), 1);
    assert_string_equal(world_state(world, "web"), "RUNNING");
    world_end(world);
}

TEST(start_fails_as_soon_as_a_dependency_does)
{
    World *world = world_start(STACK, "db", (Nature){.spawn_fails = true});
    world_pass(world, 10 * MINUTE);
    world_operate(world, VERB_START, "web");
    world_pass(world, 0);
    assert_string_equal(buf_text(&world->outcomes), "web:failed db:failed");
    world_end(world);
}

TEST(a_windows_service_is_asked_after_only_while_someone_waits_for_it)
{
    World *world =
        world_start("[program:a]\ndepends_on=service:sql", "a", (Nature){.tasks_fail = true});
    world_pass(world, 10 * SECOND);
    assert_string_equal(reason_of(world, "a"), "waiting for refused");
    world_cast(world, "a", (Nature){0});
    world_pass(world, HOUR);
    assert_string_equal(world_state(world, "a"), "RUNNING");
    assert_int_equal(world_count(world, "a services"), 12);
    world_end(world);
}

TEST(a_stop_does_not_bounce_what_stands_behind_a_finished_step)
{
    World *world = world_start(
        "[program:db]\n[program:step]\ndepends_on=db\nstartsecs=0\n[program:web]\ndepends_on=step",
        "step", (Nature){.exits_after = SECOND});
    world_pass(world, MINUTE);
    world_operate(world, VERB_STOP, "db");
    world_pass(world, MINUTE);
    assert_string_equal(buf_text(&world->outcomes), "db:done");
    assert_int_equal(world_count(world, "web spawn"), 1);
    world_end(world);
}

TEST(a_stop_does_not_reach_past_a_job)
{
    World *world = world_start("[program:db]\n[program:job]\ndepends_on=db\nschedule=@hourly\n"
                               "[program:web]\ndepends_on=job",
                               "job", (Nature){.exits_after = 10 * MINUTE});
    world_pass(world, HOUR + MINUTE);
    assert_string_equal(world_state(world, "job"), "RUNNING");
    world_operate(world, VERB_STOP, "db");
    world_pass(world, MINUTE);
    assert_string_equal(world_state(world, "db"), "STOPPED");
    assert_string_equal(world_state(world, "web"), "RUNNING");
    assert_int_equal(world_count(world, "web spawn"), 1);
    world_end(world);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(
            a_dependant_starts_once_it_is_ready_and_stops_first_whatever_their_priorities),
        cmocka_unit_test(start_brings_up_what_is_needed_even_if_an_operator_had_stopped_it),
        cmocka_unit_test(autostart_brings_up_a_dependency_that_has_none),
        cmocka_unit_test(stopping_a_dependency_holds_its_dependants_until_it_is_back),
        cmocka_unit_test(a_dependency_that_crashes_leaves_its_dependants_running),
        cmocka_unit_test(start_fails_as_soon_as_a_dependency_does),
        cmocka_unit_test(a_windows_service_is_asked_after_only_while_someone_waits_for_it),
        cmocka_unit_test(a_stop_does_not_bounce_what_stands_behind_a_finished_step),
        cmocka_unit_test(a_stop_does_not_reach_past_a_job),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
