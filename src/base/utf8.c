#include "base/utf8.h"

#include <string.h>

static size_t sequence_size(unsigned char lead)
{
    if (lead < 0xC0) {
        return lead < 0x80 ? 1 : 0;
    }
    if (lead < 0xF0) {
        return lead < 0xE0 ? 2 : 3;
    }
    return lead < 0xF8 ? 4 : 0;
}

bool utf8_is_continuation(char byte)
{
    return (byte & 0xC0) == 0x80;
}

size_t utf8_count(const char *text)
{
    size_t count = 0;
    for (; *text; text++) {
        count += !utf8_is_continuation(*text);
    }
    return count;
}

size_t utf8_whole_length(const char *bytes, size_t length)
{
    for (size_t have = 1; have <= MIN(length, 3); have++) {
        char byte = bytes[length - have];
        if (!utf8_is_continuation(byte)) {
            return sequence_size((unsigned char)byte) > have ? length - have : length;
        }
    }
    return length;
}

size_t utf8_decode(const char *bytes, size_t length, uint32_t *character)
{
    static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    const unsigned char *units = (const unsigned char *)bytes;
    size_t size = length ? sequence_size(units[0]) : 0;
    if (size == 0 || size > length) {
        return 0;
    }
    uint32_t value = size == 1 ? units[0] : units[0] & (0x7FU >> size);
    for (size_t i = 1; i < size; i++) {
        if (!utf8_is_continuation(bytes[i])) {
            return 0;
        }
        value = value << 6 | (units[i] & 0x3FU);
    }
    bool surrogate = value >= 0xD800 && value <= 0xDFFF;
    if (value < smallest[size] || value > 0x10FFFF || surrogate) {
        return 0;
    }
    *character = value;
    return size;
}

bool utf8_is_valid(const char *bytes, size_t length)
{
    uint32_t character = 0;
    for (size_t at = 0, size = 0; at < length; at += size) {
        size = utf8_decode(bytes + at, length - at, &character);
        if (size == 0) {
            return false;
        }
    }
    return true;
}

static bool is_control(uint32_t character)
{
    return (character < 0x20 && character != '\t' && character != '\n') ||
           (character >= 0x7F && character < 0xA0);
}

static size_t printable_length(const char *bytes, size_t length)
{
    size_t at = 0;
    for (size_t size = 0; at < length; at += size) {
        uint32_t character = (unsigned char)bytes[at];
        size = character < 0x80 ? 1 : utf8_decode(bytes + at, length - at, &character);
        if (size == 0 || is_control(character)) {
            break;
        }
    }
    return at;
}

size_t utf8_showable_length(const char *bytes, size_t length)
{
    return length > 0 && bytes[length - 1] == '\r' ? length - 1 : utf8_whole_length(bytes, length);
}

void utf8_add_printable(Buf *out, const char *bytes, size_t length)
{
    for (size_t at = 0; at < length; at++) {
        size_t plain = printable_length(bytes + at, length - at);
        buf_add(out, bytes + at, plain);
        at += plain;
        bool ends_line = at + 1 < length && bytes[at] == '\r' && bytes[at + 1] == '\n';
        if (at < length && !ends_line) {
            buf_format(out, "\\x%02x", (unsigned char)bytes[at]);
        }
    }
}

char *utf8_printable(const char *text)
{
    Buf out = {0};
    utf8_add_printable(&out, text, strlen(text));
    return buf_take(&out);
}
