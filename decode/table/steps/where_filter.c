#include "table/steps/where_filter.h"

#include <stdlib.h>

#include "table/steps/column_comparison.h"
#include "table/steps/pick.h"
#include "table/steps/skipping.h"
#include "value/plain_text.h"

struct term_state {
    const struct term *term;
    struct digest id;
    struct skipping skipping; /* unused if it has no column */
    uint64_t next_candidate;  /* no row of the batch before this one can pass */

    struct digest dictionary;
    struct cache_entry *dictionary_passes; /* for that dictionary's entries, or NULL */
};

struct where_filter {
    struct filter filter;
    struct cache *cache;
    struct regex_matcher *matcher;
    struct term_state *states;
    size_t count;
};

/* The values of a term in one batch: a row each, or the elements of their lists. */
struct term_values {
    struct vector vector;
    const uint32_t *rows; /* the batch's row for each of the vector's; NULL if they are the same */
};

struct dictionary_job {
    struct where_filter *filter;
    const struct predicate *predicate;
    const struct vector *vector;
};

static struct where_filter *where_filter_of(struct filter *filter)
{
    return CONTAINER_OF(filter, struct where_filter, filter);
}

static enum status fill_dictionary_passes(void *context, struct cache_value *value,
                                          struct error *error)
{
    const struct dictionary_job *job = context;
    size_t size = job->vector->entries + 1;
    uint8_t *passes = malloc(size);
    if (!passes)
        return error_memory(error);
    struct arena scratch = {0};
    enum status status = predicate_evaluate(job->predicate, &job->filter->matcher, job->vector,
                                            &scratch, passes, error);
    arena_release(&scratch);
    if (status != OK) {
        free(passes);
        return status;
    }
    *value = (struct cache_value){passes, size};
    return OK;
}

static const struct cache_type cached_dictionary_passes = {fill_dictionary_passes, free};

static enum status evaluate_dictionary(struct where_filter *filter, struct term_state *state,
                                       const struct vector *vector, const uint8_t **passes,
                                       struct error *error)
{
    if (!state->dictionary_passes || !digest_equal(state->dictionary, vector->dictionary)) {
        cache_release(&state->dictionary_passes, CACHE_KEEP);
        state->dictionary = vector->dictionary;
        struct cache_key key = {&cached_dictionary_passes, .owner = vector->dictionary};
        digest_add_digest(&key.owner, state->id);
        struct dictionary_job job = {filter, &state->term->predicate, vector};
        TRY(cache_get(filter->cache, key, &job, &state->dictionary_passes, error));
    }
    *passes = cache_data(state->dictionary_passes);
    return OK;
}

/* Makes null the rows that are decided already, so that their text is not made. */
static enum status blank_decided(struct vector *vector, const uint8_t *pending, struct arena *arena,
                                 struct error *error)
{
    uint32_t *slots = ARENA_ARRAY(arena, uint32_t, vector->rows);
    if (!slots)
        return arena_error(arena, error);
    for (size_t row = 0; row < vector->rows; row++)
        slots[row] = (uint32_t)(pending[row] ? vector_entry(vector, row) : vector->entries);
    vector->slots = slots;
    return OK;
}

/* Replaces lists with their elements, leaving out the rows that are decided already. */
static enum status enter_lists(struct term_values *values, const uint8_t *pending,
                               struct arena *arena, struct error *error)
{
    struct vector lists = values->vector;
    size_t total = 0;
    for (size_t i = 0; i < lists.rows; i++) {
        size_t entry = vector_entry(&lists, i);
        total += entry < lists.entries ? lists.offsets[entry + 1] - lists.offsets[entry] : 0;
    }
    uint32_t *picks = ARENA_ARRAY(arena, uint32_t, total);
    uint32_t *rows = ARENA_ARRAY(arena, uint32_t, total);
    if (!picks || !rows)
        return arena_error(arena, error);

    size_t count = 0;
    for (size_t i = 0; i < lists.rows; i++) {
        size_t entry = vector_entry(&lists, i);
        uint32_t row = values->rows ? values->rows[i] : (uint32_t)i;
        if (entry == lists.entries || !pending[row])
            continue;
        for (uint32_t at = lists.offsets[entry], end = lists.offsets[entry + 1]; at < end; at++) {
            picks[count] = at;
            rows[count++] = row;
        }
    }
    values->rows = rows;
    return vector_take(&lists.children[lists.field->child_count - 1], picks, count, arena,
                       &values->vector, error);
}

