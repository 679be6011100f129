/* sheets/: the table in pieces for spreadsheet programs. */

#include "fs/tree/sheet_names.h"
#include "fs/tree/tables.h"

struct pieces {
    char title[NAME_MAX + 1];
    size_t count;
};

static enum status count_pieces(const struct call *call, const struct node *node,
                                struct table *table, struct pieces *pieces)
{
    sheet_title(node_origin(node)->detail, pieces->title);
    return sheet_count(call->tree->sheets, table, &pieces->count, call->error);
}

static enum status find_piece(const struct call *call, const struct pieces *pieces,
                              const char *name, struct sheet_name *sheet)
{
    char proper[NAME_MAX + 1];
    if (sheet_name_parse(pieces->title, name, sheet) && sheet->piece < pieces->count) {
        sheet_name_write(pieces->title, pieces->count, *sheet, proper);
        if (strcmp(name, proper) == 0)
            return OK;
    }
    sheet_name_write(pieces->title, pieces->count, (struct sheet_name){0, SHEET_XLSX}, proper);
    return FAIL(call->error, ERR_NOT_FOUND, "no such sheet; the first of %zu is %s", pieces->count,
                proper);
}

enum status sheets_lookup(const struct call *call, struct node *folder, const char *name,
                          struct node **child)
{
    /* Spreadsheet programs look for lock files here, which need no count of rows. */
    struct pieces pieces;
    struct sheet_name sheet;
    sheet_title(node_origin(folder)->detail, pieces.title);
    if (!sheet_name_parse(pieces.title, name, &sheet))
        return FAIL(call->error, ERR_NOT_FOUND,
                    "no such sheet; they are called %s.xlsx or %s-001.xlsx and so on, or .csv",
                    pieces.title, pieces.title);

    struct held_table held = {0};
    enum status status = tables_prepared(call, folder, &held);
    if (status == OK)
        status = count_pieces(call, folder, held.table, &pieces);
    if (status == OK)
        status = find_piece(call, &pieces, name, &sheet);
    status = tables_excuse(call, &held, status);
    if (status == OK)
        status = tables_new_file(call, folder, &held, NODE_SHEET, name, child);
    held_table_release(&held);
    return status;
}

static enum status list_pieces(const struct call *call, const struct pieces *pieces,
                               const struct lister *lister)
{
    /* A footer can claim any number of rows. */
    const size_t max_listed = 1000000;
    if (pieces->count > max_listed)
        return FAIL(call->error, ERR_LIMIT,
                    "%s: %zu sheets are more than the %zu that can be listed; use rows/ first",
                    pieces->title, pieces->count, max_listed);

    for (size_t piece = 0; piece < pieces->count; piece++) {
        for (enum sheet_format format = SHEET_XLSX; format <= SHEET_CSV; format++) {
            char name[NAME_MAX + 1];
            sheet_name_write(pieces->title, pieces->count, (struct sheet_name){piece, format},
                             name);
            TRY(lister_add(lister, name, S_IFREG, call->error));
        }
    }
    return OK;
}

enum status sheets_list(const struct call *call, struct node *folder, const struct lister *lister)
{
    struct held_table held = {0};
    struct pieces pieces;
    enum status status = tables_prepared(call, folder, &held);
    if (status == OK)
        status = count_pieces(call, folder, held.table, &pieces);
    if (status == OK)
        status = list_pieces(call, &pieces, lister);
    held_table_release(&held);
    return status;
}

enum status sheet_content(const struct call *call, const struct node *file, struct table *table,
                          const char *label, struct content **content)
{
    struct pieces pieces;
    struct sheet_name sheet;
    TRY(count_pieces(call, file, table, &pieces));
    TRY(find_piece(call, &pieces, file->name, &sheet));
    return sheet_new(call->tree->sheets, call->tree->engine, table, sheet.piece, sheet.format,
                     pieces.title, label, content, call->error);
}
