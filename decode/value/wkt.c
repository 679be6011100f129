/* Well-known binary, in its ISO and PostGIS (EWKB) forms, as well-known text. */
#include <math.h>

#include "base/bounds.h"
#include "base/cursor.h"
#include "value/scalar/chunk.h"
#include "value/template.h"

#define EWKB_Z 0x80000000U
#define EWKB_M 0x40000000U
#define EWKB_SRID 0x20000000U
#define ISO_DIMENSION_STEP 1000

enum geometry {
    POINT = 1,
    LINE_STRING,
    POLYGON,
    MULTI_POINT,
    MULTI_LINE_STRING,
    MULTI_POLYGON,
    COLLECTION,
    CIRCULAR_STRING,
    COMPOUND_CURVE,
    CURVE_POLYGON,
    MULTI_CURVE,
    MULTI_SURFACE,
    POLYHEDRAL_SURFACE = 15,
    TIN,
    TRIANGLE,
};

/* Long enough for padded_copy() to read. */
struct word {
    uint8_t text[PADDED_MOVE_BYTES];
    size_t size;
};

#define WKT_WORD(text)                                                                             \
    {                                                                                              \
        text, sizeof(text) - 1                                                                     \
    }

enum geometry_layout {
    ONE_POSITION,
    POSITIONS,
    RINGS,
    MEMBERS,
};

static const struct {
    struct word name;
    enum geometry_layout layout;
    enum geometry implied; /* members of this type are written without their name */
} geometries[] = {
    [POINT] = {WKT_WORD("POINT"), ONE_POSITION, 0},
    [LINE_STRING] = {WKT_WORD("LINESTRING"), POSITIONS, 0},
    [POLYGON] = {WKT_WORD("POLYGON"), RINGS, 0},
    [MULTI_POINT] = {WKT_WORD("MULTIPOINT"), MEMBERS, POINT},
    [MULTI_LINE_STRING] = {WKT_WORD("MULTILINESTRING"), MEMBERS, LINE_STRING},
    [MULTI_POLYGON] = {WKT_WORD("MULTIPOLYGON"), MEMBERS, POLYGON},
    [COLLECTION] = {WKT_WORD("GEOMETRYCOLLECTION"), MEMBERS, 0},
    [CIRCULAR_STRING] = {WKT_WORD("CIRCULARSTRING"), POSITIONS, 0},
    [COMPOUND_CURVE] = {WKT_WORD("COMPOUNDCURVE"), MEMBERS, LINE_STRING},
    [CURVE_POLYGON] = {WKT_WORD("CURVEPOLYGON"), MEMBERS, LINE_STRING},
    [MULTI_CURVE] = {WKT_WORD("MULTICURVE"), MEMBERS, LINE_STRING},
    [MULTI_SURFACE] = {WKT_WORD("MULTISURFACE"), MEMBERS, POLYGON},
    [POLYHEDRAL_SURFACE] = {WKT_WORD("POLYHEDRALSURFACE"), MEMBERS, POLYGON},
    [TIN] = {WKT_WORD("TIN"), MEMBERS, TRIANGLE},
    [TRIANGLE] = {WKT_WORD("TRIANGLE"), RINGS, 0},
};

/* Numbered as the thousands of an ISO type code. */
enum dimensions {
    XY,
    XYZ,
    XYM,
    XYZM,
};

static const struct {
    struct word tag;
    size_t axes;
} dimensions[] = {
    {WKT_WORD(" "), 2}, {WKT_WORD(" Z "), 3}, {WKT_WORD(" M "), 3}, {WKT_WORD(" ZM "), 4}};

struct header {
    bool big_endian;
    enum geometry geometry;
    enum dimensions dimensions;
};

struct wkt_writer {
    const struct span *values;
    struct cursor input;
    struct template template;
    struct template_lane coordinates;
};

static inline enum status check_input(const struct wkt_writer *writer, struct error *error)
{
    if (writer->input.failed)
        return FAIL(error, ERR_CORRUPT, "a geometry's WKB ends early");
    return template_check(&writer->template, error);
}

static inline void write_word(struct wkt_writer *writer, const struct word *word)
{
    template_cell(&writer->template, (struct span){word->text, word->size});
}

static inline uint32_t read_u32(struct wkt_writer *writer, const struct header *header)
{
    return header->big_endian ? cursor_u32_big(&writer->input) : cursor_u32(&writer->input);
}

static double load_coordinate(const struct header *header, struct span bytes, size_t index)
{
    uint64_t bits = load_u64(bytes.data, index);
    if (header->big_endian)
        bits = __builtin_bswap64(bits);
    return load_double(&bits, 0);
}

static enum status read_header(struct wkt_writer *writer, struct header *header,
                               struct error *error)
{
    uint8_t order = cursor_u8(&writer->input);
    if (order > 1)
        return FAIL(error, ERR_CORRUPT, "a geometry is not WKB: byte order %u, expected 0 or 1",
                    order);
    header->big_endian = order == 0;
    uint32_t code = read_u32(writer, header);
    if (code & EWKB_SRID)
        read_u32(writer, header);
    TRY(check_input(writer, error));

