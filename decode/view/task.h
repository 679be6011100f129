/* What a task does, outside the scheduler's lock: find blocks, or make the text of known ones. */
#pragma once

#include "view/scheduler.h"

MUST_CHECK task_fn task_run;
