#include "check.h"
#include "sim/world.h"

#define WEB(count) "[program:w]\nprocess_name=w%(process_num)d\nnumprocs=" #count "\n"

TEST(a_reload_touches_only_what_changed)
{
    World *world = world_start("[program:same]\n[program:live]\n[program:new]\n[program:old]",
                               "same", (Nature){0});
    world_pass(world, MINUTE);
    world_load(
        world,
        "[program:same]\n[program:live]\nhealth=tcp:80\n[program:new]\ncommand=y\n[program:add]",
        (Extent){0});
    world_pass(world, MINUTE);
    assert_string_equal(buf_text(&world->outcomes), "old:done add:done new:done");
    assert_int_equal(world_count(world, "same spawn"), 1);
    assert_int_equal(world_count(world, "live spawn"), 1);
    assert_int_equal(world_count(world, "live health"), 6);
    assert_int_equal(world_count(world, "new spawn"), 2);
    assert_string_equal(world_state(world, "old"), "gone");
    world_end(world);
}

TEST(a_changed_program_is_stopped_the_old_way_and_one_that_was_stopped_stays_so)
{
    World *world = world_start("[program:a]\nstop_command=x\n[program:b]", "a", (Nature){0});
    world_operate(world, VERB_STOP, "b");
    world_pass(world, MINUTE);
    world_load(world, "[program:a]\ncommand=y\n[program:b]\ncommand=y", (Extent){0});
    world_pass(world, MINUTE);
    assert_int_equal(world_count(world, "a stop_command"), 1);
    assert_string_equal(core_find(world->core, "a")->config->command, "y");
    assert_string_equal(world_state(world, "b"), "STOPPED");
    world_end(world);
}

TEST(a_program_that_is_added_again_waits_for_its_old_run)
{
    World *world = world_start("[program:a]", "a", (Nature){.stop_takes = 5 * SECOND});
    world_pass(world, MINUTE);
    world_load(world, "", (Extent){0});
    world_load(world, "[program:a]", (Extent){0});
    world_pass(world, MINUTE);
    assert_int_equal(world_time_of(world, "a spawn", 1), MINUTE + 5 * SECOND);
    world_end(world);
}

TEST(a_renamed_program_starts_only_when_its_old_self_is_gone)
{
    World *world = world_start("[program:a]", "a", (Nature){.stop_takes = 5 * SECOND});
    world_pass(world, MINUTE);
    world_load(world, "[program:b]", (Extent){0});
    world_pass(world, MINUTE);
    assert_int_equal(world_time_of(world, "b spawn", 0), MINUTE + 5 * SECOND);
    world_end(world);
}

TEST(scaling_keeps_the_rest_even_if_their_settings_have_changed)
{
    World *world = world_start(WEB(2) "[program:other]", "w0", (Nature){0});
    world_pass(world, MINUTE);
    world_load(world, WEB(3) "command=y", (Extent){"w", .keep_existing = true});
    world_pass(world, MINUTE);
    assert_string_equal(buf_text(&world->outcomes), "w2:done");
    world_load(world, WEB(1), (Extent){"w", .keep_existing = true});
    world_pass(world, MINUTE);
    assert_string_equal(buf_text(&world->outcomes), "w1:done w2:done");
    assert_int_equal(world_count(world, "w0 spawn"), 1);
    assert_string_equal(world_state(world, "other"), "RUNNING");
    world_end(world);
}

TEST(a_rolling_restart_waits_for_each_and_leaves_dependants_alone)
{
    World *world = world_start(WEB(3) "ready=notify\n[program:lb]\ndepends_on=w", "w0",
                               (Nature){.ready_after = 4 * SECOND});
    world_pass(world, MINUTE);
    world_operate(world, VERB_ROLL, "w");
    world_pass(world, MINUTE);
    assert_int_equal(world_time_of(world, "w1 signal", 0), MINUTE + 4 * SECOND);
    assert_int_equal(world_time_of(world, "w2 signal", 0), MINUTE + 5 * SECOND);
    assert_string_equal(buf_text(&world->outcomes), "w0:done w1:done w2:done");
    assert_int_equal(world_count(world, "lb spawn"), 1);
    world_end(world);
}

