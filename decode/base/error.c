#include "base/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void error_describe(struct error *error, enum status status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->text, sizeof error->text, format, arguments);
    va_end(arguments);
    error->status = status;
    error->system_code = 0;
}

/* The cause matters most, so it is the context that is cut when both do not fit. */
PRINTF_LIKE(2, 0) static void prepend(struct error *error, const char *format, va_list arguments)
{
    static const char separator[] = ": ";
    const size_t separator_size = sizeof separator - 1;
    char context[sizeof error->text];
    size_t cause_size = strlen(error->text) + 1;
    if (cause_size + separator_size >= sizeof error->text)
        return;

    vsnprintf(context, sizeof context - cause_size - separator_size + 1, format, arguments);
    size_t context_size = strlen(context);
    memmove(error->text + context_size + separator_size, error->text, cause_size);
    memcpy(error->text, context, context_size);
    memcpy(error->text + context_size, separator, separator_size);
}

void error_describe_system(struct error *error, int code, const char *format, ...)
{
    enum status status = ERR_IO;
    if (code == ENOMEM)
        status = ERR_MEMORY;
    else if (code == EACCES || code == EPERM)
        status = ERR_DENIED;

    char scratch[128];
    error_describe(error, status, "%s", strerror_r(code, scratch, sizeof scratch));
    error->system_code = code;

    va_list arguments;
    va_start(arguments, format);
    prepend(error, format, arguments);
    va_end(arguments);
}

void error_add_context(struct error *error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    prepend(error, format, arguments);
    va_end(arguments);
}
