/* Two faults of libfuse, amended in the messages between it and the kernel. */
#pragma once

#include <fuse_lowlevel.h>

#include "base/error.h"

/* Call it between mounting and the first request. */
MUST_CHECK enum status amendments_install(struct fuse_session *session, struct error *error);