TEST(a_rolling_restart_halts_at_the_first_failure)
{
    World *world = world_start(WEB(3), "w0", (Nature){0});
    world_pass(world, MINUTE);
    world_cast(world, "w1", (Nature){.spawn_fails = true});
    world_operate(world, VERB_ROLL, "w");
    world_pass(world, MINUTE);
    assert_string_equal(buf_text(&world->outcomes), "w0:done w1:failed w2:skipped");
    assert_int_equal(world_count(world, "w2 spawn"), 1);
    world_end(world);
}

TEST(added_processes_follow_what_the_operator_chose_for_the_others)
{
    World *world = world_start(WEB(1) "autostart=false", "w0", (Nature){0});
    world_operate(world, VERB_START, "w");
    world_load(world, WEB(2) "autostart=false", (Extent){"w", .keep_existing = true});
    world_pass(world, MINUTE);
    assert_string_equal(world_state(world, "w:w1"), "RUNNING");
    world_operate(world, VERB_STOP, "w");
    world_load(world, WEB(3), (Extent){"w", .keep_existing = true});
    world_pass(world, MINUTE);
    assert_string_equal(world_state(world, "w:w2"), "STOPPED");
    world_end(world);
}

TEST(a_program_whose_processes_get_new_names_keeps_the_operators_choice)
{
    World *world = world_start("[program:w]", "w", (Nature){0});
    world_operate(world, VERB_STOP, "w");
    world_pass(world, MINUTE);
    world_load(world, WEB(2), (Extent){0});
    world_pass(world, MINUTE);
    assert_string_equal(world_state(world, "w:w0"), "STOPPED");
    assert_string_equal(world_state(world, "w:w1"), "STOPPED");

    world_cast(world, "w1", (Nature){.stop_takes = 5 * SECOND});
    world_operate(world, VERB_START, "w1");
    world_pass(world, MINUTE);
    world_load(world, "[program:w]\nautostart=false\nprocess_name=x", (Extent){0});
    world_pass(world, MINUTE);
    assert_int_equal(world_time_of(world, "x spawn", 0), 3 * MINUTE + 5 * SECOND);

    world_operate(world, VERB_STOP, "x");
    world_load(world, "[program:w]", (Extent){.afresh = true});
    world_pass(world, MINUTE);
    assert_string_equal(world_state(world, "w"), "RUNNING");
    world_end(world);
}

TEST(a_rolling_restart_passes_over_what_was_stopped_meanwhile)
{
    World *world = world_start(WEB(3), "w0", (Nature){0});
    world_pass(world, MINUTE);
    world_operate(world, VERB_ROLL, "w");
    world_operate(world, VERB_STOP, "w1");
    world_pass(world, MINUTE);
    assert_string_equal(buf_text(&world->outcomes), "w0:done w1:skipped w2:done");
    assert_string_equal(world_state(world, "w:w1"), "STOPPED");
    world_operate(world, VERB_ROLL, "w");
    world_operate(world, VERB_STOP, "w1");
    world_pass(world, MINUTE);
    assert_string_equal(world_state(world, "w:w1"), "STOPPED");
    world_end(world);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_reload_touches_only_what_changed),
        cmocka_unit_test(
            a_changed_program_is_stopped_the_old_way_and_one_that_was_stopped_stays_so),
        cmocka_unit_test(a_program_that_is_added_again_waits_for_its_old_run),
        cmocka_unit_test(a_renamed_program_starts_only_when_its_old_self_is_gone),
        cmocka_unit_test(scaling_keeps_the_rest_even_if_their_settings_have_changed),
        cmocka_unit_test(a_rolling_restart_waits_for_each_and_leaves_dependants_alone),
        cmocka_unit_test(a_rolling_restart_halts_at_the_first_failure),
        cmocka_unit_test(added_processes_follow_what_the_operator_chose_for_the_others),
        cmocka_unit_test(a_program_whose_processes_get_new_names_keeps_the_operators_choice),
        cmocka_unit_test(a_rolling_restart_passes_over_what_was_stopped_meanwhile),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
