/*
 * What kind of file some bytes are. A listing asks this of every value, and names must not change
 * with a library's version, so it is a short table and not libmagic.
 */
#pragma once

#include "base/span.h"

/* A static extension without its dot: "txt" for other text, and "bin" if nothing is known. */
const char *file_type_extension(struct span bytes);
