#include "dataset/iceberg/manifest.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <strings.h>

#include "base/waiter.h"
#include "dataset/bounds.h"
#include "dataset/lake/cast.h"
#include "value/literal.h"

enum entry_status {
    STATUS_EXISTING,
    STATUS_ADDED,
    STATUS_DELETED,
};

void manifests_release(struct manifests *manifests)
{
    arena_release(&manifests->memo.arena);
    buffer_release(&manifests->manifest_list);
    buffer_release(&manifests->entry_list);
}

static enum status copy_location(const struct avro_value *record, const char *name,
                                 struct arena *arena, const char **location, struct error *error)
{
    struct span text = avro_bytes(record, name);
    if (text.size == 0 || memchr(text.data, '\0', text.size))
        return FAIL(error, ERR_CORRUPT, "a record has no valid %s", name);
    *location = arena_string(arena, text);
    if (!*location)
        return arena_error(arena, error);
    if (avro_bytes(record, "key_metadata").size)
        return FAIL(error, ERR_UNSUPPORTED, "%s: the file is encrypted", *location);
    return OK;
}

static enum status append_limited(struct buffer *list, const void *item, size_t size,
                                  const char *location, struct error *error)
{
    if (list->size / size >= MAX_DATASET_FILES)
        return fail_too_many_files(location, error);
    buffer_append(list, item, size);
    return buffer_check(list, error);
}

/* Older writers call the counts added_data_files_count and existing_data_files_count. */
static int64_t count_live_entries(const struct avro_value *record)
{
    int64_t added = avro_integer(record, "added_files_count",
                                 avro_integer(record, "added_data_files_count", -1));
    int64_t existing = avro_integer(record, "existing_files_count",
                                    avro_integer(record, "existing_data_files_count", -1));
    bool are_known = added >= 0 && added <= INT32_MAX && existing >= 0 && existing <= INT32_MAX;
    return are_known ? added + existing : MANIFEST_UNKNOWN;
}

static enum status read_list_records(struct manifests *manifests, struct avro_reader *reader,
                                     struct error *error)
{
    for (;;) {
        const struct avro_value *record;
        TRY(avro_next(reader, &record, error));
        if (!record)
            return OK;
        struct manifest manifest = {
            .spec_id = avro_integer(record, "partition_spec_id", MANIFEST_UNKNOWN),
            .sequence = avro_integer(record, "sequence_number", 0),
            .live_count = count_live_entries(record),
            .size = avro_integer(record, "manifest_length", INT64_MAX),
        };
        TRY(copy_location(record, "manifest_path", manifests->arena, &manifest.location, error));
        TRY(append_limited(&manifests->manifest_list, &manifest, sizeof manifest, manifest.location,
                           error));
    }
}

enum status manifests_read_list(struct manifests *manifests, struct span bytes, struct error *error)
{
    struct avro_reader reader;
    enum status status = avro_open(&reader, bytes, &manifests->memo, error);
    if (status == OK)
        status = read_list_records(manifests, &reader, error);
    avro_release(&reader);
    return status;
}

/* Equal values give equal digests, whichever width they had before a promotion. */
static void add_value_to_digest(const struct avro_value *value, struct digest *digest)
{
    struct span bytes = value->bytes;
    double real;
    if (value->type->kind == AVRO_FLOAT || value->type->kind == AVRO_DOUBLE) {
        real = value->type->kind == AVRO_FLOAT ? load_float(bytes.data, 0)
                                               : load_double(bytes.data, 0);
        real = isnan(real) ? NAN : real;
        bytes = (struct span){(const uint8_t *)&real, sizeof real};
    }
    while (value->type->is_decimal && bytes.size > 1 &&
           bytes.data[0] == (bytes.data[1] > INT8_MAX ? UINT8_MAX : 0))
        bytes = (struct span){bytes.data + 1, bytes.size - 1};
    digest_add_number(digest, value->type->kind == AVRO_NULL);
    digest_add_number(digest, (uint64_t)value->number);
    digest_add_span(digest, bytes);
}

