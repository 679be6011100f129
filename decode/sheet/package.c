#include "sheet/package.h"

#include <inttypes.h>
#include <stdio.h>
#include <strings.h>

#include "sheet/cell_format.h"
#include "sheet/xstring.h"

#define PROLOG "<?xml version=\"1.0\" encoding=\"UTF-8\" standalone=\"yes\"?>\n"
#define SCHEMAS "http://schemas.openxmlformats.org/"
#define MAIN_NAMESPACE "xmlns=\"" SCHEMAS "spreadsheetml/2006/main\""
#define RELATIONS SCHEMAS "officeDocument/2006/relationships"
#define OPEN_RELATIONS PROLOG "<Relationships xmlns=\"" SCHEMAS "package/2006/relationships\">"
#define CONTENT_TYPE "application/vnd.openxmlformats-officedocument.spreadsheetml."
#define SHEET_PATH "worksheets/sheet%zu.xml"

#define MAX_NAME_UNITS 31
#define LETTERS 26

/* A, B, ... Z, AA, AB ..., counted from 1. */
static void append_column_letters(size_t column, struct buffer *out)
{
    if (column > LETTERS)
        append_column_letters((column - 1) / LETTERS, out);
    buffer_append_byte(out, (uint8_t)('A' + (column - 1) % LETTERS));
}

/* The cells in use. `anchor` is "$" in a formula, and otherwise "". */
static void append_range(const struct package *package, size_t sheet, const char *anchor,
                         struct buffer *out)
{
    buffer_printf(out, "%sA%s1:%s", anchor, anchor, anchor);
    append_column_letters(package->sheets[sheet].columns, out);
    buffer_printf(out, "%s%" PRIu64, anchor, package->rows + 1);
}

/*
 * Excel refuses a worksheet name that is empty, too long or "History", or that holds one of
 * []:*?/\ or has an apostrophe at an end. With no quotes at all, it fits any attribute or formula.
 */
static void append_sheet_name(const struct package *package, size_t sheet, struct buffer *out)
{
    char suffix[MAX_NAME_UNITS] = "";
    if (sheet > 0)
        snprintf(suffix, sizeof suffix, " (%zu)", sheet + 1);
    else if (!package->title[0] || strcasecmp(package->title, "History") == 0)
        suffix[0] = '_';

    struct buffer name = {0};
    escape_append(escaping_plain(false), span_of(package->title), &name);
    for (size_t i = 0; i < name.size; i++) {
        if (name.data[i] < ' ' || strchr("[]:*?/\\'\"", name.data[i]))
            name.data[i] = '_';
    }
    xstring_append(xstring_cut(buffer_span(&name), MAX_NAME_UNITS - strlen(suffix)), false, out);
    buffer_append_text(out, suffix);
    out->failed |= name.failed;
    buffer_release(&name);
}

static void append_content_types(const struct package *package, struct buffer *out)
{
    buffer_append_text(
        out, PROLOG
        "<Types xmlns=\"" SCHEMAS "package/2006/content-types\">"
        "<Default Extension=\"rels\""
        " ContentType=\"application/vnd.openxmlformats-package.relationships+xml\"/>"
        "<Default Extension=\"xml\" ContentType=\"application/xml\"/>"
        "<Override PartName=\"/xl/workbook.xml\" ContentType=\"" CONTENT_TYPE "sheet.main+xml\"/>"
        "<Override PartName=\"/xl/styles.xml\" ContentType=\"" CONTENT_TYPE "styles+xml\"/>");
    for (size_t i = 1; i <= package->sheet_count; i++)
        buffer_printf(out,
                      "<Override PartName=\"/xl/" SHEET_PATH "\""
                      " ContentType=\"" CONTENT_TYPE "worksheet+xml\"/>",
                      i);
    buffer_append_text(out, "</Types>");
}

static void append_root_relations(const struct package *package, struct buffer *out)
{
    (void)package;
    buffer_append_text(out, OPEN_RELATIONS "<Relationship Id=\"workbook\" Type=\"" RELATIONS
                                           "/officeDocument\" Target=\"xl/workbook.xml\"/>"
                                           "</Relationships>");
}

static void append_workbook_relations(const struct package *package, struct buffer *out)
{
    buffer_append_text(out, OPEN_RELATIONS "<Relationship Id=\"styles\" Type=\"" RELATIONS
                                           "/styles\" Target=\"styles.xml\"/>");
    for (size_t i = 1; i <= package->sheet_count; i++)
        buffer_printf(out,
                      "<Relationship Id=\"rId%zu\" Type=\"" RELATIONS "/worksheet\""
                      " Target=\"" SHEET_PATH "\"/>",
                      i, i);
    buffer_append_text(out, "</Relationships>");
}

/* A filter works through a hidden name for its range. */
static void append_filter_names(const struct package *package, struct buffer *out)
{
    buffer_append_text(out, "<definedNames>");
    for (size_t i = 0; i < package->sheet_count; i++) {
        buffer_printf(
            out, "<definedName name=\"_xlnm._FilterDatabase\" localSheetId=\"%zu\" hidden=\"1\">'",
            i);
        append_sheet_name(package, i, out);
        buffer_append_text(out, "'!");
        append_range(package, i, "$", out);
        buffer_append_text(out, "</definedName>");
    }
    buffer_append_text(out, "</definedNames>");
}

