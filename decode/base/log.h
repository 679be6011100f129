/* One line per message, to standard error or syslog. Control bytes in it are made visible. */
#pragma once

#include "base/compiler.h"

/* For a daemon. Call before any thread starts. */
void log_to_syslog(void);

void log_line(const char *format, ...) PRINTF_LIKE(1, 2);
