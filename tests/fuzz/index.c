/* Records of the stored index, as they might be if a damaged one passed its checksum. */
#include <glob.h>
#include <limits.h>
#include <stdio.h>

#include "fuzz.h"
#include "table/file_table.h"
#include "view/record.h"

#define SAMPLE SAMPLE_FOLDER "/trips.parquet"
#define MOST_BLOCKS 2
#define ROWS_READ 20

struct bench {
    struct cache *cache;
    struct table *table;
    struct style *style;
    struct renderer *renderer;
};

static void bench_init(struct bench *bench)
{
    struct error error;
    struct file_facts facts;
    bench->cache = cache_new(budget_make(8 * MIB, 0, 1));
    REQUIRE(bench->cache && file_facts_at(SAMPLE, &facts));
    REQUIRE(file_table_new(bench->cache, SAMPLE, &facts, &bench->table, &error) == OK);
    REQUIRE(table_prepare(bench->table, &error) == OK);
    REQUIRE(style_new(&dialect_csv, &(struct text_options){0}, &bench->style, &error) == OK);
    REQUIRE(renderer_new(bench->table, 0, bench->style, &bench->renderer, &error) == OK);
}

static void bench_release(struct bench *bench)
{
    renderer_free(bench->renderer);
    style_free(bench->style);
    table_release(&bench->table);
    cache_free(bench->cache);
}

/* Sizes the sample, and takes its record from the index folder, less the checksum before it. */
static void make_sound_record(struct buffer *record)
{
    struct bench bench;
    struct error error;
    struct buffer entries = {0};
    bench_init(&bench);
    for (uint64_t row = 0, end = bench.renderer->part.end_row; row < end;) {
        REQUIRE(renderer_step(bench.renderer, &row, MIN(row + end / 3, end), NULL, &error) == OK);
        record_add_entry(bench.renderer, &entries);
        renderer_clear(bench.renderer);
    }
    const char *folder = fuzz_empty_folder();
    record_save(bench.renderer, &entries, &(struct store){.folder = folder});
    buffer_release(&entries);
    bench_release(&bench);

    char pattern[PATH_MAX];
    glob_t found;
    struct buffer file = {0};
    snprintf(pattern, sizeof pattern, "%s/*/*", folder);
    REQUIRE(glob(pattern, 0, NULL, &found) == 0);
    REQUIRE(source_read_whole(found.gl_pathv[0], MIB, &file, &error) == OK);
    buffer_append(record, file.data + sizeof(struct digest), file.size - sizeof(struct digest));
    buffer_release(&file);
    globfree(&found);
}

static void read_blocks(struct renderer *renderer, const struct block *blocks, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        REQUIRE(blocks[i].first_row < blocks[i].end_row);
        REQUIRE(blocks[i].end_row <= renderer->part.end_row);
    }
    /* The last rows of a block are found through the record's seek points, so they may fail. */
    for (size_t i = 0; i < MIN(count, MOST_BLOCKS); i++) {
        struct error error;
        uint64_t row = blocks[i].end_row - MIN(blocks[i].end_row, ROWS_READ);
        if (renderer_step(renderer, &row, blocks[i].end_row, NULL, &error) != OK)
            REQUIRE(error.text[0]);
    }
}

/*
 * A record holds digests that no fuzzer could guess, so the input is a change to a sound one: two
 * bytes that say how much to cut from its end, then bytes to XOR into it and to add after it.
 */
void fuzz_index(struct span input)
{
    static struct buffer sound;
    if (!sound.size)
        make_sound_record(&sound);

    struct cursor in = cursor_over(input);
    struct buffer record = {0};
    size_t cut = cursor_uint(&in, sizeof(uint16_t));
    buffer_append(&record, sound.data, sound.size - MIN(cut, sound.size));
    for (size_t i = 0; i < record.size; i++)
        record.data[i] ^= cursor_u8(&in);
    buffer_append_span(&record, cursor_rest(&in));

    struct bench bench;
    struct buffer blocks = {0};
    bench_init(&bench);
    bool usable = record_read(bench.renderer, buffer_span(&record), &blocks);
    REQUIRE(usable || span_compare(buffer_span(&record), buffer_span(&sound)) != 0);
    if (usable)
        read_blocks(bench.renderer, (const struct block *)blocks.data,
                    blocks.size / sizeof(struct block));
    bench_release(&bench);
    buffer_release(&blocks);
    buffer_release(&record);
}