    uint32_t iso = code & ~(EWKB_Z | EWKB_M | EWKB_SRID);
    uint32_t geometry = iso % ISO_DIMENSION_STEP;
    if (iso / ISO_DIMENSION_STEP > XYZM || geometry >= COUNT_OF(geometries) ||
        !geometries[geometry].name.size)
        return FAIL(error, ERR_CORRUPT, "a geometry has the unknown WKB type %u", code);
    header->geometry = geometry;
    header->dimensions =
        iso / ISO_DIMENSION_STEP | (code & EWKB_Z ? XYZ : XY) | (code & EWKB_M ? XYM : XY);
    return OK;
}

/* WKB has no empty point, so writers give one NaN on every axis. */
static bool is_empty_point(const struct header *header, struct span bytes)
{
    for (size_t i = 0; i < bytes.size / sizeof(double); i++) {
        if (!isnan(load_coordinate(header, bytes, i)))
            return false;
    }
    return true;
}

static enum status write_positions(struct wkt_writer *writer, const struct header *header,
                                   size_t count, struct error *error)
{
    struct template *template = &writer->template;
    size_t axes = dimensions[header->dimensions].axes;
    struct span bytes = cursor_take(&writer->input, count * axes * sizeof(double));
    TRY(check_input(writer, error));
    if (!count || (header->geometry == POINT && is_empty_point(header, bytes))) {
        template_text(template, "EMPTY");
        return OK;
    }
    template_text(template, "(");
    for (size_t position = 0; position < count; position++) {
        if (position)
            template_text(template, ", ");
        for (size_t axis = 0; axis < axes; axis++) {
            if (axis)
                template_text(template, " ");
            double coordinate = load_coordinate(header, bytes, position * axes + axis);
            template_scalar(template, &writer->coordinates, &coordinate, sizeof coordinate);
        }
        TRY(template_check(template, error));
    }
    template_text(template, ")");
    return OK;
}

static enum status write_geometry(struct wkt_writer *writer, const struct header *parent,
                                  unsigned depth, struct error *error);

/* The rings or the members of a geometry. */
static enum status write_parts(struct wkt_writer *writer, const struct header *header, size_t count,
                               unsigned depth, struct error *error)
{
    if (!count) {
        template_text(&writer->template, "EMPTY");
        return check_input(writer, error);
    }
    template_text(&writer->template, "(");
    for (size_t i = 0; i < count; i++) {
        if (i)
            template_text(&writer->template, ", ");
        if (geometries[header->geometry].layout == RINGS)
            TRY(write_positions(writer, header, read_u32(writer, header), error));
        else
            TRY(write_geometry(writer, header, depth + 1, error));
    }
    template_text(&writer->template, ")");
    return OK;
}

static enum status write_geometry(struct wkt_writer *writer, const struct header *parent,
                                  unsigned depth, struct error *error)
{
    if (depth > MAX_NESTING)
        return FAIL(error, ERR_LIMIT, "a geometry is nested more than %d deep", MAX_NESTING);
    struct header header;
    TRY(read_header(writer, &header, error));
    if (!parent || header.geometry != geometries[parent->geometry].implied ||
        header.dimensions != parent->dimensions) {
        write_word(writer, &geometries[header.geometry].name);
        write_word(writer, &dimensions[header.dimensions].tag);
    }
    switch (geometries[header.geometry].layout) {
    case ONE_POSITION:
        return write_positions(writer, &header, 1, error);
    case POSITIONS:
        return write_positions(writer, &header, read_u32(writer, &header), error);
    default:
        return write_parts(writer, &header, read_u32(writer, &header), depth, error);
    }
}

static enum status write_value(void *context, size_t index, struct error *error)
{
    struct wkt_writer *writer = context;
    if (!writer->values[index].size)
        return OK;
    writer->input = cursor_over(writer->values[index]);
    TRY(write_geometry(writer, NULL, 0, error));
    if (writer->input.left)
        return FAIL(error, ERR_CORRUPT, "%zu bytes follow a geometry's WKB", writer->input.left);
    return OK;
}

/* As any double, but for the custom in WKT of writing 30.0 as 30. */
static enum status render_coordinates(const struct type *type, const struct scalar_options *options,
                                      const void *values, size_t count, struct arena *arena,
                                      struct span *cells, struct error *error)
{
    TRY(scalar_write(type, options, values, count, arena, cells, error));
    for (size_t i = 0; i < count; i++) {
        if (memcmp(cells[i].data + cells[i].size - 2, ".0", 2) == 0)
            cells[i].size -= 2;
    }
    return OK;
}

enum status wkt_write(const struct scalar_chunk *chunk, struct span *cells)
{
    struct wkt_writer writer = {
        .values = (const struct span *)chunk->values,
        .template = {.render = render_coordinates, .options = chunk->options},
        .coordinates.type = {.kind = TYPE_FLOAT, .physical = PHYSICAL_DOUBLE},
    };
    return template_write(&writer.template, write_value, &writer, chunk->count, chunk->arena, cells,
                          chunk->error);
}
