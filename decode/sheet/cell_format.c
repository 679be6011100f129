#include "sheet/cell_format.h"

/* Number formats that every reader knows, and the first id that is free for others. */
#define GENERAL_ID 0
#define TEXT_ID 49
#define FIRST_CUSTOM_ID 164

#define DATE "yyyy\\-mm\\-dd"
#define STAMP DATE "\\ hh:mm:ss"
#define UTC "&quot;+00:00&quot;"

/* Floats get as many optional places as their text can have, so that none is rounded away. */
static const char *const codes[CELL_FIXED] = {
    [CELL_FLOAT] = "0.0###################",
    [CELL_SCIENTIFIC] = "0.0###############E+00",
    [CELL_DATE] = DATE,
    [CELL_STAMP] = STAMP,
    [CELL_STAMP_MILLIS] = STAMP ".000",
    [CELL_UTC_STAMP] = STAMP UTC,
    [CELL_UTC_STAMP_MILLIS] = STAMP ".000" UTC,
    [CELL_TIME] = "hh:mm:ss",
    [CELL_TIME_MILLIS] = "hh:mm:ss.000",
};

static bool is_custom(int format)
{
    return format >= CELL_FIXED || codes[format];
}

static void append_number_formats(struct buffer *out)
{
    int count = 0;
    for (int format = 0; format < CELL_FORMATS; format++)
        count += is_custom(format);
    buffer_printf(out, "<numFmts count=\"%d\">", count);
    for (int format = 0; format < CELL_FORMATS; format++) {
        if (!is_custom(format))
            continue;
        buffer_printf(out, "<numFmt numFmtId=\"%d\" formatCode=\"", FIRST_CUSTOM_ID + format);
        if (format < CELL_FIXED)
            buffer_append_text(out, codes[format]);
        else
            buffer_printf(out, "%.*f", format - CELL_FIXED, 0.0);
        buffer_append_text(out, "\"/>");
    }
    buffer_append_text(out, "</numFmts>");
}

/* The text format keeps `=1+1` and `00123` as text even when their cell is edited. */
static void append_style(int format, struct buffer *out)
{
    int id = is_custom(format)        ? FIRST_CUSTOM_ID + format
             : format == CELL_BOOLEAN ? GENERAL_ID
                                      : TEXT_ID;
    buffer_printf(out,
                  "<xf numFmtId=\"%d\" fontId=\"%d\" fillId=\"0\" borderId=\"0\" xfId=\"0\""
                  " applyNumberFormat=\"1\" applyFont=\"1\"/>",
                  id, format == CELL_HEADER);
}

void cell_formats_append(struct buffer *out)
{
    append_number_formats(out);
    /* Excel takes the first two fills to be these, whatever a file says. */
    buffer_append_text(
        out, "<fonts count=\"2\">"
             "<font><sz val=\"11\"/><name val=\"Calibri\"/><family val=\"2\"/></font>"
             "<font><b/><sz val=\"11\"/><name val=\"Calibri\"/><family val=\"2\"/></font></fonts>"
             "<fills count=\"2\"><fill><patternFill patternType=\"none\"/></fill>"
             "<fill><patternFill patternType=\"gray125\"/></fill></fills>"
             "<borders count=\"1\"><border/></borders>"
             "<cellStyleXfs count=\"1\">"
             "<xf numFmtId=\"0\" fontId=\"0\" fillId=\"0\" borderId=\"0\"/></cellStyleXfs>");
    buffer_printf(out, "<cellXfs count=\"%d\">", CELL_FORMATS);
    for (int format = 0; format < CELL_FORMATS; format++)
        append_style(format, out);
    buffer_append_text(out, "</cellXfs><cellStyles count=\"1\">"
                            "<cellStyle name=\"Normal\" xfId=\"0\" builtinId=\"0\"/></cellStyles>");
}
