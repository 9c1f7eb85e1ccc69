#include "cli/plot.h"

#include <locale.h>
#include <strings.h>
#include <wchar.h>

/* In pixels. */
enum {
    FRAME_WIDTH = 640,
    FRAME_HEIGHT = 400,
    FRAME_TOP = 44,
    BOTTOM_MARGIN = 56,
    GAP = 8,
    LETTER = 7, /* the width of an average letter */
    TITLE_LETTER = 9,
    LINE = 16,
    SWATCH = 28
};

enum {
    LEGEND_ROWS = FRAME_HEIGHT / LINE,
    MAX_MARKERS = 32,    /* a line with more points gets none */
    POINT_BUDGET = 30000 /* for all the lines, which makes a file of about 250 kB */
};

typedef struct Canvas {
    Output *output;
    const Plot *plot;
    AxisLayout x, y;
    int left; /* of the frame */
} Canvas;

/* In tenths of a pixel, which keeps a path short. */
typedef struct Point {
    long x, y;
} Point;

static void put_text(const Canvas *canvas, double x, double y, const char *attributes,
                     const char *text)
{
    if (!text)
        return;
    output_printf(canvas->output, "<text x='%.1f' y='%.1f' %s>", x, y, attributes);
    while (*text) {
        wchar_t letter = 0;
        const int bytes = (int)mbrtowc(&letter, text, strnlen(text, MB_LEN_MAX), &(mbstate_t){0});

        if (bytes < 0 || letter < ' ' || letter == 0xfffe || letter == 0xffff || letter > 0x10ffff)
            output_printf(canvas->output, "&#xfffd;"); /* XML has no way to write these */
        else if (strchr("<>&", *text))
            output_printf(canvas->output, "&#%d;", *text);
        else
            output_printf(canvas->output, "%.*s", bytes, text);
        text += max(bytes, 1);
    }
    output_printf(canvas->output, "</text>\n");
}

static int length_of(const char *text)
{
    return text ? (int)strlen(text) : 0;
}

static const char *tick_text(const PlotAxis *axis, const Tick *tick)
{
    return axis->scale == SCALE_NAMED ? axis->names[(size_t)tick->value] : tick->text;
}

static double pixel_x(const Canvas *canvas, double x)
{
    return canvas->left + FRAME_WIDTH * axis_fraction(&canvas->x, x);
}

static double pixel_y(const Canvas *canvas, double y)
{
    return FRAME_TOP + FRAME_HEIGHT * (1 - axis_fraction(&canvas->y, y));
}

/* The first point from k on that can be drawn, or the count. */
static size_t next_point(const Canvas *canvas, const Series *series, size_t k)
{
    while (k < series->count &&
           !(axis_can_place(&canvas->x, series->x[k]) && axis_can_place(&canvas->y, series->y[k])))
        k++;
    return k;
}

static Point point_of(const Canvas *canvas, const Series *series, size_t k)
{
    return (Point){lround(10 * pixel_x(canvas, series->x[k])),
                   lround(10 * pixel_y(canvas, series->y[k]))};
}

static void measure_axes(Canvas *canvas)
{
    const Plot *plot = canvas->plot;
    int widest = 0;

    for (size_t s = 0; s < plot->count; s++) {
        const Series *series = &plot->series[s];

        for (size_t k = 0; (k = next_point(canvas, series, k)) < series->count; k++) {
            axis_include(&canvas->x, series->x[k]);
            axis_include(&canvas->y, series->y[k]);
        }
    }
    axis_finish(&canvas->x);
    axis_finish(&canvas->y);
    for (size_t k = 0; k < canvas->y.tick_count; k++)
        widest = max(widest, length_of(tick_text(&plot->y, &canvas->y.ticks[k])));
    canvas->left = 2 * LINE + GAP + widest * (LETTER + 1);
}

/* The height of the labels along x if they must be rotated to fit, and otherwise 0. */
static int slant_depth(const Canvas *canvas)
{
    int widest = 0;

    for (size_t k = 0; k < canvas->x.tick_count; k++)
        widest = max(widest, length_of(tick_text(&canvas->plot->x, &canvas->x.ticks[k])));
    return (widest + 1) * LETTER * (int)canvas->x.tick_count > FRAME_WIDTH ? widest * LETTER : 0;
}

