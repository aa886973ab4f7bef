// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* A picture of a disk's occupancy: a grid of cells, each a span of blocks. */
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "text/escape.h"
#include "disk.h"
#include "svg.h"

#define LABEL_WIDTH 15
/* Lines that a terminal keeps for the heading, the legend and the prompt. */
#define OTHER_LINES 7

#define SVG_COLUMNS 128
#define SVG_ROWS 48
#define SVG_CELL 7
#define SVG_LEFT 110
#define SVG_TOP 66

/* The ends are exact, so that one stray block never hides. */
static const struct level {
	const char *meaning;
	const char *plain;
	const char *terminal;
	const char *colour;
} levels[] = {
	{ "free", ".", "\033[38;5;244m·", "#eef1f4" },
	{ "under 1/3", "-", "\033[38;5;74m░", "#b3d1ea" },
	{ "under 2/3", "+", "\033[38;5;74m▒", "#6aa6d6" },
	{ "nearly full", "*", "\033[38;5;32m▓", "#2f74b5" },
	{ "full", "#", "\033[38;5;26m█", "#0b2f5e" },
};

/**
 * struct grid - a bitmap, summed up
 * @shape: of the bitmap
 * @span: blocks in a cell; a power of two, so that labels are round
 * @cells: how many; the last may be short
 * @columns: cells in a row
 * @rows: that the cells fill
 * @used: blocks in each cell
 * @total: of @used
 */
struct grid {
	struct bitbloom_shape shape;
	uint64_t span;
	size_t cells, columns, rows;
	uint64_t *used;
	uint64_t total;
};

static struct grid survey(struct bitbloom *bitmap, size_t columns,
			  size_t most_rows)
{
	struct grid grid = { .span = 1, .columns = columns };

	check(bitbloom_shape(bitmap, &grid.shape));
	while (grid.span * columns * most_rows < grid.shape.bits)
		grid.span *= 2;
	grid.cells = (grid.shape.bits + grid.span - 1) / grid.span;
	grid.rows = (grid.cells + columns - 1) / columns;
	grid.used = check_memory(calloc(grid.cells, sizeof(*grid.used)));
	check(bitbloom_bitmap_occupancy(bitmap, grid.span, grid.used, grid.cells));
	for (size_t cell = 0; cell < grid.cells; cell++)
		grid.total += grid.used[cell];
	return grid;
}

static const struct level *level_of(const struct grid *grid, size_t cell)
{
	uint64_t size = cell + 1 < grid->cells ?
				grid->span :
				grid->shape.bits - cell * grid->span;
	uint64_t used = grid->used[cell];

	return &levels[!used ? 0 : used >= size ? 4 : 1 + 3 * used / size];
}

static struct label row_label(const struct grid *grid, size_t row)
{
	unsigned long long block = row * grid->columns * grid->span;
	struct label label;

	if (grid->shape.block_size)
		return format_bytes(block * grid->shape.block_size);
	snprintf(label.text, sizeof(label.text), "%llu", block);
	return label;
}

static const char *scale_of(const struct grid *grid)
{
	static char text[160];

	snprintf(text, sizeof(text), "%s, %.1f%% used; a cell is %s, a row %s",
		 human_blocks(&grid->shape, grid->shape.bits),
		 100.0 * grid->total / grid->shape.bits,
		 human_blocks(&grid->shape, grid->span),
		 human_blocks(&grid->shape, grid->span * grid->columns));
	return text;
}

/* Columns come in sixteens, which keeps the labels round too. */
static struct grid survey_for_text(struct bitbloom *bitmap)
{
	struct winsize size = {};
	int columns, rows;

	ioctl(STDOUT_FILENO, TIOCGWINSZ, &size);
	columns = ((size.ws_col ?: 80) - LABEL_WIDTH) / 16 * 16;
	rows = (size.ws_row ?: 24) - OTHER_LINES;
	return survey(bitmap, columns > 8 ? columns : 8, rows > 2 ? rows : 2);
}

