/* An archive has three names: NAME.otf2, NAME.def and the folder NAME. They appear together, and
 * replace nothing but an earlier output. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "write/otf2/writer.h"

/* In the order in which they appear. */
static const char *const endings[] = {"", ".def", TRF_OTF2_SUFFIX};
enum { FOLDER, DEFINITIONS, ANCHOR, NAME_COUNT };

typedef struct {
    char text[PATH_MAX + NAME_MAX + 16];
} long_path;

static long_path final_path(const char *anchor, int which)
{
    long_path path;
    snprintf(path.text, sizeof path.text, "%.*s%s", (int)(strlen(anchor) - strlen(TRF_OTF2_SUFFIX)),
             anchor, endings[which]);
    return path;
}

static bool is_our_anchor(const char *path)
{
    OTF2_Reader *reader = OTF2_Reader_Open(path);
    char *creator = NULL;
    bool ours = reader && !OTF2_Reader_GetCreator(reader, &creator) && trf_otf2_is_ours(creator);
    free(creator);
    if (reader)
        OTF2_Reader_Close(reader);
    trf_otf2_cause();
    return ours;
}

static bool is_location_file(const char *name)
{
    const char *ending = name + strspn(name, "0123456789");
    return ending > name && (strcmp(ending, ".evt") == 0 || strcmp(ending, ".def") == 0);
}

static bool check_folder(trf_trace *trace, const char *path, bool had_output)
{
    DIR *folder = opendir(path);
    if (!folder)
        return trf_fail(&trace->log, "%s: the archive needs this name for its folder: %s", path,
                        strerror(errno));
    bool has_input = false;
    char stranger[NAME_MAX + 1] = "";
    for (const struct dirent *entry; (entry = readdir(folder));) {
        struct stat file;
        if (strcmp(entry->d_name, ".") == 0 || strcmp(entry->d_name, "..") == 0)
            continue;
        bool exists = fstatat(dirfd(folder), entry->d_name, &file, 0) == 0;
        has_input |= exists && trf_is_protected(&trace->files, &file);
        if (!had_output || !exists || !S_ISREG(file.st_mode) || !is_location_file(entry->d_name))
            snprintf(stranger, sizeof stranger, "%s", entry->d_name);
    }
    closedir(folder);
    if (has_input)
        return trf_fail(&trace->log,
                        "%s/: would be the archive's folder, but holds the input; name another "
                        "output",
                        path);
    return !*stranger ||
           trf_fail(&trace->log,
                    "%s/: would be the archive's folder, but holds %s, which is no earlier output; "
                    "name another output",
                    path, stranger);
}

static bool check_name(trf_trace *trace, const char *anchor, int which, bool had_output)
{
    struct stat file;
    long_path path = final_path(anchor, which);
    if (lstat(path.text, &file))
        return true;
    if (which == FOLDER && S_ISDIR(file.st_mode))
        return check_folder(trace, path.text, had_output);
    if (trf_is_protected(&trace->files, &file))
        return trf_fail(&trace->log, "%s: is part of the input; name another output", path.text);
    if (which == FOLDER || !S_ISREG(file.st_mode) || (file.st_size && !had_output))
        return trf_fail(&trace->log,
                        "%s: the archive would replace this, which is no earlier output; name "
                        "another output",
                        path.text);
    return access(path.text, W_OK) == 0 ||
           trf_fail(&trace->log, "%s: cannot replace it: %s", path.text, strerror(errno));
}

static bool check_names(trf_trace *trace, const char *anchor)
{
    struct stat file;
    bool had_output = stat(anchor, &file) == 0 && S_ISREG(file.st_mode) && is_our_anchor(anchor);
    for (int which = 0; which < NAME_COUNT; which++)
        if (!check_name(trace, anchor, which, had_output))
            return false;
    const char *around = trf_path_beside(&trace->files, anchor, ".");
    if (around && stat(around, &file) == 0 && trf_is_protected(&trace->files, &file))
        return trf_fail(&trace->log, "%s: is inside the input; name another output", anchor);
    return true;
}

bool trf_otf2_is_anchor_name(const char *path)
{
    const char *name = path ? basename(path) : "";
    return trf_ends_with(name, TRF_OTF2_SUFFIX) && strlen(name) > strspn(name, ".") + 4;
}

bool trf_otf2_stage(trf_trace *trace, otf2_place *place, const char *anchor)
{
    struct stat file;
    char linked[PATH_MAX];
    if (lstat(anchor, &file) == 0 && S_ISLNK(file.st_mode) && realpath(anchor, linked) &&
        trf_otf2_is_anchor_name(linked))
        anchor = linked;
    snprintf(place->name, sizeof place->name, "%.*s",
             (int)(strlen(basename(anchor)) - strlen(TRF_OTF2_SUFFIX)), basename(anchor));
    return check_names(trace, anchor) && trf_stage_folder(&trace->log, &place->stage, anchor);
}

/* `side` keeps an earlier output apart from the new one in the staging folder. */
static long_path staged_path(const otf2_place *place, int which, const char *side)
{
    long_path path;
    snprintf(path.text, sizeof path.text, "%s/%s%s%s", place->stage.path, place->name,
             endings[which], side);
    return path;
}

typedef struct {
    long_path from, to;
    bool is_done;
} move;

/* All of them, or as far as possible none. */
static bool move_all(trf_log *log, move *moves, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        moves[i].is_done = rename(moves[i].from.text, moves[i].to.text) == 0;
        if (moves[i].is_done || (i < NAME_COUNT && errno == ENOENT))
            continue;
        trf_fail(log, "%s: cannot replace it: %s",
                 i < NAME_COUNT ? moves[i].from.text : moves[i].to.text, strerror(errno));
        while (i-- > 0)
            if (moves[i].is_done)
                rename(moves[i].to.text, moves[i].from.text);
        return false;
    }
    return true;
}

bool trf_otf2_publish(trf_trace *trace, otf2_place *place)
{
    const char *anchor = place->stage.target;
    if (!check_names(trace, anchor)) /* again, as the work may have taken long */
        return false;
    /* The old anchor goes first and the new one comes last, so none is seen without its parts. */
    move moves[2 * NAME_COUNT];
    for (int which = 0; which < NAME_COUNT; which++) {
        long_path path = final_path(anchor, which);
        struct stat earlier;
        moves[ANCHOR - which] = (move){.from = path, .to = staged_path(place, which, "~")};
        moves[NAME_COUNT + which] = (move){.from = staged_path(place, which, ""), .to = path};
        if (stat(path.text, &earlier) == 0) /* a private archive stays private */
            chmod(moves[NAME_COUNT + which].from.text, earlier.st_mode & 0777);
    }
    trf_hold_stages();
    bool moved = move_all(&trace->log, moves, TRF_COUNT_OF(moves));
    trf_release_stages();
    return moved;
}
