#include "parquet/statistics.h"

#include "parquet/thrift.h"

/* The members of ColumnOrder. */
enum {
    ORDER_NOT_GIVEN,
    ORDER_OF_TYPE,
    ORDER_IEEE_754_TOTAL,
};

/* The first major versions of Arrow's C++ writer, and so of pyarrow, that get these right. */
#define ARROW_ORDERS_FLOATS 2    /* PARQUET-1225: a NaN hid the rest of its page */
#define ARROW_ORDERS_DECIMALS 4  /* PARQUET-1655: every byte was compared as signed */
#define ARROW_COUNTS_ALL_NULLS 6 /* ARROW-12513: dictionary arrays claimed to have none */

static void drop_bounds(struct statistics *statistics)
{
    statistics->min = statistics->max = (struct span){0};
}

bool statistics_read(const struct leaf *leaf, const struct chunk *chunk,
                     struct statistics *statistics)
{
    struct statistics found = *statistics = STATISTICS_NONE;
    struct span legacy_min = {0};
    struct span legacy_max = {0};
    struct cursor in = cursor_over(chunk->statistics);
    for (struct thrift_field field = {0}; thrift_next(&in, &field);) {
        switch (field.key) {
        case THRIFT_BINARY(1):
            legacy_max = thrift_binary(&in);
            break;
        case THRIFT_BINARY(2):
            legacy_min = thrift_binary(&in);
            break;
        case THRIFT_INT(3):
            found.null_count = statistics_count(thrift_int(&in));
            break;
        case THRIFT_INT(4):
            found.distinct_count = statistics_count(thrift_int(&in));
            break;
        case THRIFT_BINARY(5):
            found.max = thrift_binary(&in);
            break;
        case THRIFT_BINARY(6):
            found.min = thrift_binary(&in);
            break;
        case THRIFT_INT(9):
            found.nan_count = statistics_count(thrift_int(&in));
            break;
        default:
            thrift_skip(&in, &field);
        }
    }
    if (in.failed)
        return false;

    if (!found.min.data && !found.max.data && legacy_min.data) {
        found.min = legacy_min;
        found.max = legacy_max;
        found.legacy_bounds = true;
    }
    statistics_check_sizes(&leaf->type, &found);
    *statistics = found;
    return true;
}

static bool bound_fits(const struct type *type, struct span bound)
{
    return bound.data && (type->physical == PHYSICAL_BYTE_ARRAY || bound.size == type_width(type));
}

void statistics_check_sizes(const struct type *type, struct statistics *statistics)
{
    if (!bound_fits(type, statistics->min) || !bound_fits(type, statistics->max))
        drop_bounds(statistics);
}

/* It signs as "parquet-cpp version 1.5.1-SNAPSHOT", later "parquet-cpp-arrow version 4.0.0". */
static bool writer_is_arrow_before(const struct footer *footer, long major)
{
    return footer_writer_is(footer, "parquet-cpp") &&
           version_number(footer->created_by) < VERSION(major, 0);
}

/* Signed comparison, which every writer has used from the start, is right for these. */
static bool sorts_as_signed_integer(const struct type *type)
{
    return type->kind != TYPE_UNSIGNED &&
           (type->physical == PHYSICAL_BOOLEAN || type->physical == PHYSICAL_INT32 ||
            type->physical == PHYSICAL_INT64);
}

static bool bounds_claim_type_order(const struct leaf *leaf, bool legacy)
{
    const struct type *type = &leaf->type;
    if (sorts_as_signed_integer(type))
        return leaf->column_order <= ORDER_OF_TYPE;
    if (legacy)
        return false;

    switch (type->kind) {
    case TYPE_FLOAT:
        return leaf->column_order == ORDER_OF_TYPE || leaf->column_order == ORDER_IEEE_754_TOTAL;
    case TYPE_BINARY:
        /* Fixed bytes may be of an extension type, such as a long integer, with its own order. */
        return leaf->column_order == ORDER_OF_TYPE && type->physical == PHYSICAL_BYTE_ARRAY;
    case TYPE_UNSIGNED:
    case TYPE_DECIMAL:
    case TYPE_STRING:
    case TYPE_UUID:
        return leaf->column_order == ORDER_OF_TYPE;
    default:
        return false;
    }
}