static void append_workbook(const struct package *package, struct buffer *out)
{
    buffer_append_text(out, PROLOG "<workbook " MAIN_NAMESPACE " xmlns:r=\"" RELATIONS "\">"
                                   "<workbookPr date1904=\"0\"/>"
                                   "<bookViews><workbookView/></bookViews><sheets>");
    for (size_t i = 0; i < package->sheet_count; i++) {
        buffer_append_text(out, "<sheet name=\"");
        append_sheet_name(package, i, out);
        buffer_printf(out, "\" sheetId=\"%zu\" r:id=\"rId%zu\"/>", i + 1, i + 1);
    }
    buffer_append_text(out, "</sheets>");
    if (package->sheets[0].columns)
        append_filter_names(package, out);
    buffer_append_text(out, "</workbook>");
}

static void append_styles(const struct package *package, struct buffer *out)
{
    (void)package;
    buffer_append_text(out, PROLOG "<styleSheet " MAIN_NAMESPACE ">");
    cell_formats_append(out);
    buffer_append_text(out, "</styleSheet>");
}

void package_append_head(const struct package *package, size_t sheet, struct buffer *out)
{
    const struct package_sheet *self = &package->sheets[sheet];
    buffer_append_text(out, PROLOG "<worksheet " MAIN_NAMESPACE ">");
    if (self->columns) {
        buffer_append_text(out, "<dimension ref=\"");
        append_range(package, sheet, "", out);
        buffer_append_text(out, "\"/><sheetViews><sheetView workbookViewId=\"0\">"
                                "<pane ySplit=\"1\" topLeftCell=\"A2\" activePane=\"bottomLeft\""
                                " state=\"frozen\"/></sheetView></sheetViews><cols>");
        for (size_t i = 0; i < self->columns; i++)
            buffer_printf(out, "<col min=\"%zu\" max=\"%zu\" width=\"%03u\" customWidth=\"1\"/>",
                          i + 1, i + 1, self->widths ? self->widths[i] : 0U);
        buffer_append_text(out, "</cols>");
    }
    buffer_append_text(out, "<sheetData>\n");
}

/* Excel would otherwise flag `00123` and offer to turn it into a number. */
static void append_tail(const struct package *package, size_t sheet, struct buffer *out)
{
    buffer_append_text(out, "</sheetData>");
    if (package->sheets[sheet].columns) {
        buffer_append_text(out, "<autoFilter ref=\"");
        append_range(package, sheet, "", out);
        buffer_append_text(out, "\"/><ignoredErrors><ignoredError sqref=\"");
        append_range(package, sheet, "", out);
        buffer_append_text(out, "\" numberStoredAsText=\"1\"/></ignoredErrors>");
    }
    buffer_append_text(out, "</worksheet>");
}

static void add_worksheet(struct package *package, size_t sheet, struct zip *zip)
{
    struct package_sheet *self = &package->sheets[sheet];
    struct buffer head = {0};
    struct buffer tail = {0};
    package_append_head(package, sheet, &head);
    append_tail(package, sheet, &tail);

    char path[sizeof "xl/" SHEET_PATH + 20];
    snprintf(path, sizeof path, "xl/" SHEET_PATH, sheet + 1);
    uint64_t size = head.size + self->rows_size + tail.size;
    uint32_t crc = zip_crc(self->crc, buffer_span(&tail));
    if (zip->deflates) {
        struct buffer end = {0};
        zip_deflate(buffer_span(&tail), true, &end);
        zip->bytes.failed |= end.failed;
        zip_begin_entry(zip, path, size, self->deflated.size + end.size, crc);
        buffer_append_span(&zip->bytes, buffer_span(&self->deflated));
        buffer_append_span(&zip->bytes, buffer_span(&end));
        buffer_release(&end);
    } else {
        zip_begin_entry(zip, path, size, size, crc);
        buffer_append_span(&zip->bytes, buffer_span(&head));
        self->rows_offset = zip_size(zip);
        zip_skip(zip, self->rows_size);
        buffer_append_span(&zip->bytes, buffer_span(&tail));
    }

    zip->bytes.failed |= head.failed || tail.failed;
    buffer_release(&head);
    buffer_release(&tail);
}

void package_write(struct package *package, struct zip *zip)
{
    /* Programs that go by a file's first bytes look for these names in this order. */
    static const struct {
        const char *path;
        void (*append)(const struct package *package, struct buffer *out);
    } parts[] = {
        {"[Content_Types].xml", append_content_types},
        {"_rels/.rels", append_root_relations},
        {"xl/_rels/workbook.xml.rels", append_workbook_relations},
        {"xl/workbook.xml", append_workbook},
        {"xl/styles.xml", append_styles},
    };
    struct buffer xml = {0};
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        xml.size = 0;
        parts[i].append(package, &xml);
        zip_add(zip, parts[i].path, buffer_span(&xml));
    }
    zip->bytes.failed |= xml.failed;
    buffer_release(&xml);
    for (size_t i = 0; i < package->sheet_count; i++)
        add_worksheet(package, i, zip);
    zip_finish(zip);
}
