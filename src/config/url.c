#include "config/url.h"

#include "base/buf.h"
#include "base/text.h"
#include "config/secret.h"

#include <stdlib.h>
#include <string.h>

static char *decode_credentials(const char *text)
{
    char *both = text_format("%s%s", text, strchr(text, ':') ? "" : ":");
    char *plain = text_unescape_url(both, strlen(both), '+');
    free(both);
    return plain;
}

// [USER[:PASSWORD]@]HOST[:PORT]
static bool parse_authority(char *text, Url *url)
{
    char *host = text;
    char *at_sign = strrchr(text, '@');
    if (at_sign) {
        *at_sign = '\0';
        url->credentials = decode_credentials(text);
        host = at_sign + 1;
    }
    const char *rest = host + (host[0] == '[' ? strcspn(host, "]") : 0);
    rest += strcspn(rest, ":");
    url->host = text_copy_part(host, (size_t)(rest - host));
    uint64_t port = url->secure ? 443 : 80;
    bool has_good_port = !*rest || (text_to_unsigned(rest + 1, UINT16_MAX, &port) && port > 0);
    url->port = (uint16_t)port;
    return has_good_port && rest > host;
}

bool url_parse(const char *text, Url *url)
{
    *url = (Url){.secure = text_starts_with_nocase(text, "https://")};
    if (!url->secure && !text_starts_with_nocase(text, "http://")) {
        return false;
    }
    const char *start = strchr(text, '/') + 2;
    const char *path = start + strcspn(start, "/?#");
    url->path = text_format("%s%.*s", *path == '/' ? "" : "/", (int)strcspn(path, "#"), path);
    char *authority = text_copy_part(start, (size_t)(path - start));
    // A line break in the path would end the request's first line.
    bool ok = parse_authority(authority, url) && !strpbrk(text, "\r\n");
    free(authority);
    return ok;
}

static char *escape_credential(const char *value)
{
    Buf escaped = {0};
    for (; *value; value++) {
        buf_format(&escaped, strchr("/?#@", *value) ? "%%%02X" : "%c", *value);
    }
    return buf_take(&escaped);
}

// The length of all before the @ that ends the credentials, or 0.
static size_t credentials_end(const char *text)
{
    const char *start = strstr(text, "://");
    const char *at = start ? start + 3 + strcspn(start + 3, "/?#") : text;
    while (at > text && *at != '@') {
        at--;
    }
    return (size_t)(at - text);
}

char *url_reveal(const char *text, const Variables *secrets, Error *error)
{
    Variables escaped = {0};
    for (size_t i = 0; i < secrets->count; i++) {
        char *value = escape_credential(secrets->items[i].value);
        variables_set(&escaped, secrets->items[i].name, value);
        free(value);
    }
    char *marked = text_copy_part(text, credentials_end(text));
    char *head = secret_reveal(marked, &escaped, error);
    char *rest = head ? secret_reveal(text + strlen(marked), secrets, error) : NULL;
    char *whole = rest ? text_format("%s%s", head, rest) : NULL;
    free(rest);
    free(head);
    free(marked);
    variables_free(&escaped);
    return whole;
}

void url_free(Url *url)
{
    free(url->credentials);
    free(url->host);
    free(url->path);
    *url = (Url){0};
}