static bool may_be_nested(const struct leaf *leaf)
{
    return leaf->path.size && memchr(leaf->path.data, '.', leaf->path.size);
}

static bool writer_botches_bounds(const struct footer *footer, const struct leaf *leaf,
                                  const struct chunk *chunk, bool of_page)
{
    /* fastparquet gives the first and last of a pandas categorical's labels, in any order. */
    if (footer_writer_is(footer, "fastparquet"))
        return chunk->encodings & (1U << ENCODING_PLAIN_DICTIONARY | 1U << ENCODING_RLE_DICTIONARY);

    /*
     * Polars signs with no version. In 1.44, a chunk's bounds leave out each page that holds a NaN,
     * and within structs and lists it mistakes signed for unsigned and the reverse.
     */
    bool polars = footer_writer_is(footer, "Polars");
    switch (leaf->type.kind) {
    case TYPE_FLOAT:
        return (polars && !of_page) || writer_is_arrow_before(footer, ARROW_ORDERS_FLOATS);
    case TYPE_UNSIGNED:
        return polars && may_be_nested(leaf);
    case TYPE_DECIMAL:
        return !sorts_as_signed_integer(&leaf->type) &&
               (polars || writer_is_arrow_before(footer, ARROW_ORDERS_DECIMALS));
    default:
        return false;
    }
}

/* Writers too old to give an order wrote 0 for "not counted", or a running total. */
static bool null_count_is_true(const struct footer *footer, const struct leaf *leaf, int64_t count)
{
    if (leaf->column_order == ORDER_NOT_GIVEN)
        return false;
    /* Not all writers count a null struct as a null in each of its fields. */
    return count != 0 ||
           !(may_be_nested(leaf) || writer_is_arrow_before(footer, ARROW_COUNTS_ALL_NULLS));
}

static bool bounds_outlast_correction(const struct leaf *leaf, const struct statistics *statistics)
{
    return leaf->correction.kind == CORRECT_NOTHING || !statistics->min.data ||
           correction_spares(&leaf->correction, &leaf->type, statistics->min, statistics->max);
}

void statistics_keep_reliable(const struct footer *footer, const struct leaf *leaf,
                              const struct chunk *chunk, struct statistics *statistics)
{
    if (leaf->untrusted)
        *statistics = STATISTICS_NONE;
    if (!bounds_claim_type_order(leaf, statistics->legacy_bounds) ||
        !bounds_outlast_correction(leaf, statistics) ||
        writer_botches_bounds(footer, leaf, chunk, statistics->of_page))
        drop_bounds(statistics);
    if (!null_count_is_true(footer, leaf, statistics->null_count))
        statistics->null_count = STATISTICS_NO_COUNT;
}

/* Those whose files the tests filter. What each gets wrong is listed above. */
static bool writer_is_tested(const struct footer *footer)
{
    static const char *const tested[] = {
        "DuckDB",
        "Polars",
        "datafusion version ",
        "fastparquet-python version ",
        "parquet-cpp version ",
        "parquet-cpp-arrow version ",
        "parquet-mr version ",
        "parquet-rs version ",
    };
    for (size_t i = 0; i < COUNT_OF(tested); i++) {
        if (footer_writer_is(footer, tested[i]))
            return true;
    }
    return false;
}

void statistics_review(struct footer *footer, uint64_t data_end)
{
    struct leaf *leaves = footer->leaves;
    bool tested = writer_is_tested(footer);
    for (size_t i = 0; i < footer->leaf_count; i++)
        leaves[i].untrusted |= !tested;

    uint64_t next_filter = data_end;
    for (size_t group = footer->group_count; group--;) {
        for (size_t i = footer->leaf_count; i--;) {
            struct chunk *chunk = &footer->groups[group].chunks[i];
            struct byte_range *filter = &chunk->bloom_filter;
            /* Writers that give no size put their filters in a row before the footer. */
            if (filter->offset && !filter->size)
                filter->size = next_filter - filter->offset;
            if (filter->offset)
                next_filter = filter->offset;
            if (leaves[i].untrusted || leaves[i].correction.kind != CORRECT_NOTHING)
                *filter = (struct byte_range){0};
            if (!tested)
                chunk->only_dictionary = false;
        }
    }
}
