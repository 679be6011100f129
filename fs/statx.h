/*
 * libfuse 3.18, if it was built on a system without statx(2) as conda-forge's is, takes FUSE_STATX
 * requests and never answers them, so `stat` would hang.
 */
#pragma once

#include "server.h"

/* Has every libfuse refuse them; the kernel then sends GETATTR. Call it once mounted. */
MUST_CHECK enum status statx_refuse(struct fuse_session *session, struct error *error);
