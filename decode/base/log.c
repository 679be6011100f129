#include "base/log.h"

#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <syslog.h>

#define LINE_BYTES 2048

static bool use_syslog;

void log_to_syslog(void)
{
    openlog("parquetfs", LOG_PID, LOG_DAEMON);
    use_syslog = true;
}

/* Terminals obey C1 controls too; in UTF-8 they are C2 80 to C2 9F. */
static bool is_c1_control(const unsigned char *at)
{
    return at[0] == 0xc2 && at[1] >= 0x80 && at[1] < 0xa0;
}

void log_line(const char *format, ...)
{
    unsigned char raw[LINE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf((char *)raw, sizeof raw, format, arguments);
    va_end(arguments);

    char line[LINE_BYTES * (sizeof "\\xff" - 1)];
    size_t size = 0;
    for (const unsigned char *at = raw; *at; at++) {
        if (*at < ' ' || *at == 0x7f || is_c1_control(at) || (at > raw && is_c1_control(at - 1)))
            size += (size_t)snprintf(line + size, sizeof line - size, "\\x%02x", *at);
        else
            line[size++] = (char)*at;
    }
    if (use_syslog)
        syslog(LOG_WARNING, "%.*s", (int)size, line);
    else
        fprintf(stderr, "parquetfs: %.*s\n", (int)size, line);
}
