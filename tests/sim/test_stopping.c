#include "check.h"
#include "core/order.h"
#include "sim/world.h"

static World *stopped_at_five_seconds(const char *config, Nature nature)
{
    World *world = world_start(config, "a", nature);
    world_pass(world, 5 * SECOND);
    world_operate(world, VERB_STOP, "all");
    world_pass(world, HOUR);
    return world;
}

TEST(a_requested_stop_is_no_failure_whatever_the_code)
{
    World *world =
        stopped_at_five_seconds("[program:a]\nautorestart=true", (Nature){.stop_takes = 20});
    assert_int_equal(world_time_of(world, "a STOPPED", 0), 5020);
    assert_int_equal(world_count(world, "a spawn"), 1);
    assert_int_equal(world_count(world, "a failed"), 0);
    assert_int_equal(world_count(world, "a kill"), 0);
    world_end(world);
}

TEST(children_have_until_the_deadline_after_the_main_process_has_gone)
{
    World *world = stopped_at_five_seconds("[program:a]", (Nature){.children_linger = 3 * SECOND});
    assert_int_equal(world_time_of(world, "a STOPPED", 0), 8 * SECOND);
    assert_int_equal(world_count(world, "a kill"), 0);
    world_end(world);
}

TEST(one_deadline_covers_a_stop_command_and_a_program_that_both_hang)
{
    World *world = stopped_at_five_seconds("[program:a]\nstop_command=x\nstopwaitsecs=7",
                                           (Nature){.stop_takes = NEVER, .task_takes = NEVER});
    assert_int_equal(world_time_of(world, "a cancel", 0), 12 * SECOND);
    assert_int_equal(world_time_of(world, "a kill", 0), 12 * SECOND);
    assert_int_equal(world_time_of(world, "a STOPPED", 0), 12 * SECOND);
    world_end(world);
}

TEST(a_stop_command_that_fails_gives_way_to_the_signal_and_that_to_a_kill)
{
    World *world = stopped_at_five_seconds("[program:a]\nstop_command=x",
                                           (Nature){.tasks_fail = true, .task_takes = 10});
    assert_int_equal(world_time_of(world, "a signal", 0), 5010);
    assert_int_equal(world_time_of(world, "a kill", 0), 5020);
    world_end(world);
}

TEST(after_stop_gets_the_rest_of_the_deadline)
{
    World *world = stopped_at_five_seconds("[program:a]\nafter_stop=x\nstopwaitsecs=20",
                                           (Nature){.stop_takes = SECOND, .task_takes = NEVER});
    assert_int_equal(world_time_of(world, "a after_stop", 0), 6 * SECOND);
    assert_int_equal(world_time_of(world, "a STOPPED", 0), 25 * SECOND);
    world_end(world);
}

TEST(a_stop_during_backoff_ends_the_attempts_at_once)
{
    World *world = stopped_at_five_seconds("[program:a]", (Nature){.spawn_fails = true});
    assert_int_equal(world_time_of(world, "a STOPPED", 0), 5 * SECOND);
    assert_int_equal(world_count(world, "a spawn"), 3);
    world_end(world);
}

TEST(priorities_start_in_order_and_stop_in_reverse_while_equals_go_together)
{
    Nature slow = {.spawn_takes = 100, .stop_takes = SECOND};
    World *world = world_new("[program:a]\npriority=1\n[program:b]\n[program:c]");
    world_cast(world, "a", slow);
    world_cast(world, "b", slow);
    world_cast(world, "c", slow);
    world_set_mode(world, MODE_ACTIVE);
    world_pass(world, 5 * SECOND);
    assert_int_equal(world_time_of(world, "b spawn", 0), 100);
    assert_int_equal(world_time_of(world, "c spawn", 0), 100);
    world_set_mode(world, MODE_CLOSING);
    world_pass(world, MINUTE);
    assert_int_equal(world_time_of(world, "b signal", 0), 5 * SECOND);
    assert_int_equal(world_time_of(world, "c signal", 0), 5 * SECOND);
    assert_int_equal(world_time_of(world, "a signal", 0), 6 * SECOND);
    world_end(world);
}

TEST(a_spawn_that_hangs_holds_later_ones_back_only_briefly)
{
    World *world =
        world_start("[program:a]\npriority=1\n[program:b]", "a", (Nature){.spawn_takes = NEVER});
    world_pass(world, 2 * MINUTE);
    assert_int_equal(world_time_of(world, "b spawn", 0), 2 * SECOND);
    assert_int_equal(world_count(world, "a failed"), 1);
    world_end(world);
}

