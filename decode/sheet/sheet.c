#include "sheet/sheet.h"

#include <stdlib.h>

#include "sheet/sheet_dialects.h"
#include "sheet/workbook.h"
#include "table/step.h"
#include "view/view.h"

#define DEFAULT_PIECE_ROWS 1000000
/* Spreadsheet programs load a whole file into memory, so wide tables get shorter pieces. */
#define MAX_PIECE_CELLS 50000000

struct sheets {
    struct style *worksheet;
    struct style *csv;
    uint64_t piece_rows;
};

struct extent {
    uint64_t rows;
    size_t columns;
};

enum status sheets_new(const struct text_options *options, uint64_t piece_rows,
                       struct sheets **sheets, struct error *error)
{
    struct sheets *made = calloc(1, sizeof *made);
    if (!made)
        return error_memory(error);
    made->piece_rows = piece_rows ? piece_rows : DEFAULT_PIECE_ROWS;

    /* A sheet always has its header, and null is always an empty cell. */
    struct text_options kept = {.scalar = options->scalar};
    enum status status = style_new(&dialect_worksheet, &kept, &made->worksheet, error);
    memcpy(kept.delimiter, options->delimiter, sizeof kept.delimiter);
    /* Where spreadsheets expect semicolons, they take 1.234 for 1234. */
    bool implies_comma = options->decimal == DECIMAL_UNSET && strcmp(options->delimiter, ";") == 0;
    kept.decimal = implies_comma ? DECIMAL_COMMA : options->decimal;
    if (status == OK)
        status = style_new(&dialect_sheet_csv, &kept, &made->csv, error);
    if (status == OK)
        *sheets = made;
    else
        sheets_free(made);
    return status;
}

void sheets_free(struct sheets *sheets)
{
    if (!sheets)
        return;
    style_free(sheets->worksheet);
    style_free(sheets->csv);
    free(sheets);
}

static enum status measure_extent(void *context, struct cache_value *value, struct error *error)
{
    struct table *table = context;
    struct extent *extent = malloc(sizeof *extent);
    if (!extent)
        return error_memory(error);
    struct arena arena = {0};
    const struct field *columns;
    enum status status =
        field_flatten(&table->schema, &table->schema, &arena, &columns, &extent->columns, error);
    arena_release(&arena);
    if (status == OK)
        status = table_count_rows(table, &extent->rows, error);
    if (status == OK)
        *value = (struct cache_value){extent, sizeof *extent};
    else
        free(extent);
    return status;
}

static enum status find_extent(struct table *table, struct extent *extent, struct error *error)
{
    static const struct cache_type cached_extent = {measure_extent, free};
    struct cache_entry *entry;
    TRY(table_prepare(table, error));
    TRY(cache_get(table->cache, (struct cache_key){&cached_extent, .owner = table->id}, table,
                  &entry, error));
    *extent = *(const struct extent *)cache_data(entry);
    cache_release(&entry, CACHE_KEEP);
    return OK;
}

/* A wide table's limit is rounded down to one digit, so that pieces begin at round numbers. */
static uint64_t rows_per_piece(const struct sheets *sheets, size_t columns)
{
    uint64_t fitting = MAX_PIECE_CELLS / MAX(columns, 1);
    if (fitting >= sheets->piece_rows)
        return sheets->piece_rows;
    uint64_t unit = 1;
    while (fitting / unit >= 10)
        unit *= 10;
    return MAX(fitting - fitting % unit, 1);
}

enum status sheet_count(const struct sheets *sheets, struct table *table, size_t *pieces,
                        struct error *error)
{
    struct extent extent;
    TRY(find_extent(table, &extent, error));
    *pieces = extent.rows ? (extent.rows - 1) / rows_per_piece(sheets, extent.columns) + 1 : 1;
    return OK;
}

enum status sheet_new(const struct sheets *sheets, struct engine *engine, struct table *table,
                      size_t piece, enum sheet_format format, const char *title, const char *label,
                      struct content **content, struct error *error)
{
    struct extent extent;
    TRY(find_extent(table, &extent, error));
    uint64_t most = rows_per_piece(sheets, extent.columns);
    uint64_t before = piece * most;
    struct workbook_plan plan = {
        NULL, MIN(extent.rows - before, most), extent.columns, sheets->worksheet, title, label};
    if (extent.rows <= most)
        plan.table = table_retain(table);
    else
        TRY(step_rows(table, before + 1, before + plan.rows, &plan.table, error));

    enum status status = table_prepare(plan.table, error);
    if (status == OK)
        status = format == SHEET_XLSX
                     ? workbook_new(engine, &plan, content, error)
                     : view_new(engine, plan.table, sheets->csv, label, content, error);
    table_release(&plan.table);
    return status;
}
