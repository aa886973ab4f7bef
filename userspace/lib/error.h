/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
#ifndef BB_ERROR_H
#define BB_ERROR_H

/* Record the message for bitbloom_last_error(). It may quote the previous one. */
void bb_explain(const char *format, ...)
	__attribute__((format(printf, 1, 2), cold));

/* Record the message, and evaluate to -@code. "%m" gives errno's text. */
#define bb_fail(code, ...)               \
	({                               \
		int _code = (code);      \
		bb_explain(__VA_ARGS__); \
		-_code;                  \
	})

#define bb_out_of_memory() bb_fail(ENOMEM, "out of memory")

#endif /* BB_ERROR_H */