TEST(continuing_brings_back_the_same_programs)
{
    World *world =
        world_start("[program:a]\n[program:b]\n[program:c]\nautostart=false\n[program:d]", "d",
                    (Nature){.exits_after = 2000});
    world_operate(world, VERB_STOP, "b");
    world_operate(world, VERB_START, "c");
    world_pass(world, MINUTE);
    world_set_mode(world, MODE_PAUSED);
    world_pass(world, MINUTE);
    assert_true(core_is_quiet(world->core));
    world_set_mode(world, MODE_ACTIVE);
    world_pass(world, MINUTE);
    assert_string_equal(world_state(world, "a"), "RUNNING");
    assert_string_equal(world_state(world, "b"), "STOPPED");
    assert_string_equal(world_state(world, "c"), "RUNNING");
    assert_int_equal(world_count(world, "d spawn"), 1);
    world_end(world);
}

static Millis longest_stop(const char *text)
{
    Config *config = world_config(text);
    Millis longest = order_longest_stop(config);
    config_free(config);
    return longest;
}

TEST(the_longest_stop_adds_up_chains_and_priorities)
{
    assert_int_equal(longest_stop(""), 0);
    assert_int_equal(longest_stop("[program:a]\n[program:b]\nstopwaitsecs=30"), 30 * SECOND);
    assert_int_equal(longest_stop("[program:a]\n[program:b]\ndepends_on=a\n[program:c]"),
                     20 * SECOND);
    assert_int_equal(longest_stop("[program:a]\npriority=1\n[program:b]\nafter_stop=x"),
                     25 * SECOND);
}

TEST(a_process_that_is_slow_to_die_delays_its_successor_but_not_the_stop)
{
    World *world = world_start("[program:a]\nstopsignal=KILL", "a", (Nature){.kill_takes = MINUTE});
    world_pass(world, SECOND);
    world_operate(world, VERB_RESTART, "a");
    world_pass(world, HOUR);
    assert_int_equal(world_time_of(world, "a STOPPED", 0), 6 * SECOND);
    assert_int_equal(world_time_of(world, "a spawn", 1), SECOND + MINUTE);
    world_end(world);
}

TEST(priorities_do_not_tie_separate_requests_together)
{
    World *world =
        world_start("[program:a]\npriority=1\n[program:b]", "b", (Nature){.stop_takes = NEVER});
    world_pass(world, MINUTE);
    world_operate(world, VERB_STOP, "b");
    world_operate(world, VERB_STOP, "a");
    assert_int_equal(world_time_of(world, "a signal", 0), MINUTE);
    world_end(world);
}

TEST(one_that_falls_ill_while_it_waits_for_its_turn_has_not_failed)
{
    World *world =
        world_new("[program:proxy]\npriority=1\nhealth=tcp:80\nhealth_interval=1\n[program:slow]");
    world_cast(world, "proxy", (Nature){.unhealthy_after = 61 * SECOND});
    world_cast(world, "slow", (Nature){.stop_takes = 9 * SECOND});
    world_set_mode(world, MODE_ACTIVE);
    world_pass(world, MINUTE);
    world_operate(world, VERB_STOP, "all");
    world_pass(world, MINUTE);
    const Run *last = history_last(&core_find(world->core, "proxy")->history);
    assert_true(last->ending == ENDING_UNHEALTHY && !last->failed);
    assert_int_equal(world_count(world, "proxy failed"), 0);
    world_end(world);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_requested_stop_is_no_failure_whatever_the_code),
        cmocka_unit_test(children_have_until_the_deadline_after_the_main_process_has_gone),
        cmocka_unit_test(one_deadline_covers_a_stop_command_and_a_program_that_both_hang),
        cmocka_unit_test(a_stop_command_that_fails_gives_way_to_the_signal_and_that_to_a_kill),
        cmocka_unit_test(after_stop_gets_the_rest_of_the_deadline),
        cmocka_unit_test(a_stop_during_backoff_ends_the_attempts_at_once),
        cmocka_unit_test(priorities_start_in_order_and_stop_in_reverse_while_equals_go_together),
        cmocka_unit_test(a_spawn_that_hangs_holds_later_ones_back_only_briefly),
        cmocka_unit_test(continuing_brings_back_the_same_programs),
        cmocka_unit_test(the_longest_stop_adds_up_chains_and_priorities),
        cmocka_unit_test(a_process_that_is_slow_to_die_delays_its_successor_but_not_the_stop),
        cmocka_unit_test(priorities_do_not_tie_separate_requests_together),
        cmocka_unit_test(one_that_falls_ill_while_it_waits_for_its_turn_has_not_failed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
