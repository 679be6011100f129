/*
 * When an allocation fails, jansson's lexer drops a character and goes on, to a wrong value or to
 * a failed assertion. So it never sees one fail: its allocator leaves the parse with a jump, and
 * frees what the parse has made.
 */
#include "base/json_parse.h"

#include <setjmp.h>
#include <stdlib.h>

#include "base/list.h"

/* Each of jansson's blocks follows a link, which is in `blocks` while its parse lasts. */
static _Thread_local struct {
    bool running;
    struct link blocks;
    jmp_buf out_of_memory;
} parse;

static void *allocate(size_t size)
{
    struct link *link = malloc(sizeof *link + size);
    if (!link && parse.running)
        longjmp(parse.out_of_memory, 1);
    if (!link)
        return NULL;
    if (parse.running)
        list_append(&parse.blocks, link);
    else
        list_init(link);
    return link + 1;
}

static void deallocate(void *block)
{
    struct link *link = (struct link *)block - 1;
    list_remove(link);
    free(link);
}

__attribute__((constructor)) static void install_allocator(void)
{
    json_set_alloc_funcs(allocate, deallocate);
}

static void end_parse(bool keep_blocks)
{
    for (struct link *link = parse.blocks.next, *next; link != &parse.blocks; link = next) {
        next = link->next;
        if (keep_blocks)
            list_init(link);
        else
            free(link);
    }
    parse.running = false;
}

enum status json_parse(struct cursor *in, size_t flags, json_t **json, struct error *error)
{
    list_init(&parse.blocks);
    parse.running = true;
    if (setjmp(parse.out_of_memory)) {
        end_parse(false);
        return error_memory(error);
    }
    json_error_t details;
    json_t *parsed = json_loadb(in->left ? (const char *)in->at : "", in->left, flags, &details);
    end_parse(true);
    if (!parsed)
        return FAIL(error, ERR_CORRUPT, "not valid JSON: %s", details.text);
    cursor_take(in, (size_t)details.position);
    *json = parsed;
    return OK;
}
