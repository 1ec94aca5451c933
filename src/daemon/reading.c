#include "daemon/reading.h"

#include "base/product.h"
#include "core/order.h"
#include "daemon/journal.h"
#include "win/security/trust.h"
#include "win/service/define.h"

enum { PROBLEMS_LOGGED_MAX = 50 };

static bool is_usable(const Instance *instance, const Config *config, Error *error)
{
    const Problem *fatal = config_find_problem(config, PROBLEM_FATAL);
    return fatal ? error_set(error, "%s", fatal->text)
                 : trust_check_config(instance, config, error);
}

void reading_perform(const Daemon *daemon, const Scales *scales, Reading *reading)
{
    const Instance *instance = &daemon->instance;
    Variables environment = {0};
    bool ok = instance_environment(instance, &environment, &reading->error);
    ConfigSource source = instance_config_source(instance, &environment);
    source.text = daemon->config_text;
    source.scales = scales;
    reading->config = config_load(&source);
    variables_free(&environment);
    if (ok && is_usable(instance, reading->config, &reading->error)) {
        reading->policy =
            access_policy_build(instance, &reading->config->settings, &reading->error);
    }
    if (reading->policy && reading->config->settings.http.is_enabled) {
        reading->web = web_setup_new(&reading->config->settings.http);
        web_setup_prepare(reading->web, instance);
    }
    if (reading->policy && instance->is_service) {
        reading->stop_time = order_longest_stop(reading->config) + SERVICE_SHUTDOWN_MARGIN;
        reading->stop_is_cut_short = !service_raise_preshutdown(instance->name, reading->stop_time);
    }
}

void reading_report(Daemon *daemon, const Reading *reading)
{
    const Config *config = reading->config;
    for (size_t i = 0; i < MIN(config->problems.count, PROBLEMS_LOGGED_MAX); i++) {
        const Problem *problem = &config->problems.items[i];
        if (problem->severity == PROBLEM_WARNING) {
            journal_note(daemon, "warning: %s", problem->text);
        } else {
            journal_report(daemon, EVENT_CONFIG_PROBLEM, "%s", problem->text);
        }
    }
    if (config->problems.count > PROBLEMS_LOGGED_MAX) {
        journal_note(daemon, "the configuration has more problems. Run: steward check%s",
                     instance_option());
    }
    for (size_t i = 0; i < reading->policy->warnings.count; i++) {
        journal_report(daemon, EVENT_CONFIG_PROBLEM, "%s", reading->policy->warnings.items[i]);
    }
    if (reading->stop_is_cut_short) {
        journal_note(
            daemon,
            "warning: stopping may take %s, which is longer than a shutdown waits for this "
            "service. Run: steward install%s",
            duration_text(reading->stop_time).text, instance_option());
    }
}

void reading_free(Reading *reading)
{
    if (reading->config) {
        config_free(reading->config);
    }
    access_policy_free(reading->policy);
    web_setup_free(reading->web);
    *reading = (Reading){0};
}