/* `passes` is by `slots`, or by the vector's rows if that is NULL. */
static void clear_passing(const struct term_values *values, const uint32_t *restrict slots,
                          const uint8_t *restrict passes, uint8_t *restrict pending)
{
    size_t count = values->vector.rows;
    const uint32_t *restrict rows = values->rows;
    if (rows) {
        for (size_t i = 0; i < count; i++)
            pending[rows[i]] &= (uint8_t)~passes[slots ? slots[i] : i];
    } else if (slots) {
        for (size_t i = 0; i < count; i++)
            pending[i] &= (uint8_t)~passes[slots[i]];
    } else {
        for (size_t i = 0; i < count; i++)
            pending[i] &= (uint8_t)~passes[i];
    }
}

static enum status test_against_column(const struct term *term, struct scan *scan,
                                       const struct term_values *values, uint8_t *pending,
                                       struct error *error)
{
    struct arena *arena = scan_arena(scan);
    struct vector other;
    TRY(scan_read_unfiltered(scan, term->other, &other, error));
    if (values->rows)
        TRY(vector_take(&other, values->rows, values->vector.rows, arena, &other, error));
    uint8_t *passes = arena_alloc(arena, other.rows, 1);
    if (!passes)
        return arena_error(arena, error);
    TRY(columns_compare(term->predicate.condition, values->vector, other, arena, passes, error));
    clear_passing(values, NULL, passes, pending);
    return OK;
}

/* For entries that are no shared dictionary. */
static enum status evaluate_batch(struct where_filter *filter, const struct predicate *predicate,
                                  struct term_values *values, const uint8_t *pending,
                                  struct arena *arena, const uint8_t **passes, struct error *error)
{
    struct vector *vector = &values->vector;
    if (!values->rows && predicate_reads_text(predicate) && memchr(pending, 0, vector->rows)) {
        TRY(blank_decided(vector, pending, arena, error));
        TRY(vector_compact(vector, arena, vector, error));
    }
    TRY(vector_trim(vector, arena, error));
    uint8_t *made = arena_alloc(arena, vector->entries + 1, 1);
    if (!made)
        return arena_error(arena, error);
    *passes = made;
    return predicate_evaluate(predicate, &filter->matcher, vector, arena, made, error);
}

/* Clears `pending` for the rows that pass. */
static enum status test_term(struct where_filter *filter, struct term_state *state,
                             struct scan *scan, uint8_t *pending, struct error *error)
{
    const struct term *term = state->term;
    struct arena *arena = scan_arena(scan);
    struct term_values values = {0};
    TRY(scan_read_unfiltered(scan, &term->field, &values.vector, error));
    for (size_t level = 0; level < term->depth; level++)
        TRY(enter_lists(&values, pending, arena, error));
    if (term->other)
        return test_against_column(term, scan, &values, pending, error);

    const uint8_t *passes = NULL;
    if (vector_has_dictionary(&values.vector))
        TRY(evaluate_dictionary(filter, state, &values.vector, &passes, error));
    else
        TRY(evaluate_batch(filter, &term->predicate, &values, pending, arena, &passes, error));
    clear_passing(&values, values.vector.slots, passes, pending);
    return OK;
}

static enum status apply(struct filter *base, struct scan *scan, uint64_t first, size_t count,
                         uint8_t *keep, struct error *error)
{
    struct where_filter *filter = where_filter_of(base);
    uint8_t *pending = arena_alloc(scan_arena(scan), count, 1); /* kept, but no term has passed */
    if (!pending)
        return arena_error(scan_arena(scan), error);
    memcpy(pending, keep, count);
    for (size_t i = 0; i < filter->count && memchr(pending, 1, count); i++) {
        if (filter->states[i].next_candidate < first + count)
            TRY(test_term(filter, &filter->states[i], scan, pending, error));
    }
    for (size_t row = 0; row < count; row++)
        keep[row] ^= pending[row];
    return OK;
}

/* Gives the candidates of the term whose candidates come first. */
static enum status narrow(struct filter *base, struct scan *scan, uint64_t *first, uint64_t *end,
                          struct error *error)
{
    struct where_filter *filter = where_filter_of(base);
    struct row_range earliest = {*end, *end};
    for (size_t i = 0; i < filter->count; i++) {
        struct term_state *state = &filter->states[i];
        struct row_range rows = {*first, *end};
        if (state->skipping.column)
            TRY(skipping_narrow(&state->skipping, scan, &rows, error));
        state->next_candidate = rows.first;
        if (rows.first < earliest.first ||
            (rows.first == earliest.first && rows.end > earliest.end))
            earliest = rows;
    }
    *first = earliest.first;
    *end = earliest.end;
    return OK;
}

