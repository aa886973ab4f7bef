// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Replays over time, as a picture: a panel for each measure, a line a policy. */
#include <math.h>

#include "svg.h"
#include "trace.h"

#define WIDTH 1000
#define HEIGHT 660
#define PLOT_WIDTH 380
#define PLOT_HEIGHT 210

enum measure {
	FREE_EXTENTS,
	LARGEST_FREE,
	FULLNESS,
	FAILED,
	MEASURES
};

static const char *const titles[MEASURES] = {
	"Free extents",
	"Largest free run (blocks, log scale)",
	"Fullness (%)",
	"Failed allocations",
};

/* Dashes as well as colours, so that it survives a grey printout. */
static const char *const strokes[POLICIES] = {
	"stroke='#0072b2'",
	"stroke='#e69f00' stroke-dasharray='8 3'",
	"stroke='#009e73' stroke-dasharray='2 3'",
	"stroke='#cc79a7' stroke-dasharray='10 3 2 3'",
};

struct panel {
	enum measure measure;
	double left, bottom;
	double most_x, most_y;
};

static double value_of(const struct comparison *comparison,
		       const struct sample *sample, enum measure measure)
{
	const double values[MEASURES] = {
		sample->free_extents,
		log10(sample->largest_free ?: 1),
		100.0 * sample->used_blocks / comparison->shape.bits,
		sample->failed,
	};

	return values[measure];
}

/* 1, 2 or 5 times a power of ten, so that about five of them reach @most. */
static double tick_step(double most)
{
	double step = pow(10, floor(log10(fmax(most / 5, 1))));

	return most <= 5 * step	 ? step :
	       most <= 10 * step ? 2 * step :
	       most <= 25 * step ? 5 * step :
				   10 * step;
}

static void draw_tick_label(FILE *svg, double x, double y, const char *anchor,
			    double value)
{
	int thousands = value < 1000 ? 0 : log10(value) / 3;

	svg_text(svg, x, y, anchor, "%g%.*s", value / pow(1000, thousands),
		 thousands > 0, &" kMGT"[thousands]);
}

static void draw_axes(FILE *svg, struct panel *panel)
{
	double step = tick_step(panel->most_y);

	panel->most_y = fmax(ceil(panel->most_y / step), 1) * step;
	for (double value = 0; value <= panel->most_y; value += step) {
		double y = panel->bottom - value / panel->most_y * PLOT_HEIGHT;

		svg_rect(svg, panel->left, y - 0.5, PLOT_WIDTH, 1,
			 value ? "#e2e2e2" : "#888");
		draw_tick_label(svg, panel->left - 8, y + 4, SVG_RIGHT,
				panel->measure == LARGEST_FREE ? pow(10, value) :
								 value);
	}
	for (double value = 0; value <= panel->most_x;
	     value += tick_step(panel->most_x))
		draw_tick_label(svg,
				panel->left + value / panel->most_x * PLOT_WIDTH,
				panel->bottom + 18, SVG_CENTRE, value);
	svg_text(svg, panel->left + PLOT_WIDTH / 2, panel->bottom + 36,
		 SVG_CENTRE, "operations");
	svg_text(svg, panel->left, panel->bottom - PLOT_HEIGHT - 14,
		 "font-weight='bold'", "%s", titles[panel->measure]);
}

static void draw_line(FILE *svg, const struct panel *panel,
		      const struct comparison *comparison,
		      const struct replay *replay)
{
	fprintf(svg, "<polyline fill='none' stroke-width='2' %s points='",
		strokes[replay->policy]);
	for (const struct sample *sample = replay->samples;
	     sample < replay->samples + replay->count; sample++)
		fprintf(svg, "%.1f,%.1f ",
			panel->left +
				sample->operations / panel->most_x * PLOT_WIDTH,
			panel->bottom -
				value_of(comparison, sample, panel->measure) /
					panel->most_y * PLOT_HEIGHT);
	fputs("'/>\n", svg);
}

static void draw_panel(FILE *svg, const struct comparison *comparison,
		       enum measure measure)
{
	struct panel panel = { measure, 80 + measure % 2 * 490,
			       310 + measure / 2 * 295, 1, 0 };

	for_each_replay(replay, comparison) {
		for (size_t i = 0; i < replay->count; i++) {
			panel.most_x = fmax(panel.most_x,
					    replay->samples[i].operations);
			panel.most_y = fmax(panel.most_y,
					    value_of(comparison,
						     &replay->samples[i],
						     measure));
		}
	}
	draw_axes(svg, &panel);
	for_each_replay(replay, comparison)
		draw_line(svg, &panel, comparison, replay);
}

void draw_comparison(const struct comparison *comparison, const char *path)
{
	FILE *svg = svg_open(path, WIDTH, HEIGHT);
	int x = 80;

	svg_text(svg, x, 28, SVG_TITLE, "%s, %s%s", comparison->name,
		 human_blocks(&comparison->shape, comparison->shape.bits),
		 comparison->shape.writes_only ? " (" WRITES_ONLY_NOTE ")" : "");
	for_each_replay(replay, comparison) {
		fprintf(svg, "<path d='M%d 50h36' stroke-width='2' %s/>\n", x,
			strokes[replay->policy]);
		svg_text(svg, x + 44, 54, "", "%s fit",
			 policy_names[replay->policy]);
		x += 130;
	}
	for (enum measure measure = 0; measure < MEASURES; measure++)
		draw_panel(svg, comparison, measure);
	svg_close(svg, path);
}
