#include "io/members.h"

#include <strings.h>

#include "io/excerpt.h"

/* How well a member fits. Only those of the highest rank in an archive are candidates. */
typedef enum Rank {
    UNFIT,
    POSSIBLE,
    LIKELY,
    CERTAIN
} Rank;

typedef struct Names {
    char text[2 * sizeof(Excerpt) + sizeof ", ..."];
    Excerpt first;
    dim_t count;
} Names;

typedef struct Survey {
    Names files, candidates;
    Rank rank;
    dim_t chosen;
    unsigned sparse_parts; /* a bit for each that was seen */
    bool is_workbook;
} Survey;

static const char *const sparse_parts[] = {"format.npy", "shape.npy", "data.npy"};

enum {
    SPARSE_PARTS = sizeof sparse_parts / sizeof sparse_parts[0]
};

static void add_name(Names *names, const char *name)
{
    const size_t length = strlen(names->text);
    const Excerpt shown = printable_name(name);

    if (names->count++ == 0)
        names->first = shown;
    if (length < NAME_LENGTH)
        snprintf(names->text + length, sizeof names->text - length, "%s%s", length ? ", " : "",
                 shown.text);
    else if (strcmp(names->text + length - 3, "...") != 0)
        snprintf(names->text + length, sizeof names->text - length, ", ...");
}

static const char *without_dot_folder(const char *name)
{
    return strncmp(name, "./", 2) == 0 ? name + 2 : name;
}

/* Whether a name is the stem and one extension. */
static bool has_stem(const char *name, const char *stem)
{
    const char *dot = strrchr(name, '.');

    return dot && (size_t)(dot - name) == strlen(stem) && strncmp(name, stem, strlen(stem)) == 0;
}

/* The user may leave out the folder and the extension. */
static Rank rank_by_name(const char *name, const char *wanted)
{
    if (strcmp(name, wanted) == 0)
        return CERTAIN;
    if (has_stem(name, wanted) || strcmp(basename(name), wanted) == 0)
        return LIKELY;
    return has_stem(basename(name), wanted) ? POSSIBLE : UNFIT;
}

/* The SuiteSparse collection keeps the matrix in NAME/NAME.mtx, beside vectors and notes. */
static bool is_named_for_folder(const char *name)
{
    const char *file = basename(name);
    const size_t folder = (size_t)(file - name);

    return folder > 1 && strncmp(name, file, folder - 1) == 0 &&
           strcmp(file + folder - 1, ".mtx") == 0;
}

/* macOS adds hidden files to an archive, and people add notes. */
static Rank rank_as_default(const char *name)
{
    const char *file = basename(name);

    if (file[0] == '.' || strncasecmp(file, "README", 6) == 0 || strncasecmp(file, "LICEN", 5) == 0)
        return UNFIT;
    return is_named_for_folder(name) ? LIKELY : POSSIBLE;
}

static void survey_member(Survey *survey, const Archive *archive, const char *wanted)
{
    const char *name = without_dot_folder(archive->name);
    const Rank rank =
        wanted ? rank_by_name(name, without_dot_folder(wanted)) : rank_as_default(name);

    add_name(&survey->files, name);
    for (unsigned k = 0; k < SPARSE_PARTS; k++)
        survey->sparse_parts |= (unsigned)(strcmp(name, sparse_parts[k]) == 0) << k;
    survey->is_workbook |= strcmp(name, "xl/workbook.xml") == 0 || strcmp(name, "content.xml") == 0;
    if (rank == UNFIT || rank < survey->rank)
        return;
    if (rank > survey->rank)
        survey->candidates = (Names){0};
    survey->rank = rank;
    survey->chosen = archive->members;
    add_name(&survey->candidates, name);
}

static void check_choice(Check *check, const Survey *survey, const char *wanted)
{
    const Names *candidates = &survey->candidates;

    if (survey->is_workbook && !wanted)
        refuse(check, FLA_MALFORMED_FILE,
               "this is a spreadsheet's workbook: save the sheet as CSV");
    else if (survey->files.count == 0)
        refuse(check, FLA_MALFORMED_FILE, "the archive holds no file");
    else if (candidates->count == 0 && wanted)
        refuse(check, FLA_FILE_ERROR, "the archive has no such member; it holds %s",
               survey->files.text);
    else if (candidates->count == 0)
        refuse(check, FLA_MALFORMED_FILE, "the archive holds no matrix, only %s",
               survey->files.text);
    else if (candidates->count > 1)
        refuse(check, FLA_MALFORMED_FILE,
               "%lu members could be meant (%s): name one by adding :%s to the path",
               candidates->count, candidates->text, candidates->first.text);
}

bool choose_member(Archive *archive, const char *wanted)
{
    Check *check = archive->input.check;
    Survey survey = {0};

    while (next_member(archive)) {
        if (!archive->name) {
            if (wanted)
                refuse(check, FLA_FILE_ERROR,
                       "the file is no archive, so it has no member \"%s\"%s",
                       printable_name(wanted).text,
                       libarchive() ? "" : ", or else libarchive must be installed to open it");
            return false;
        }
        survey_member(&survey, archive, wanted);
    }

    const bool is_sparse = !wanted && survey.sparse_parts + 1 == 1U << SPARSE_PARTS;

    rewind_members(archive);
    if (is_sparse)
        return true;
    check_choice(check, &survey, wanted);
    while (archive->members < survey.chosen) {
        if (!next_member(archive)) {
            refuse(check, FLA_FILE_ERROR, "the file changed while it was read");
            break;
        }
    }
    return false;
}
