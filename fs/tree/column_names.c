#include "fs/tree/column_names.h"

#include <stdio.h>
#include <stdlib.h>
#include <utf8proc.h>

#include "base/percent.h"
#include "base/utf8.h"

#define ESCAPE_BYTES (sizeof "%2F" - 1)

struct naming {
    const struct name_rules *rules;
    struct arena scratch;
    struct digest_map taken; /* by name in lower case */
    struct buffer encoded;
    struct buffer name;
};

size_t name_fit(struct span name, size_t limit)
{
    if (name.size <= limit)
        return name.size;
    while (limit > 0 && utf8_is_continuation(name.data[limit]))
        limit--;
    return limit;
}

static size_t next_character(struct span text, size_t at, uint32_t *character)
{
    return utf8_decode((struct span){text.data + at, text.size - at}, character);
}

void name_make_valid(struct span name, struct buffer *out)
{
    for (size_t at = 0; at < name.size;) {
        uint32_t character;
        size_t length = next_character(name, at, &character);
        if (length > 0 && character)
            buffer_append(out, name.data + at, length);
        else
            buffer_printf(out, "%%%02X", name.data[at]);
        at += MAX(length, 1);
    }
}

static void encode(struct naming *naming, struct span header)
{
    header.size = MIN(header.size, NAME_MAX);
    naming->encoded.size = naming->name.size = 0;
    if (naming->rules->is_file_name) {
        percent_encode(header, &naming->encoded);
        header = buffer_span(&naming->encoded);
    }
    name_make_valid(header, &naming->name);
    naming->name.failed |= naming->encoded.failed;
}

static struct digest digest_in_lower_case(struct span name)
{
    int32_t lowered[MAX_FILE_STEM_BYTES];
    size_t count = 0;
    for (size_t at = 0; at < name.size; count++) {
        uint32_t character = 0;
        at += next_character(name, at, &character);
        lowered[count] = utf8proc_tolower((int32_t)character);
    }
    struct digest digest = {0};
    digest_add(&digest, lowered, count * sizeof *lowered);
    return digest;
}

/* Takes the current name unless an earlier one differs from it only in case. */
static enum status claim(struct naming *naming, bool *claimed, struct error *error)
{
    TRY(buffer_check(&naming->name, error));
    *claimed = false;
    if (naming->name.size == 0 || naming->name.size > naming->rules->max_bytes)
        return OK;

    struct digest key = digest_in_lower_case(buffer_span(&naming->name));
    size_t count = naming->taken.count;
    if (!digest_map_insert(&naming->taken, key, 0, &naming->scratch))
        return error_memory(error);
    *claimed = naming->taken.count > count;
    return OK;
}

/* Splits neither a character nor a percent escape. */
static void cut(struct buffer *name, size_t limit)
{
    name->size = name_fit(buffer_span(name), limit);
    for (size_t back = 1; back < ESCAPE_BYTES && back <= name->size; back++) {
        if (name->data[name->size - back] == '%') {
            name->size -= back;
            break;
        }
    }
}

/* An earlier column may really be called "a~3"; then the mark is repeated. */
static enum status choose_name(struct naming *naming, struct span header, size_t position,
                               struct error *error)
{
    char mark[sizeof "~18446744073709551615"];
    size_t mark_size = (size_t)snprintf(mark, sizeof mark, "~%zu", position);
    for (size_t marks = 0; marks * mark_size <= naming->rules->max_bytes; marks++) {
        encode(naming, header);
        if (marks > 0)
            cut(&naming->name, naming->rules->max_bytes - marks * mark_size);
        for (size_t i = 0; i < marks; i++)
            buffer_append(&naming->name, mark, mark_size);

        bool claimed;
        TRY(claim(naming, &claimed, error));
        if (claimed)
            return OK;
    }
    return FAIL(error, ERR_LIMIT, "column %zu: every name for it is taken; read it with select/",
                position);
}

static enum status name_columns(struct naming *naming, const struct field *schema,
                                struct column_names *names, struct error *error)
{
    for (const char *const *name = naming->rules->reserved; name && *name; name++) {
        bool claimed;
        encode(naming, span_of(*name));
        TRY(claim(naming, &claimed, error));
    }
    TRY(field_flatten(schema, schema, &names->arena, &names->columns, &names->count, error));
    names->names = ARENA_ARRAY(&names->arena, const char *, names->count);
    if (!names->names)
        return error_memory(error);

    for (size_t i = 0; i < names->count; i++) {
        TRY(choose_name(naming, names->columns[i].name, i + 1, error));
        names->names[i] = arena_string(&names->arena, buffer_span(&naming->name));
        if (!names->names[i] ||
            !digest_map_insert(&names->positions, digest_key(0, buffer_span(&naming->name)), i,
                               &names->arena))
            return error_memory(error);
    }
    return OK;
}

enum status column_names_new(const struct field *schema, const struct name_rules *rules,
                             struct column_names **names, struct error *error)
{
    struct naming naming = {.rules = rules};
    struct column_names *made = calloc(1, sizeof *made);
    enum status status = made ? name_columns(&naming, schema, made, error) : error_memory(error);
    if (status == OK)
        *names = made;
    else
        column_names_free(made);

    buffer_release(&naming.encoded);
    buffer_release(&naming.name);
    arena_release(&naming.scratch);
    return status;
}

void column_names_free(struct column_names *names)
{
    if (!names)
        return;
    arena_release(&names->arena);
    free(names);
}

bool column_names_find(const struct column_names *names, struct span name, size_t *index)
{
    const uint64_t *position = digest_map_find(&names->positions, digest_key(0, name));
    if (position)
        *index = *position;
    return position != NULL;
}
