/* Targets for the Parquet format itself: footers and pages. */
#include "base/cpu.h"
#include "fuzz.h"
#include "parquet/page.h"

#define MOST_LEVELS 100000
#define MOST_BYTES (4 * MIB)
#define STEP 77 /* leaves runs at every phase of a byte */

static void check_field(const struct footer *footer, const struct field *field)
{
    if (field->origin == ORIGIN_FILE) {
        REQUIRE(field->stored.leaf < footer->leaf_count);
        const struct leaf *leaf = &footer->leaves[field->stored.leaf];
        REQUIRE(field->stored.defined <= leaf->max_definition);
        REQUIRE(field->stored.has_element <= leaf->max_definition);
        REQUIRE(field->stored.repeated <= leaf->max_repetition);
        REQUIRE(field->shape != SHAPE_LEAF || field->stored.defined == leaf->max_definition);
    }
    REQUIRE(field->shape != SHAPE_LIST || field->child_count == 1);
    REQUIRE(field->shape != SHAPE_MAP || field->child_count == 2);
    for (size_t i = 0; i < field->child_count; i++)
        check_field(footer, &field->children[i]);
}

/* The input is a FileMetaData. */
void fuzz_footer(struct span input)
{
    struct footer footer = {0};
    struct error error;
    if (footer_parse(&footer, input, &error) == OK) {
        check_field(&footer, &footer.root);
        for (size_t i = 0; i < footer.group_count; i++) {
            const struct row_group *group = &footer.groups[i];
            REQUIRE(group->rows == 0 || footer_group_of(&footer, group->first_row) == i);
        }
    }
    footer_release(&footer);
}

static void digest_levels(const struct rle_runs *runs, size_t count, uint8_t maximum, uint8_t level,
                          size_t matches, struct digest *digest)
{
    struct rle_position position = {0};
    for (size_t done = 0; done < count; done += STEP) {
        uint8_t levels[STEP + SLACK];
        size_t step = MIN(count - done, STEP);
        REQUIRE(rle_read_u8(runs, &position, step, levels));
        for (size_t i = 0; i < step; i++) {
            REQUIRE(levels[i] <= maximum);
            matches -= levels[i] == level;
        }
        digest_add(digest, levels, step);
    }
    REQUIRE(matches == 0);
}

static void digest_values(const struct page *page, const struct type *type, struct digest *digest)
{
    if (page->uses_dictionary) {
        struct rle_position position = {0};
        uint32_t indices[STEP + SLACK];
        for (size_t done = 0; done + STEP <= page->value_count; done += STEP) {
            if (!rle_read_u32(&page->indices, &position, STEP, indices))
                break;
            digest_add(digest, indices, STEP * sizeof *indices);
        }
    } else if (type->physical == PHYSICAL_BYTE_ARRAY) {
        for (size_t i = 0; i < page->value_count; i++) {
            REQUIRE(page->offsets[i] + page->gap <= page->offsets[i + 1]);
            digest_add(digest, page->values + page->offsets[i],
                       page->offsets[i + 1] - page->gap - page->offsets[i]);
        }
    } else {
        digest_add(digest, page->values, page->value_count * type_width(type));
    }
}

static struct digest digest_page(const struct page_header *header, struct span stored,
                                 const struct leaf *leaf, enum codec codec)
{
    struct digest digest = {0};
    struct page *page;
    struct error error;
    if (page_decode(header, stored, leaf, codec, &page, &error) != OK)
        return digest;
    digest_levels(&page->repetition, page->level_count, leaf->max_repetition, 0, page->row_starts,
                  &digest);
    if (header->kind != PAGE_DICTIONARY)
        digest_levels(&page->definition, page->level_count, leaf->max_definition,
                      leaf->max_definition, page->value_count, &digest);
    digest_values(page, &leaf->type, &digest);
    page_free(page);
    return digest;
}

/*
 * The input is a byte each for the physical type, the fixed length, the two maximum levels and the
 * codec; then a page header; then the page. Every CPU level must decode it alike.
 */
void fuzz_page(struct span input)
{
    struct cursor in = cursor_over(input);
    struct leaf leaf = {.type.physical = cursor_u8(&in) % (PHYSICAL_FIXED + 1)};
    leaf.type.length = cursor_u8(&in);
    leaf.max_definition = cursor_u8(&in);
    leaf.max_repetition = cursor_u8(&in);
    enum codec codec = cursor_u8(&in);

    struct page_header header;
    struct error error;
    bool truncated;
    if (page_header_parse((struct span){in.at, in.left}, &header, &truncated, &error) != OK ||
        header.level_count > MOST_LEVELS || header.uncompressed_size > MOST_BYTES)
        return;
    cursor_take(&in, header.header_size);
    struct span stored = cursor_rest(&in);

    const enum cpu_level best = cpu_level;
    struct digest expected = digest_page(&header, stored, &leaf, codec);
    for (cpu_level = CPU_BASELINE; cpu_level < best; cpu_level++)
        REQUIRE(digest_equal(digest_page(&header, stored, &leaf, codec), expected));
}
