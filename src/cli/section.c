#include "cli/section.h"

#include "base/path.h"
#include "config/file_argument.h"
#include "config/ini.h"
#include "config/keys.h"
#include "config/launch.h"
#include "config/scan.h"
#include "config/writer.h"
#include "win/machine.h"
#include "win/system.h"

#include <string.h>

// A path typed here means what it does in this console, and not beside the main file.
static bool is_relative_path(const char *key, const char *value)
{
    return keys_take_path(key, value) && *value && !strchr("%\"/~", *value) &&
           !path_is_absolute(value);
}

// The value keeps its meaning as configuration, so %(...)s works in it.
static bool check_value(const char *key, const char *value, Error *error)
{
    if (strpbrk(value, "\r\n")) {
        return error_set(error, "--set %s: a value is one line", key);
    }
    return ini_keeps_whole(key, value) ||
           error_set(error, "--set %s: ; or # would begin a comment. Use quotes", key);
}

// In quotes where the current folder's name would begin a comment.
static void add_path_from_here(Buf *text, const char *key, const char *path)
{
    char *here = system_absolute_path(*path == '\\' ? "\\" : ".");
    Buf whole = {0};
    config_add_escaped(&whole, here);
    buf_format(&whole, "%s%s", text_ends_with_nocase(here, "\\") ? "" : "\\",
               path + (*path == '\\'));
    buf_format(text, ini_keeps_whole(key, whole.data) ? "%s" : "\"%s\"", whole.data);
    buf_free(&whole);
    free(here);
}

static void set_key(Variables *keys, const char *key, const char *value)
{
    Buf text = {0};
    const char *earlier = variables_get(keys, key);
    if (earlier && text_equal_nocase(key, "environment")) {
        buf_format(&text, "%s\r\n    ", earlier);
    }
    if (is_relative_path(key, value)) {
        add_path_from_here(&text, key, value);
    } else {
        buf_add_text(&text, value);
    }
    variables_set(keys, key, buf_text(&text));
    buf_free(&text);
}

static bool read_option(Variables *keys, const char *option, Error *error)
{
    size_t length = strspn(option, LETTERS "_");
    if (length == 0 || option[length] != '=') {
        return error_set(error, "--set %s: write KEY=VALUE, as in --set stopwaitsecs=30", option);
    }
    char *key = text_to_lower(text_copy_part(option, length));
    bool ok = check_value(key, option + length + 1, error);
    if (text_equal_nocase(key, "command")) {
        ok = error_set(error, "--set command: give the command after --");
    }
    set_key(keys, key, option + length + 1);
    free(key);
    return ok;
}

static bool write_keys(Buf *out, const Args *args, Error *error)
{
    Variables keys = {0};
    variables_set(&keys, "autorestart", "true");
    bool ok = true;
    for (size_t i = 0; ok && i < args->options.count; i++) {
        const GivenOption *given = &args->options.items[i];
        ok = !text_equal(given->option->name, "set") || read_option(&keys, given->value, error);
    }
    const char *numprocs = variables_get(&keys, "numprocs");
    if (numprocs && !text_equal(numprocs, "1") && !variables_get(&keys, "process_name")) {
        variables_set(&keys, "process_name", "%(program_name)s_%(process_num)02d");
    }
    if (ok && !variables_get(&keys, "directory")) {
        char *here = system_absolute_path(".");
        ok = config_write_literal(out, "directory", here, error);
        free(here);
    }
    for (size_t i = 0; i < keys.count; i++) {
        buf_format(out, "%s = %s\r\n", keys.items[i].name, keys.items[i].value);
    }
    variables_free(&keys);
    return ok;
}

// As this console would find it. Returns NULL with an empty error if the section has other faults,
// which the caller's own check of it will tell.
static char *find_executable(const char *section, const Instance *instance, Error *error)
{
    Variables environment = {0};
    system_own_environment(&environment);
    ConfigSource source = instance_config_source(instance, &environment);
    source.text = section;
    Config *config = config_load(&source);
    char *path = NULL;
    error_set(error, "%s", "");
    if (config->processes.count > 0 && *config->processes.items[0]->command) {
        Launch launch = {0};
        if (launch_preview(&launch, config->processes.items[0], &environment, machine_get(),
                           error)) {
            path = text_copy(launch.script ? launch.script : launch.application);
        }
        launch_free(&launch);
    }
    config_free(config);
    variables_free(&environment);
    return path;
}

// Arguments are written so that nothing in them expands, but this has to.
static void keep_file_references(Buf *text)
{
    for (char *at = text->data; (at = strstr(at, "%" FILE_WRITTEN)); at += strlen(FILE_WRITTEN)) {
        memmove(at, at + 1, strlen(at));
        text->length--;
    }
}

static bool write_section(Buf *out, const char *name, const Names *words, const Buf *keys,
                          Error *error)
{
    buf_set_length(out, 0);
    buf_format(out, "[program:%s]\r\n", name);
    bool ok = config_write_command(out, words->items, words->count, error);
    if (strstr(buf_text(keys), "\nwatch_folder =")) {
        keep_file_references(out);
    }
    buf_add(out, keys->data, keys->length);
    return ok;
}

bool section_write(Buf *out, const char *name, const Args *args, const Instance *instance,
                   Error *error)
{
    Names words = {0};
    for (size_t i = 0; i < args->command_words.count; i++) {
        VEC_PUSH(&words, args->command_words.items[i]);
    }
    Buf keys = {0};
    bool ok = config_check_name(name, error) && write_keys(&keys, args, error) &&
              write_section(out, name, &words, &keys, error);
    char *executable = ok ? find_executable(out->data, instance, error) : NULL;
    if (executable && words.count > 0) {
        words.items[0] = executable;
        ok = write_section(out, name, &words, &keys, error);
    } else {
        ok = ok && !*error->text;
    }
    free(executable);
    buf_free(&keys);
    VEC_FREE(&words);
    return ok;
}
