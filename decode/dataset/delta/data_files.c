#include "dataset/delta/data_files.h"

#include <strings.h>

#include "dataset/lake/deletion_vector.h"
#include "value/literal.h"

#define Z85_GROUP_CHARACTERS 5
#define Z85_UUID_CHARACTERS 20
#define FIRST_VECTOR_OFFSET 1 /* after the byte that gives the file's version */

enum status delta_find_file(struct lake_reader *reader, const char *base, struct span uri,
                            const struct lake_file **file, struct error *error)
{
    struct lake_files *files = &reader->snapshot->files;
    const char *name;
    bool is_outside;
    TRY(delta_decode_path(files->folder, base, uri, &reader->scratch, &name, &is_outside, error));
    return is_outside ? lake_files_refuse(files, name, error)
                      : lake_files_find(files, name, file, error);
}

/*
 * Writes a word for each group of characters. No group can start with #, so Rust's z85 crate puts
 * one there for each byte that the last group lacks, where Java's writers append zeros.
 */
static enum status decode_z85(struct span text, uint32_t *words, struct error *error)
{
    static const char alphabet[] = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
                                   ".-:+=^!/*?&<>()[]{}@%$#";
    const size_t base = sizeof alphabet - 1;
    size_t groups = text.size / Z85_GROUP_CHARACTERS;
    bool is_valid = text.size % Z85_GROUP_CHARACTERS == 0;
    for (size_t group = 0; is_valid && group < groups; group++) {
        const uint8_t *characters = text.data + group * Z85_GROUP_CHARACTERS;
        size_t lacking = 0;
        while (group + 1 == groups && lacking + 1 < sizeof *words && characters[lacking] == '#')
            lacking++;
        uint64_t word = 0;
        for (size_t i = lacking; i < Z85_GROUP_CHARACTERS; i++) {
            const char *digit = memchr(alphabet, characters[i], base);
            word = digit ? word * base + (uint64_t)(digit - alphabet) : (uint64_t)UINT32_MAX + 1;
        }
        is_valid = word <= UINT32_MAX >> 8 * lacking;
        words[group] = __builtin_bswap32((uint32_t)(word << 8 * lacking));
    }
    return is_valid ? OK : FAIL(error, ERR_CORRUPT, "the deletion vector is not valid Z85");
}

/* `text` is an optional subfolder and then a UUID. */
static enum status find_vector_by_uuid(struct lake_reader *reader, struct span text,
                                       const struct lake_file **file, struct error *error)
{
    if (text.size < Z85_UUID_CHARACTERS)
        return FAIL(error, ERR_CORRUPT, "the deletion vector's name is too short");
    int prefix_size = (int)(text.size - Z85_UUID_CHARACTERS);
    uint32_t uuid[Z85_UUID_CHARACTERS / Z85_GROUP_CHARACTERS] = {0};
    TRY(decode_z85((struct span){text.data + prefix_size, Z85_UUID_CHARACTERS}, uuid, error));
    unsigned pairs[8];
    for (size_t i = 0; i < COUNT_OF(pairs); i++)
        pairs[i] = __builtin_bswap16(load_u16(uuid, i));
    const char *name = arena_printf(
        &reader->scratch, "%.*s%sdeletion_vector_%04x%04x-%04x-%04x-%04x-%04x%04x%04x.bin",
        prefix_size, (const char *)text.data, prefix_size ? "/" : "", pairs[0], pairs[1], pairs[2],
        pairs[3], pairs[4], pairs[5], pairs[6], pairs[7]);
    if (!name)
        return arena_error(&reader->scratch, error);
    return lake_files_find(&reader->snapshot->files, name, file, error);
}

static enum status attach_vector(struct lake_reader *reader, const struct vector_descriptor *from,
                                 struct data_file *file, struct error *error)
{
    if (from->size < 0 || from->cardinality < 0)
        return FAIL(error, ERR_CORRUPT, "the deletion vector lacks its sizeInBytes or cardinality");
    struct arena *arena = &reader->snapshot->arena;
    struct deletion_vector vector = {
        .frame = {from->offset < 0 ? FIRST_VECTOR_OFFSET : (uint64_t)from->offset,
                  (uint64_t)from->size + VECTOR_FRAME_BYTES},
        .cardinality = (uint64_t)from->cardinality,
    };
    if (span_is(from->storage_type, "i")) {
        size_t count = from->path_or_inline.size / Z85_GROUP_CHARACTERS;
        uint32_t *words = ARENA_ARRAY(arena, uint32_t, count);
        if (!words)
            return arena_error(arena, error);
        TRY(decode_z85(from->path_or_inline, words, error));
        vector.inline_bytes =
            (struct span){(const uint8_t *)words, MIN(count * sizeof *words, (size_t)from->size)};
    } else if (span_is(from->storage_type, "u")) {
        TRY(find_vector_by_uuid(reader, from->path_or_inline, &vector.file, error));
    } else if (span_is(from->storage_type, "p")) {
        TRY(delta_find_file(reader, "", from->path_or_inline, &vector.file, error));
    } else {
        return FAIL(error, ERR_UNSUPPORTED,
                    "the deletion vector's storageType \"%.*s\" is not supported",
                    SPAN_PRINT(from->storage_type));
    }
    return deletion_vector_attach(vector, file, arena, error);
}

/* Empty for null. Names in a table differ by more than their case. */
static struct span find_partition_text(const struct file_action *action, struct span name)
{
    for (size_t i = 0; i < action->partition_value_count; i++) {
        struct key_value pair = action->partition_values[i];
        if (pair.key.data && strcasecmp((const char *)pair.key.data, (const char *)name.data) == 0)
            return pair.value;
    }
    return (struct span){0};
}

static enum status parse_partition(const struct delta_schema *schema,
                                   const struct file_action *action, struct arena *arena,
                                   struct partition *partition, struct error *error)
{
    size_t count = schema->partition_column_count;
    struct partition_value *values = ARENA_ZEROED(arena, struct partition_value, count);
    if (!values)
        return arena_error(arena, error);
    for (size_t i = 0; i < count; i++) {
        const struct field *field = &schema->partition_columns[i].column->field;
        struct span text = find_partition_text(action, schema->partition_columns[i].stored_name);
        values[i].column = schema->partition_columns[i].column;
        if (text.size && literal_parse(&field->type, text, arena, &values[i].constant, error) != OK)
            return error_prefix(error, "partition value of %.*s", SPAN_PRINT(field->name));
    }
    *partition = (struct partition){values, count};
    return OK;
}

static enum status add_data_file(struct lake_reader *reader, const struct delta_schema *schema,
                                 const struct file_action *action, struct error *error)
{
    struct data_file file = {0};
    TRY(delta_find_file(reader, "", action->uri, &file.file, error));
    if (parse_partition(schema, action, &reader->snapshot->arena, &file.partition, error) != OK ||
        (action->vector.storage_type.data &&
         attach_vector(reader, &action->vector, &file, error) != OK))
        return error_prefix(error, "%s", file.file->path);
    return snapshot_add_file(reader->snapshot, &file, error);
}

enum status delta_add_data_files(struct lake_reader *reader, const struct replay *replay,
                                 const struct delta_schema *schema, struct error *error)
{
    const struct added_file *files = (const struct added_file *)replay->file_list.data;
    for (size_t i = 0; i < replay->file_list.size / sizeof *files; i++) {
        TRY(waiter_check(error));
        if (!files[i].removed)
            TRY(add_data_file(reader, schema, &files[i].action, error));
    }
    return OK;
}
