// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <stdarg.h>
#include <string.h>

#include "text/escape.h"
#include "disk.h"
#include "svg.h"

FILE *svg_open(const char *path, int width, int height)
{
	FILE *svg = strcmp(path, "-") ? fopen(path, "w") : stdout;

	if (!svg)
		die("cannot write %s: %m", path);
	fprintf(svg,
		"<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' viewBox='0 0 %d %d' font-family='sans-serif' font-size='13' fill='#222'>\n",
		width, height, width, height);
	svg_rect(svg, 0, 0, width, height, "#fff");
	return svg;
}

void svg_close(FILE *svg, const char *path)
{
	fputs("</svg>\n", svg);
	if (fflush(svg) || ferror(svg) || (svg != stdout && fclose(svg)))
		die("cannot write %s: %m", path);
}

void svg_text(FILE *svg, double x, double y, const char *attributes,
	      const char *format, ...)
{
	char text[512];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(text, sizeof(text), format, arguments);
	va_end(arguments);

	fprintf(svg, "<text x='%.1f' y='%.1f' %s>", x, y, attributes);
	for (const char *at = text; *at;) {
		size_t plain = strcspn(at, "<>&");

		write_escaped(svg, at, plain);
		at += plain;
		if (*at)
			fprintf(svg, "&#%d;", *at++);
	}
	fputs("</text>\n", svg);
}

void svg_rect(FILE *svg, double x, double y, double width, double height,
	      const char *colour)
{
	fprintf(svg, "<rect x='%g' y='%g' width='%g' height='%g' fill='%s'/>\n",
		x, y, width, height, colour);
}