static void draw_axes(const Canvas *canvas)
{
    const Plot *plot = canvas->plot;
    const int bottom = FRAME_TOP + FRAME_HEIGHT;
    const int depth = slant_depth(canvas);

    for (size_t k = 0; k < canvas->x.tick_count; k++) {
        const Tick *tick = &canvas->x.ticks[k];
        const double x = pixel_x(canvas, tick->value);
        char style[80] = "text-anchor='middle'";

        if (depth > 0)
            snprintf(style, sizeof style, "text-anchor='end' transform='rotate(-70 %.1f %d)'", x,
                     bottom + LINE - 4);
        output_printf(canvas->output, "<path d='M%.1f %dV%d' stroke='#ddd'/>", x, FRAME_TOP,
                      bottom);
        put_text(canvas, x, bottom + LINE, style, tick_text(&plot->x, tick));
    }
    for (size_t k = 0; k < canvas->y.tick_count; k++) {
        const Tick *tick = &canvas->y.ticks[k];
        const double y = pixel_y(canvas, tick->value);

        output_printf(canvas->output, "<path d='M%d %.1fh%d' stroke='#ddd'/>", canvas->left, y,
                      FRAME_WIDTH);
        put_text(canvas, canvas->left - GAP, y + 4, "text-anchor='end'", tick_text(&plot->y, tick));
    }
    output_printf(canvas->output,
                  "<rect x='%d' y='%d' width='%d' height='%d' fill='none' stroke='#444'/>\n",
                  canvas->left, FRAME_TOP, FRAME_WIDTH, FRAME_HEIGHT);
    put_text(canvas, canvas->left, FRAME_TOP - LINE, "font-size='16'", plot->title);
    put_text(canvas, canvas->left + FRAME_WIDTH / 2.0, bottom + depth + BOTTOM_MARGIN - LINE,
             "font-size='14' text-anchor='middle'", plot->x.label);
    put_text(canvas, -(FRAME_TOP + FRAME_HEIGHT / 2.0), LINE + 4,
             "font-size='14' text-anchor='middle' transform='rotate(-90)'", plot->y.label);
}

/* Up to 8 lines get colour-blind-safe colours, and up to 24 add dashes. More get a gradient. */
static void begin_series(const Canvas *canvas, size_t s)
{
    static const unsigned colours[] = {0x0072b2, 0xd55e00, 0x009e73, 0xcc79a7,
                                       0xe69f00, 0x56b4e9, 0x332288, 0x666666};
    static const char *const dashes[] = {"none", "70 45", "5 40"};
    const size_t kinds = sizeof colours / sizeof colours[0];
    const size_t count = canvas->plot->count;

    if (count <= kinds * (sizeof dashes / sizeof dashes[0]))
        output_printf(canvas->output, "<g color='#%06x' stroke-width='18' stroke-dasharray='%s'",
                      colours[s % kinds], dashes[s / kinds]);
    else
        output_printf(canvas->output, "<g color='hsl(%zu,80%%,42%%)' stroke-width='10'",
                      280 - 280 * s / (count - 1));
    output_printf(canvas->output, " stroke='currentColor'>\n");
}

static void line_to(const Canvas *canvas, Point *pen, Point to)
{
    if (to.x != pen->x || to.y != pen->y)
        output_printf(canvas->output, " %ld %ld", to.x - pen->x, to.y - pen->y);
    *pen = to;
}

