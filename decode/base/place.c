#include "base/place.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>

#define MAX_LINKS 40 /* as in the kernel */

/* Descriptors tie each check to the very file that is then entered. */
struct walk {
    const struct place_query *query;
    struct place *place; /* where the walk stands */
    int descriptor;
    char rest[PATH_MAX];
    char *next; /* in `rest`; NULL at the end */
    unsigned links;
};

static char shunned[PATH_MAX];

static enum status fail_to_open(struct error *error, int code)
{
    return error_system(error, code, "cannot open");
}

enum status place_join(const char *folder, const char *name, char path[PATH_MAX],
                       struct error *error)
{
    const char *separator = strcmp(folder, "/") == 0 ? "" : "/";
    int size = snprintf(path, PATH_MAX, "%s%s%s", folder, separator, name);
    return size < PATH_MAX ? OK : fail_to_open(error, ENAMETOOLONG);
}

void place_shun(const char *mount_point)
{
    snprintf(shunned, sizeof shunned, "%s", mount_point);
}

bool place_is_shunned(const char *path)
{
    return strcmp(path, shunned) == 0;
}

/* Takes `descriptor`. */
static void stand_at(struct walk *walk, int descriptor, const char *path,
                     const struct file_facts *facts)
{
    if (walk->descriptor >= 0)
        close(walk->descriptor);
    walk->descriptor = descriptor;
    walk->place->facts = *facts;
    memcpy(walk->place->path, path, strlen(path) + 1);
}

static enum status open_name(int folder, const char *name, int *descriptor,
                             struct file_facts *facts, struct error *error)
{
    *descriptor = openat(folder, name, O_PATH | O_NOFOLLOW | O_CLOEXEC);
    if (*descriptor >= 0 && file_facts_of_open(*descriptor, facts))
        return OK;
    enum status status = fail_to_open(error, errno);
    if (*descriptor >= 0)
        close(*descriptor);
    return status;
}

static enum status go_to_root(struct walk *walk, struct error *error)
{
    int descriptor;
    struct file_facts facts = {0};
    TRY(open_name(AT_FDCWD, "/", &descriptor, &facts, error));
    stand_at(walk, descriptor, "/", &facts);
    return OK;
}

/* Puts the link's target before what is left to walk. */
static enum status follow(struct walk *walk, int link, struct error *error)
{
    if (++walk->links > MAX_LINKS)
        return fail_to_open(error, ELOOP);
    char target[PATH_MAX];
    ssize_t size = readlinkat(link, "", target, sizeof target - 1);
    if (size < 0)
        return fail_to_open(error, errno);
    target[size] = '\0';

    char joined[PATH_MAX];
    if (walk->next)
        TRY(place_join(target, walk->next, joined, error));
    const char *rest = walk->next ? joined : target;
    walk->next = memcpy(walk->rest, rest, strlen(rest) + 1);
    return target[0] == '/' ? go_to_root(walk, error) : OK;
}

static enum status path_of_name(const char *folder, const char *name, char path[PATH_MAX],
                                struct error *error)
{
    if (strcmp(name, "..") != 0)
        return place_join(folder, name, path, error);
    int parent_size = (int)(strrchr(folder, '/') - folder);
    snprintf(path, PATH_MAX, "%.*s", MAX(parent_size, 1), folder);
    return OK;
}

static enum status enter(struct walk *walk, const char *name, struct error *error)
{
    const struct user *user = walk->query->user;
    if (user)
        TRY(access_check(user, walk->descriptor, &walk->place->facts, X_OK, error));

    char path[PATH_MAX];
    TRY(path_of_name(walk->place->path, name, path, error));
    if (place_is_shunned(path))
        return fail_to_open(error, ENOENT);

    int descriptor;
    struct file_facts facts = {0};
    TRY(open_name(walk->descriptor, name, &descriptor, &facts, error));
    if (S_ISLNK(facts.mode)) {
        enum status status = follow(walk, descriptor, error);
        close(descriptor);
        return status;
    }
    bool other_device = facts.device != walk->place->facts.device;
    stand_at(walk, descriptor, path, &facts);
    return user && other_device ? access_check_mount(descriptor, path, error) : OK;
}

static enum status walk_path(struct walk *walk, struct error *error)
{
    TRY(go_to_root(walk, error));
    for (const char *name; (name = strsep(&walk->next, "/"));) {
        if (name[0] && strcmp(name, ".") != 0)
            TRY(enter(walk, name, error));
    }
    const struct place_query *query = walk->query;
    if (query->user && query->wanted)
        return access_check(query->user, walk->descriptor, &walk->place->facts, query->wanted,
                            error);
    return OK;
}

enum status place_find(const struct place_query *query, struct place *place, struct error *error)
{
    size_t path_size = strlen(query->path) + 1;
    if (path_size > PATH_MAX)
        return fail_to_open(error, ENAMETOOLONG);

    if (query->in_real_folder && !query->user && !place_is_shunned(query->path)) {
        if (!file_facts_of_link(query->path, &place->facts))
            return fail_to_open(error, errno);
        if (!S_ISLNK(place->facts.mode)) {
            memcpy(place->path, query->path, path_size);
            return OK;
        }
    }

    struct walk walk;
    walk.query = query;
    walk.place = place;
    walk.descriptor = -1;
    walk.next = memcpy(walk.rest, query->path, path_size);
    walk.links = 0;
    enum status status = walk_path(&walk, error);
    if (walk.descriptor >= 0)
        close(walk.descriptor);
    return status;
}