static enum status make_constant(const struct avro_value *value, const struct type *wanted,
                                 struct arena *arena, const void **constant, struct error *error)
{
    struct type stored = TYPE_OF_INTEGER(64);
    const void *array = &value->number; /* little-endian, so it is a narrower number too */
    switch (value->type->kind) {
    case AVRO_NULL:
        *constant = NULL;
        return OK;
    case AVRO_BOOLEAN:
        stored = (struct type){.kind = TYPE_BOOLEAN, .physical = PHYSICAL_BOOLEAN};
        break;
    case AVRO_INT:
        stored.physical = PHYSICAL_INT32;
        stored.kind = wanted->kind == TYPE_TIMESTAMP ? TYPE_DATE : TYPE_SIGNED;
        break;
    case AVRO_LONG:
        break;
    case AVRO_FLOAT:
    case AVRO_DOUBLE:
        stored.kind = TYPE_FLOAT;
        stored.physical = value->type->kind == AVRO_FLOAT ? PHYSICAL_FLOAT : PHYSICAL_DOUBLE;
        array = value->bytes.data;
        break;
    case AVRO_STRING:
        return literal_parse(wanted, value->bytes, arena, constant, error);
    case AVRO_BYTES:
    case AVRO_FIXED:
        stored = (struct type){.kind = wanted->kind == TYPE_DECIMAL ? TYPE_DECIMAL : TYPE_BINARY,
                               .physical = PHYSICAL_FIXED,
                               .length = (uint32_t)value->bytes.size,
                               .scale = wanted->scale};
        array = value->bytes.data;
        break;
    default:
        return FAIL(error, ERR_CORRUPT, "not a single value");
    }
    return cast_constant(&stored, array, wanted, arena, constant, error);
}

static enum status read_partition(const struct avro_value *tuple, const struct partition_spec *spec,
                                  struct arena *arena, struct manifest_entry *entry,
                                  struct error *error)
{
    size_t count = tuple && tuple->type->kind == AVRO_RECORD ? tuple->type->member_count : 0;
    if (count != spec->field_count && !spec->is_unpartitioned)
        return FAIL(error, ERR_CORRUPT, "the partition has %zu values, expected %zu", count,
                    spec->field_count);
    entry->is_unpartitioned = spec->is_unpartitioned;
    digest_add_number(&entry->partition_id, (uint64_t)spec->id);
    if (spec->is_unpartitioned)
        return OK;

    struct partition_value *values = ARENA_ARRAY(arena, struct partition_value, count);
    if (!values)
        return arena_error(arena, error);
    entry->partition.values = values;
    for (size_t i = 0; i < count; i++) {
        add_value_to_digest(&tuple->members[i], &entry->partition_id);
        const struct column *column = spec->sources[i];
        if (!column || entry->kind != ENTRY_DATA)
            continue;
        struct partition_value *value = &values[entry->partition.count++];
        value->column = column;
        if (make_constant(&tuple->members[i], &column->field.type, arena, &value->constant,
                          error) != OK)
            return error_prefix(error, "partition value of %.*s", SPAN_PRINT(column->field.name));
    }
    return OK;
}

static bool is_format(struct span format, const char *name)
{
    return format.size == strlen(name) &&
           strncasecmp((const char *)format.data, name, format.size) == 0;
}

static enum status read_kind(const struct avro_value *file, enum entry_kind *kind,
                             struct error *error)
{
    int64_t content = avro_integer(file, "content", ENTRY_DATA);
    struct span format = avro_bytes(file, "file_format");
    if (content < ENTRY_DATA || content > ENTRY_EQUALITY_DELETES)
        return FAIL(error, ERR_UNSUPPORTED, "files of content %" PRId64 " are not supported",
                    content);
    *kind = (enum entry_kind)content;
    if (*kind == ENTRY_POSITION_DELETES && is_format(format, "puffin"))
        *kind = ENTRY_DELETION_VECTOR;
    else if (!is_format(format, "parquet"))
        return FAIL(error, ERR_UNSUPPORTED, "the file's format is \"%.*s\", not Parquet",
                    SPAN_PRINT(format.data ? format : span_of("")));
    return OK;
}

static enum status read_equality_ids(const struct avro_value *file, struct arena *arena,
                                     struct manifest_entry *entry, struct error *error)
{
    const struct avro_value *array = avro_field(file, "equality_ids");
    struct buffer ids = {0};
    enum status status = array ? avro_integers(array, &ids, error) : OK;
    entry->equality_ids = (const int64_t *)arena_copy(arena, buffer_span(&ids)).data;
    entry->equality_id_count = ids.size / sizeof(int64_t);
    buffer_release(&ids);
    TRY(status);
    if (!entry->equality_ids)
        return arena_error(arena, error);
    return entry->equality_id_count ? OK : FAIL(error, ERR_CORRUPT, "equality_ids is missing");
}

