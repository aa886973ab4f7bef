// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <bitbloom.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "error.h"

static __thread char message[PATH_MAX];

void bb_explain(const char *format, ...)
{
	char text[sizeof(message)];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(text, sizeof(text), format, arguments);
	va_end(arguments);
	memcpy(message, text, strlen(text) + 1);
}

const char *bitbloom_last_error(void)
{
	return message;
}
