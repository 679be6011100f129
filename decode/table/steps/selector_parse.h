/* The selector language. docs/steps.md describes it. */
#pragma once

#include "table/steps/selector.h"
#include "table/steps/step_text.h"

/*
 * Reads a selector, which ends at the end of the text or at one of the bytes in `stops`, and fits
 * it to `schema`. It is named as it was typed. `$` alone gives a selector of no hops.
 */
MUST_CHECK enum status selector_parse(struct step_text *in, const struct field *schema,
                                      const char *stops, struct selector *selector,
                                      struct error *error);