static enum status read_delete_details(const struct avro_value *file, struct arena *arena,
                                       struct manifest_entry *entry, struct error *error)
{
    if (entry->kind == ENTRY_EQUALITY_DELETES)
        return read_equality_ids(file, arena, entry, error);
    struct span referenced = avro_bytes(file, "referenced_data_file");
    if (referenced.size) {
        entry->referenced_file = arena_copy(arena, referenced);
        if (!entry->referenced_file.data)
            return arena_error(arena, error);
    }
    if (entry->kind != ENTRY_DELETION_VECTOR)
        return OK;
    int64_t offset = avro_integer(file, "content_offset", -1);
    int64_t size = avro_integer(file, "content_size_in_bytes", -1);
    int64_t count = avro_integer(file, "record_count", -1);
    if (!referenced.size || offset < 0 || size < 0 || count < 0)
        return FAIL(error, ERR_CORRUPT,
                    "the deletion vector lacks its data file, offset, size or count");
    entry->vector_range = (struct byte_range){(uint64_t)offset, (uint64_t)size};
    entry->record_count = (uint64_t)count;
    return OK;
}

static enum status read_entry(struct manifests *manifests, const struct avro_value *file,
                              const struct partition_spec *spec, struct manifest_entry *entry,
                              struct error *error)
{
    TRY(copy_location(file, "file_path", manifests->arena, &entry->location, error));
    entry->file_size = avro_integer(file, "file_size_in_bytes", MANIFEST_UNKNOWN);
    enum status status = entry->sequence < 0
                             ? FAIL(error, ERR_CORRUPT, "the entry has no sequence number")
                             : read_kind(file, &entry->kind, error);
    if (status == OK)
        status = read_partition(avro_field(file, "partition"), spec, manifests->schemas->arena,
                                entry, error);
    if (status == OK && entry->kind != ENTRY_DATA)
        status = read_delete_details(file, manifests->arena, entry, error);
    return status == OK ? OK : error_prefix(error, "%s", entry->location);
}

static enum status read_spec(struct manifests *manifests, const struct avro_reader *reader,
                             int64_t id, struct partition_spec *spec, struct error *error)
{
    if (id == MANIFEST_UNKNOWN) {
        struct span text = arena_copy(manifests->arena, avro_metadata(reader, "partition-spec-id"));
        if (!text.data)
            return arena_error(manifests->arena, error);
        id = strtoll((const char *)text.data, NULL, 10);
    }
    return schemas_read_spec(manifests->schemas, id, manifests->arena, spec, error);
}

static enum status read_entry_records(struct manifests *manifests, const struct manifest *manifest,
                                      int64_t size, struct avro_reader *reader, struct error *error)
{
    struct partition_spec spec;
    TRY(read_spec(manifests, reader, manifest->spec_id, &spec, error));
    int64_t live_count = 0;
    for (;;) {
        const struct avro_value *record;
        TRY(waiter_check(error));
        TRY(avro_next(reader, &record, error));
        if (!record)
            break;
        int64_t status = avro_integer(record, "status", -1);
        if (status == STATUS_DELETED)
            continue;
        if (status != STATUS_EXISTING && status != STATUS_ADDED)
            return FAIL(error, ERR_CORRUPT, "an entry's status is %" PRId64 ", expected 0 to 2",
                        status);
        /* A manifest from version 1 has sequence number 0, and so have all its entries. */
        bool inherits = status == STATUS_ADDED || manifest->sequence == 0;
        struct manifest_entry entry = {
            .sequence =
                avro_integer(record, "sequence_number", inherits ? manifest->sequence : -1)};
        TRY(read_entry(manifests, avro_field(record, "data_file"), &spec, &entry, error));
        TRY(append_limited(&manifests->entry_list, &entry, sizeof entry, entry.location, error));
        live_count++;
    }
    /*
     * Avro itself cannot tell that a file was cut between two blocks. Some writers get a manifest's
     * counts or its size wrong, so it takes both to show that.
     */
    if (live_count < manifest->live_count && size < manifest->size)
        return FAIL(error, ERR_CORRUPT, "has %" PRId64 " live entries, expected %" PRId64,
                    live_count, manifest->live_count);
    return OK;
}

enum status manifests_read_entries(struct manifests *manifests, const struct manifest *manifest,
                                   struct span bytes, struct error *error)
{
    struct avro_reader reader;
    enum status status = avro_open(&reader, bytes, &manifests->memo, error);
    if (status == OK)
        status = read_entry_records(manifests, manifest, (int64_t)bytes.size, &reader, error);
    avro_release(&reader);
    return status;
}