/* Joins only the highest and lowest point of each narrow column, which keeps every spike. */
static void draw_line(const Canvas *canvas, const Series *series)
{
    const long column = max(10, (long)canvas->plot->count * 2 * 10 * FRAME_WIDTH / POINT_BUDGET);
    size_t k = next_point(canvas, series, 0);

    if (k == series->count)
        return;

    Point pen = point_of(canvas, series, k);
    size_t last = k;

    output_printf(canvas->output, "<path d='M%ld %ldl0 0", pen.x, pen.y);
    while (k < series->count) {
        const long start = point_of(canvas, series, k).x;
        size_t lowest = k;
        size_t highest = k;

        for (; k < series->count && labs(point_of(canvas, series, k).x - start) < column;
             k = next_point(canvas, series, k + 1)) {
            lowest = series->y[k] < series->y[lowest] ? k : lowest;
            highest = series->y[k] > series->y[highest] ? k : highest;
            last = k;
        }
        line_to(canvas, &pen, point_of(canvas, series, min(lowest, highest)));
        line_to(canvas, &pen, point_of(canvas, series, max(lowest, highest)));
    }
    line_to(canvas, &pen, point_of(canvas, series, last));
    output_printf(canvas->output, "'/>\n");
}

static void draw_markers(const Canvas *canvas, const Series *series)
{
    Point points[MAX_MARKERS];
    size_t count = 0;

    for (size_t k = 0; (k = next_point(canvas, series, k)) < series->count; k++) {
        if (count == MAX_MARKERS)
            return;
        points[count++] = point_of(canvas, series, k);
    }
    for (size_t k = 0; k < count; k++)
        output_printf(canvas->output,
                      "<circle cx='%ld' cy='%ld' r='30' stroke='none' fill='currentColor'/>\n",
                      points[k].x, points[k].y);
}

/* The left edge of a column of the legend. One past the last column gives the picture's width. */
static int legend_x(const Canvas *canvas, size_t column)
{
    int widest = 0;

    for (size_t s = 0; s < canvas->plot->count; s++)
        widest = max(widest, length_of(canvas->plot->series[s].name));
    return canvas->left + FRAME_WIDTH + LINE + (int)column * (SWATCH + LINE + widest * LETTER);
}

static void draw_series(const Canvas *canvas, size_t s)
{
    const Series *series = &canvas->plot->series[s];
    const int x = legend_x(canvas, s / LEGEND_ROWS);
    const int y = FRAME_TOP + GAP + (int)(s % LEGEND_ROWS) * LINE;

    output_printf(canvas->output, "<g transform='scale(.1)' fill='none'>");
    begin_series(canvas, s);
    draw_line(canvas, series);
    draw_markers(canvas, series);
    if (series->name)
        output_printf(canvas->output, "<path d='M%d %dh%d' stroke-width='22'/>", 10 * x, 10 * y,
                      10 * (SWATCH - GAP));
    output_printf(canvas->output, "</g></g>\n");
    put_text(canvas, x + SWATCH, y + 4, "", series->name);
}

static void draw_plot(const Canvas *canvas)
{
    const Plot *plot = canvas->plot;
    const int width = max(legend_x(canvas, (plot->count + LEGEND_ROWS - 1) / LEGEND_ROWS),
                          canvas->left + length_of(plot->title) * TITLE_LETTER);
    const int height = FRAME_TOP + FRAME_HEIGHT + slant_depth(canvas) + BOTTOM_MARGIN;

    output_printf(
        canvas->output,
        "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' viewBox='0 0 %d %d' "
        "font-family='sans-serif' font-size='12' stroke-linejoin='round' stroke-linecap='round'>\n"
        "<rect width='100%%' height='100%%' fill='white'/>\n",
        width, height, width, height);
    draw_axes(canvas);
    for (size_t s = 0; s < plot->count; s++)
        draw_series(canvas, s);
    output_printf(canvas->output, "</svg>\n");
}

bool parse_plot_path(const char *path, void *target)
{
    const char *extension = strrchr(basename(path), '.');

    *(const char **)target = path;
    return !extension || strcasecmp(extension, ".svg") == 0;
}

void plot_write(Output *output, const Plot *plot)
{
    Canvas canvas = {output, plot, {.scale = plot->x.scale}, {.scale = plot->y.scale}, 0};
    const locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);

    if (!utf8) {
        refuse(output->check, FLA_FILE_ERROR, "cannot load the locale C.UTF-8: %m");
        return;
    }

    const locale_t before = uselocale(utf8);

    measure_axes(&canvas);
    draw_plot(&canvas);
    uselocale(before);
    freelocale(utf8);
}
