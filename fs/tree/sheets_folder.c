/* sheets/: the table in pieces for spreadsheet programs. */

#include "fs/tree/sheet_names.h"
#include "fs/tree/tables.h"

#define MAX_LISTED_PIECES 1000000 /* a footer can claim any number of rows */

struct pieces {
    char title[NAME_MAX + 1];
    size_t count;
};

static enum status count_pieces(const struct call *call, const struct node *node,
                                struct pieces *pieces)
{
    sheet_title(node_origin(node)->detail, pieces->title);
    return sheet_count(call->tree->sheets, call->held->table, &pieces->count, call->error);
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

    enum status status = tables_prepared(call, folder);
    if (status == OK)
        status = count_pieces(call, folder, &pieces);
    TRY(tables_excuse(call, status == OK ? find_piece(call, &pieces, name, &sheet) : status));
    return tables_new_file(call, folder, NODE_SHEET, name, child);
}

enum status sheets_list(const struct call *call, struct node *folder, const struct lister *lister)
{
    struct pieces pieces;
    TRY(tables_prepared(call, folder));
    TRY(count_pieces(call, folder, &pieces));
    if (pieces.count > MAX_LISTED_PIECES)
        return FAIL(call->error, ERR_LIMIT,
                    "%s: %zu sheets are more than the %d that can be listed; use rows/ first",
                    pieces.title, pieces.count, MAX_LISTED_PIECES);

    for (size_t piece = 0; piece < pieces.count; piece++) {
        for (enum sheet_format format = SHEET_XLSX; format <= SHEET_CSV; format++) {
            char name[NAME_MAX + 1];
            sheet_name_write(pieces.title, pieces.count, (struct sheet_name){piece, format}, name);
            TRY(lister_add(lister, name, S_IFREG, call->error));
        }
    }
    return OK;
}

enum status sheet_content(const struct call *call, const struct node *file,
                          struct content **content)
{
    struct pieces pieces;
    struct sheet_name sheet;
    char path[PATH_MAX];
    TRY(count_pieces(call, file, &pieces));
    TRY(find_piece(call, &pieces, file->name, &sheet));
    return sheet_new(call->tree->sheets, call->tree->engine, call->held->table, sheet.piece,
                     sheet.format, pieces.title, node_path(file, path), content, call->error);
}
