/* Tables for spreadsheet programs, in pieces that one sheet can hold. */
#pragma once

#include "table/table.h"
#include "text/dialect.h"
#include "view/content.h"
#include "view/engine.h"

enum sheet_format {
    SHEET_XLSX,
    SHEET_CSV,
};

/* What all sheets of one mount share. It must outlive the engine. */
struct sheets;

/* `piece_rows` is the most rows in a piece, up to a worksheet's 1,048,575; or 0 for the default. */
MUST_CHECK enum status sheets_new(const struct text_options *options, uint64_t piece_rows,
                                  struct sheets **sheets, struct error *error);
void sheets_free(struct sheets *sheets);

/* How many pieces a table makes: at least 1. Counts its rows, once. */
MUST_CHECK enum status sheet_count(const struct sheets *sheets, struct table *table, size_t *pieces,
                                   struct error *error);

/* Piece `piece`, from 0, as view_new() gives a view. `title` names the worksheet. */
MUST_CHECK enum status sheet_new(const struct sheets *sheets, struct engine *engine,
                                 struct table *table, size_t piece, enum sheet_format format,
                                 const char *title, const char *label, struct content **content,
                                 struct error *error);