static void release(struct filter *base)
{
    struct where_filter *filter = where_filter_of(base);
    for (size_t i = 0; i < filter->count; i++) {
        cache_release(&filter->states[i].dictionary_passes, CACHE_KEEP);
        skipping_release(&filter->states[i].skipping);
    }
    regex_matcher_free(filter->matcher);
}

static struct digest identify(const struct term *term)
{
    const struct condition *condition = term->predicate.condition;
    struct digest id = {0};
    digest_add_text(&id, "where");
    field_add_to_digest(&term->field, &id);
    digest_add_number(&id, term->depth);
    type_add_to_digest(&pick_elements_at(&term->field, term->depth)->type, &id);
    digest_add_number(&id, condition->relation);
    digest_add_number(&id, term->predicate.method);
    for (size_t i = 0; i < condition->literal_count; i++)
        digest_add_span(&id, condition->literals[i]);
    if (term->other)
        field_add_to_digest(term->other, &id);
    scalar_options_add_to_digest(condition->options, &id);
    return id;
}

static bool is_constant(const struct term *term)
{
    const struct field *field = &term->field;
    return !term->other && field->origin == ORIGIN_CONSTANT &&
           (!field->constant || field->shape == SHAPE_LEAF);
}

static enum status test_constant(const struct term *term, struct arena *arena, bool *passed,
                                 struct error *error)
{
    const struct field *field = &term->field;
    struct vector value = {.field = field, .entries = !!field->constant, .values = field->constant};
    struct regex_matcher *matcher = NULL;
    uint8_t passes[2] = {0};
    enum status status =
        predicate_evaluate(&term->predicate, &matcher, &value, arena, passes, error);
    regex_matcher_free(matcher);
    *passed = passes[0] && !term->depth; /* a null list has no elements */
    return status;
}

/* One range of row numbers needs no filter. They count from 1, and positions from 0. */
static bool narrow_by_row_numbers(struct part *part, const struct term *term)
{
    const struct predicate *predicate = &term->predicate;
    if (term->field.origin != ORIGIN_ROW_NUMBER || predicate->method != BY_RANK ||
        predicate->count != 1 || relation_is_negated(predicate->condition->relation))
        return false;
    rank_t first = MAX(predicate->ranges->low - 1, (rank_t)part->first_row);
    rank_t end = MIN(predicate->ranges->high, (rank_t)part->end_row);
    if (first < end)
        part->first_row = (uint64_t)first;
    part->end_row = first < end ? (uint64_t)end : part->first_row;
    return true;
}

static void add_term(struct where_filter *filter, const struct part *part, const struct term *term,
                     bool skip)
{
    struct term_state *state = &filter->states[filter->count++];
    *state = (struct term_state){term, .id = identify(term)};
    if (skip && part->file && !term->other)
        skipping_init(&state->skipping, part->file, term, &filter->matcher, state->id);
}

enum status where_filter_add(struct part *part, const struct term *terms, size_t count,
                             struct error *error)
{
    struct where_filter *filter = ARENA_ARRAY(&part->arena, struct where_filter, 1);
    struct term_state *states = ARENA_ARRAY(&part->arena, struct term_state, count);
    if (!filter || !states)
        return arena_error(&part->arena, error);
    *filter = (struct where_filter){
        .filter = {.narrow = narrow, .apply = apply, .release = release},
        .cache = part_cache(part),
        .states = states,
    };

    bool skip = table_may_skip();
    for (const struct term *term = terms; term < terms + count; term++) {
        bool all_pass = false;
        if (is_constant(term))
            TRY(test_constant(term, &part->arena, &all_pass, error));
        else if (!predicate_is_unsatisfiable(&term->predicate))
            add_term(filter, part, term, skip);
        if (all_pass)
            return OK;
    }
    if (!filter->count) {
        part->end_row = part->first_row;
        return OK;
    }
    if (skip && filter->count == 1 && narrow_by_row_numbers(part, states[0].term))
        return OK;

    struct digest id = {0};
    for (size_t i = 0; i < filter->count; i++)
        digest_add_digest(&id, states[i].id);
    part_add_filter(part, &filter->filter, id);
    return OK;
}
