/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The little of SVG that the pictures share. */
#ifndef SVG_H
#define SVG_H

#include <stdio.h>

/* @path may be "-". Both die if they fail. */
FILE *svg_open(const char *path, int width, int height);
void svg_close(FILE *svg, const char *path);

/* @attributes are ours and go in as they are; the text is escaped. */
void svg_text(FILE *svg, double x, double y, const char *attributes,
	      const char *format, ...) __attribute__((format(printf, 5, 6)));
void svg_rect(FILE *svg, double x, double y, double width, double height,
	      const char *colour);

#define SVG_TITLE "font-size='17' font-weight='bold'"
#define SVG_RIGHT "text-anchor='end'"
#define SVG_CENTRE "text-anchor='middle'"

#endif /* SVG_H */
