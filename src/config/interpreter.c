#include "config/interpreter.h"

#include "base/path.h"
#include "config/executable.h"
#include "config/scan.h"

#include <string.h>

static bool abbreviates(const char *word, const char *option)
{
    return *word && text_starts_with_nocase(option, word);
}

static bool powershell_option_takes_value(const char *name)
{
    static const char *const switches[] = {"sta", "mta", "login", "interactive", NULL};
    return !text_starts_with_nocase(name, "no") && !scan_is_among(name, switches);
}

// Its own options end at -File, at -Command, or at the first word that is none. pwsh takes that
// word for a file, and Windows PowerShell for a command.
static WordRange powershell_code(const Words *words, bool is_pwsh)
{
    for (size_t i = 1; i < words->count; i++) {
        const char *word = words->items[i].value;
        const char *name = word + strspn(word, "-/");
        if (name == word) {
            return is_pwsh ? (WordRange){0} : (WordRange){i, words->count};
        }
        if (abbreviates(name, "File")) {
            break;
        }
        if (abbreviates(name, "CommandWithArgs") || text_equal_nocase(name, "cwa")) {
            return (WordRange){i + 1, words->count};
        }
        i += powershell_option_takes_value(name);
    }
    return (WordRange){0};
}

// Without --exec it hands its arguments to a shell. Each option before that has a value.
static WordRange wsl_code(const Words *words)
{
    for (size_t i = 1; i < words->count && words->items[i].value[0] == '-'; i += 2) {
        const char *word = words->items[i].value;
        if (text_equal(word, "-e") || text_equal(word, "--exec")) {
            return (WordRange){0};
        }
    }
    return (WordRange){1, words->count};
}

// The word after an option such as -c or -lc, unless that comes after a script and so is its own.
static WordRange inline_code(const Words *words, const char *letters)
{
    for (size_t i = 1; i + 1 < words->count && words->items[i].value[0] == '-'; i++) {
        const char *option = words->items[i].value;
        bool is_short = option[1] != '-' && scan_is_one_of(option[strlen(option) - 1], letters);
        if (is_short || text_equal(option, "--eval")) {
            return (WordRange){i + 1, i + 2};
        }
    }
    return (WordRange){0};
}

WordRange interpreter_code(const char *executable, const Words *words)
{
    static const struct {
        const char *name, *letters;
    } interpreters[] = {
        {"bash.exe", "c"}, {"sh.exe", "c"},    {"python.exe", "c"}, {"python3.exe", "c"},
        {"py.exe", "c"},   {"node.exe", "ep"}, {"php.exe", "r"},
    };
    const char *name = path_name(executable);
    if (executable_is_powershell(executable)) {
        return powershell_code(words, text_equal_nocase(name, "pwsh.exe"));
    }
    for (size_t i = 0; i < COUNT_OF(interpreters); i++) {
        if (text_equal_nocase(name, interpreters[i].name)) {
            return inline_code(words, interpreters[i].letters);
        }
    }
    return text_equal_nocase(name, "wsl.exe") ? wsl_code(words) : (WordRange){0};
}
