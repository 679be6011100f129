/* The each/ step: its schema, and the columns that an expansion supplies for it. */
#include "base/bounds.h"
#include "table/steps/expansion.h"
#include "table/steps/selector_parse.h"
#include "table/steps/step_request.h"

#define INDEX_NAME "_index"

struct each {
    struct table table;
    struct selector list; /* all its hops are to members */
    struct field schema;
    size_t index_column;
};

/* Makes the fields of one part. */
struct each_binding {
    const struct each *each;
    struct expansion *expansion;
    struct arena *arena;
    struct error *error;
    size_t path[MAX_NESTING + 1]; /* from the list to the field at hand */
};

static struct each *each_of(struct table *table)
{
    return CONTAINER_OF(table, struct each, table);
}

/* Gives a field children of its own, with room for one more. NULL if the arena fails. */
static struct field *own_children(struct field *field, struct arena *arena)
{
    struct field *children = ARENA_ARRAY(arena, struct field, field->child_count + 1);
    for (size_t i = 0; children && i < field->child_count; i++)
        children[i] = field->children[i];
    field->children = children;
    return children;
}

/* Leaves out all that is off the column's path, as far as that can be read without the rest. */
static enum status prune(struct expanded_column *column, size_t *path, struct arena *arena,
                         struct error *error)
{
    struct field *field = &column->field;
    for (size_t i = 0; i < column->depth && field->origin != ORIGIN_DERIVED; i++) {
        field->shape = i ? SHAPE_STRUCT : SHAPE_LIST;
        field->children += path[i];
        field->child_count = 1;
        path[i] = 0;
        field = own_children(field, arena);
        if (!field)
            return arena_error(arena, error);
    }
    if (column->is_struct && field->origin != ORIGIN_DERIVED)
        field->child_count = 0;
    return OK;
}

/* Adds a column, and makes the field that reads it. A struct's children are left to be set. */
static enum status add_column(const struct each_binding *binding, struct expanded_column column,
                              const struct field *like, struct field *out)
{
    size_t *path = ARENA_ARRAY(binding->arena, size_t, column.depth);
    if (!path)
        return arena_error(binding->arena, binding->error);
    column.path = memcpy(path, binding->path, column.depth * sizeof *path);
    TRY(prune(&column, path, binding->arena, binding->error));
    struct buffer *columns = &binding->expansion->columns;
    uint32_t number = (uint32_t)(columns->size / sizeof column);
    buffer_append(columns, &column, sizeof column);

    struct field described = *like;
    described.child_count = column.is_struct ? 0 : like->child_count;
    TRY(supplier_field(&described, number, binding->arena, out, binding->error));
    if (!column.is_struct)
        return OK;
    out->children = like->children;
    out->child_count = like->child_count;
    return own_children(out, binding->arena) ? OK : arena_error(binding->arena, binding->error);
}

/* `field` is what `depth` steps of the path lead to, or NULL if this file lacks it. */
static enum status bind_element(struct each_binding *binding, const struct field *schema,
                                const struct field *field, size_t depth, struct field *out)
{
    bool is_struct = schema->shape == SHAPE_STRUCT;
    if (!field || (is_struct && field->shape != SHAPE_STRUCT)) {
        *out = field_null_like(schema);
        return OK;
    }
    struct expanded_column column = {EXPANDED_ELEMENT, binding->expansion->list, .depth = depth,
                                     .is_struct = is_struct};
    TRY(add_column(binding, column, is_struct ? schema : field, out));
    out->name = schema->name;
    for (size_t i = 0; is_struct && i < schema->child_count; i++) {
        const struct field *member = field_counterpart(field, schema, i);
        binding->path[depth] = member ? (size_t)(member - field->children) : 0;
        TRY(bind_element(binding, &schema->children[i], member, depth + 1,
                         (struct field *)&out->children[i]));
    }
    return OK;
}

/* `schema` is what the list has become. */
static enum status bind_list(struct each_binding *binding, const struct field *schema,
                             const struct field *list, struct field *out)
{
    binding->expansion->list = *list;
    binding->path[0] = 0;
    if (list->shape == SHAPE_LIST)
        return bind_element(binding, schema, list->children, 1, out);

    TRY(add_column(binding, (struct expanded_column){EXPANDED_INDEX, .is_struct = true}, schema,
                   out));
    for (size_t i = 0; i < schema->child_count; i++) {
        binding->path[0] = i;
        TRY(bind_element(binding, &schema->children[i], &list->children[i], 1,
                         (struct field *)&out->children[i]));
    }
    return OK;
}