void draw_map_as_text(struct bitbloom *bitmap, const char *name)
{
	bool plain = !isatty(STDOUT_FILENO) || *(getenv("NO_COLOR") ?: "") ||
		     !strcmp(getenv("TERM") ?: "", "dumb");
	const char *reset = plain ? "" : "\033[0m";
	struct grid grid = survey_for_text(bitmap);

	write_escaped(stdout, name, strlen(name));
	printf(": %s\n%s\n", scale_of(&grid),
	       grid.shape.writes_only ? "This " WRITES_ONLY_NOTE ".\n" : "");
	for (size_t cell = 0; cell < grid.cells; cell++) {
		if (cell % grid.columns == 0)
			printf("%*s ", LABEL_WIDTH - 2,
			       row_label(&grid, cell / grid.columns).text);
		fputs(plain ? level_of(&grid, cell)->plain :
			      level_of(&grid, cell)->terminal,
		      stdout);
		if ((cell + 1) % grid.columns == 0 || cell + 1 == grid.cells)
			printf("%s\n", reset);
	}
	printf("\n%*s", LABEL_WIDTH - 3, "");
	for (size_t i = 0; i < ARRAY_SIZE(levels); i++)
		printf("  %s%s %s", plain ? levels[i].plain : levels[i].terminal,
		       reset, levels[i].meaning);
	putchar('\n');
	free(grid.used);
}

void draw_map_as_json(struct bitbloom *bitmap)
{
	struct json_object *report = json_object_new_object(),
			   *cells = check_memory(json_object_new_array());
	struct grid grid = survey(bitmap, 1024, 1);

	for (size_t cell = 0; cell < grid.cells; cell++)
		json_object_array_add(cells,
				      json_object_new_uint64(grid.used[cell]));
	json_add_number(report, "blocks", grid.shape.bits);
	json_add_number(report, "blocks_per_cell", grid.span);
	describe_disk(report, &grid.shape, grid.total);
	json_object_object_add(report, "used", cells);
	print_json(report);
	free(grid.used);
}

/* One rectangle for each run of equal cells keeps the file small. */
static void draw_svg_row(FILE *svg, const struct grid *grid, size_t row)
{
	size_t first = row * grid->columns,
	       end = first + grid->columns < grid->cells ? first + grid->columns :
							   grid->cells;
	int y = SVG_TOP + row * (SVG_CELL + 1);

	if (row % 4 == 0)
		svg_text(svg, SVG_LEFT - 8, y + SVG_CELL + 1, SVG_RIGHT, "%s",
			 row_label(grid, row).text);
	for (size_t start = first, next; start < end; start = next) {
		for (next = start; next < end && level_of(grid, next) ==
							 level_of(grid, start);)
			next++;
		svg_rect(svg, SVG_LEFT + (start - first) * SVG_CELL, y,
			 (next - start) * SVG_CELL, SVG_CELL,
			 level_of(grid, start)->colour);
	}
}

void draw_map_as_svg(struct bitbloom *bitmap, const char *name, const char *path)
{
	struct grid grid = survey(bitmap, SVG_COLUMNS, SVG_ROWS);
	int legend = SVG_TOP + grid.rows * (SVG_CELL + 1) + 18;
	FILE *svg = svg_open(path, SVG_LEFT + SVG_COLUMNS * SVG_CELL + 24,
			     legend + 34);

	svg_text(svg, SVG_LEFT, 28, SVG_TITLE, "%s", name);
	svg_text(svg, SVG_LEFT, 50, "", "%s%s", scale_of(&grid),
		 grid.shape.writes_only ? "; " WRITES_ONLY_NOTE : "");
	for (size_t row = 0; row < grid.rows; row++)
		draw_svg_row(svg, &grid, row);
	for (size_t i = 0; i < ARRAY_SIZE(levels); i++) {
		svg_rect(svg, SVG_LEFT + 120 * i, legend, 14, 14,
			 levels[i].colour);
		svg_text(svg, SVG_LEFT + 120 * i + 20, legend + 12, "", "%s",
			 levels[i].meaning);
	}
	svg_close(svg, path);
	free(grid.used);
}
