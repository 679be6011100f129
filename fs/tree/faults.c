#include "fs/tree/faults.h"

#include <pthread.h>
#include <stdlib.h>

#include "base/list.h"
#include "base/log.h"
#include "value/escape.h"

/* Two lists, so that a flood of mistyped paths cannot push a table's fault out. */
#define MAX_TABLE_FAULTS 2048
#define MAX_OTHER_FAULTS 256

struct fault {
    struct link link;
    struct version version;
    struct digest message;
    bool lasting;
    char text[];
};

struct fault_list {
    struct link head; /* oldest first */
    size_t count;
    size_t limit;
};

struct faults {
    pthread_mutex_t lock;
    struct fault_list of_tables;
    struct fault_list others;
    bool logs;
};

static struct fault *fault_at(struct link *link)
{
    return CONTAINER_OF(link, struct fault, link);
}

static void drop(struct fault_list *list, struct link *link)
{
    list_remove(link);
    list->count--;
    free(fault_at(link));
}

static void drop_all(struct fault_list *list)
{
    for (struct link *link = list->head.next, *next; link != &list->head; link = next) {
        next = link->next;
        drop(list, link);
    }
}

struct faults *faults_new(bool logs)
{
    struct faults *faults = calloc(1, sizeof *faults);
    if (!faults)
        return NULL;
    pthread_mutex_init(&faults->lock, NULL);
    faults->logs = logs;
    list_init(&faults->of_tables.head);
    list_init(&faults->others.head);
    faults->of_tables.limit = MAX_TABLE_FAULTS;
    faults->others.limit = MAX_OTHER_FAULTS;
    return faults;
}

void faults_free(struct faults *faults)
{
    if (!faults)
        return;
    drop_all(&faults->of_tables);
    drop_all(&faults->others);
    pthread_mutex_destroy(&faults->lock);
    free(faults);
}

/* `table` is NULL for any. */
static bool has_fault(struct fault_list *list, struct digest message, const struct digest *table)
{
    for (struct link *link = list->head.next; link != &list->head; link = link->next) {
        const struct fault *known = fault_at(link);
        if (digest_equal(known->message, message) &&
            (!table || digest_equal(known->version.table, *table)))
            return true;
    }
    return false;
}

/* Takes `fault`, and says whether its message is news. */
static bool insert(struct faults *faults, struct fault *fault)
{
    bool news = !has_fault(&faults->of_tables, fault->message, NULL) &&
                !has_fault(&faults->others, fault->message, NULL);
    bool of_table = !digest_equal(fault->version.table, (struct digest){0});
    struct fault_list *list = of_table ? &faults->of_tables : &faults->others;
    if (!news && has_fault(list, fault->message, &fault->version.table)) {
        free(fault);
        return false;
    }
    list_append(&list->head, &fault->link);
    if (++list->count > list->limit)
        drop(list, list->head.next);
    return news;
}

void faults_add(struct faults *faults, struct version version, const struct error *error)
{
    size_t text_size = strlen(error->text) + 1;
    struct fault *fault = malloc(sizeof *fault + text_size);
    bool news = true;
    if (fault) {
        *fault = (struct fault){.version = version, .lasting = status_is_lasting(error->status)};
        memcpy(fault->text, error->text, text_size);
        digest_add_text(&fault->message, error->text);
        pthread_mutex_lock(&faults->lock);
        news = insert(faults, fault);
        pthread_mutex_unlock(&faults->lock);
    }
    if (news && faults->logs)
        log_line("%s", error->text);
}

static bool belongs_to(const struct fault *fault, struct digest table)
{
    return digest_equal(fault->version.table, table) || digest_equal(fault->version.base, table);
}

void faults_mend(struct faults *faults, struct digest table)
{
    struct fault_list *list = &faults->of_tables;
    pthread_mutex_lock(&faults->lock);
    for (struct link *link = list->head.next, *next; link != &list->head; link = next) {
        next = link->next;
        if (!fault_at(link)->lasting && belongs_to(fault_at(link), table))
            drop(list, link);
    }
    pthread_mutex_unlock(&faults->lock);
}

void faults_append_line(const char *text, struct buffer *out)
{
    escape_append(escaping_plain(true), span_of(text), out);
    buffer_append_byte(out, '\n');
}

static bool has_line(const struct buffer *lines, struct span line)
{
    return lines->size > 0 && memmem(lines->data, lines->size, line.data, line.size);
}

void faults_describe(struct faults *faults, struct digest table, struct buffer *out)
{
    struct fault_list *list = &faults->of_tables;
    struct buffer line = {0};
    pthread_mutex_lock(&faults->lock);
    for (struct link *link = list->head.next; link != &list->head; link = link->next) {
        if (!belongs_to(fault_at(link), table))
            continue;
        line.size = 0;
        faults_append_line(fault_at(link)->text, &line);
        if (line.failed)
            out->failed = true;
        else if (!has_line(out, buffer_span(&line)))
            buffer_append_span(out, buffer_span(&line));
    }
    pthread_mutex_unlock(&faults->lock);
    buffer_release(&line);
}