/* `hop` is the next one on the way to the list, or NULL for a field that is off that way. */
static enum status bind_field(struct each_binding *binding, const struct field *schema,
                              const struct field *field, const struct hop *hop, struct field *out)
{
    const struct selector *list = &binding->each->list;
    if (hop == list->hops + list->hop_count)
        return bind_list(binding, schema, field, out);
    if (!hop && field->origin == ORIGIN_CONSTANT) {
        *out = *field;
        return OK;
    }
    bool is_struct = schema->shape == SHAPE_STRUCT;
    struct expanded_column column = {EXPANDED_REPEATED, *field, .is_struct = is_struct};
    TRY(add_column(binding, column, is_struct ? schema : field, out));
    for (size_t i = 0; is_struct && i < schema->child_count; i++) {
        struct field member;
        TRY(field_member(field, i, binding->arena, &member, binding->error));
        TRY(bind_field(binding, &schema->children[i], &member,
                       hop && (size_t)hop->number == i ? hop + 1 : NULL,
                       (struct field *)&out->children[i]));
    }
    return OK;
}

static enum status open_part(struct table *table, size_t index, struct part *part,
                             struct error *error)
{
    const struct each *each = each_of(table);
    struct each_binding binding = {.each = each, .arena = &part->arena, .error = error};
    TRY(expansion_open(table->input, index, part, &binding.expansion, error));
    const struct part *input = &binding.expansion->input;
    part->root = table->schema;
    if (input->first_row == input->end_row)
        return OK;

    struct field *columns = own_children(&part->root, &part->arena);
    if (!columns)
        return arena_error(&part->arena, error);
    const struct hop *hop = each->list.hops;
    for (size_t i = 0; i < table->schema.child_count; i++) {
        const struct field *schema = &table->schema.children[i];
        TRY(i == each->index_column
                ? add_column(&binding, (struct expanded_column){.kind = EXPANDED_INDEX}, schema,
                             &columns[i])
                : bind_field(&binding, schema, &input->root.children[i],
                             (size_t)hop->number == i ? hop + 1 : NULL, &columns[i]));
    }
    return expansion_finish(binding.expansion, part, error);
}

static enum status prepare(struct table *table, struct error *error)
{
    (void)error;
    table->schema = each_of(table)->schema;
    return OK;
}

/* Turns a list into its element, or a map into a struct of its key and value. */
static enum status make_element(struct field *field, const struct step_text *in, struct span name,
                                struct error *error)
{
    struct field element = *field;
    if (field->shape == SHAPE_LIST) {
        element = field->children[0];
    } else if (field->shape == SHAPE_MAP) {
        struct field *pair = own_children(&element, in->arena);
        if (!pair)
            return arena_error(in->arena, error);
        element.shape = SHAPE_STRUCT;
        pair[0].name = SPAN_LITERAL("key");
        pair[1].name = SPAN_LITERAL("value");
    } else {
        return step_mistake(in, 0, error, "expected a list or a map, but \"%.*s\" is %s",
                            SPAN_PRINT(name),
                            field->shape == SHAPE_STRUCT ? "a struct" : "a single value");
    }
    element.name = field->name;
    element.nullable = true;
    *field = element;
    return OK;
}

/* It takes the place of an earlier each/'s, unless that one has been selected. */
static void add_index(struct each *each, struct field *columns)
{
    size_t count = each->schema.child_count;
    size_t at = 0;
    while (at < count && !(columns[at].hidden && span_is(columns[at].name, INDEX_NAME)))
        at++;
    columns[at] = (struct field){.name = SPAN_LITERAL(INDEX_NAME),
                                 .id = FIELD_NO_ID,
                                 .nullable = true,
                                 .hidden = true,
                                 .type = TYPE_OF_INT64};
    each->index_column = at;
    each->schema.child_count = MAX(count, at + 1);
}

enum status each_new(struct step_request *request, struct error *error)
{
    static const struct table_ops ops = {.prepare = prepare, .open_part = open_part};
    struct step_text *in = &request->in;
    struct each *each = step_table_new(request, sizeof *each, &ops);
    if (!each)
        return error_memory(error);
    each->schema = request->input->schema;
    struct selector *list = &each->list;
    TRY(selector_parse(in, &each->schema, "", list, error));
    if (!list->hop_count)
        return step_mistake(in, 0, error, "expected the name of a list or a map");
    list->hop_count -= list->hops[list->hop_count - 1].kind == HOP_EACH;

    /* As a supplier's, so that later selectors do not look through a derived field. */
    struct field *field = &each->schema;
    TRY(supplier_field(field, 0, in->arena, field, error));
    for (size_t i = 0; i < list->hop_count; i++) {
        if (list->hops[i].kind != HOP_MEMBER)
            return step_mistake(in, 0, error,
                                "expected a column or a struct's field; chain each/a/each/a.b for "
                                "a list within a list, or name this one with select/ first");
        struct field *children = own_children(field, in->arena);
        if (!children)
            return arena_error(in->arena, error);
        field = &children[list->hops[i].number];
    }
    TRY(make_element(field, in, list->name, error));
    add_index(each, (struct field *)each->schema.children);
    return OK;
}
