/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
#ifndef BB_VERSION_H
#define BB_VERSION_H

#define BB_VERSION "0.1.0"

#endif /* BB_VERSION_H */
