// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Addresses, prefixes and ranges, as block lists spell them. */
#include <arpa/inet.h>
#include <bitbloom.h>
#include <ctype.h>

#include "core/key.h"
#include "error.h"

#define LONGEST_TEXT 127

/* An octet such as 010 is eight to some programs and ten to others. */
static bool has_leading_zero(const char *text)
{
	const char *octet = strrchr(text, ':');

	for (octet = octet ? octet + 1 : text; strchr(text, '.');
	     octet = strchr(octet, '.') + 1) {
		if (octet[0] == '0' && isdigit((u8)octet[1]))
			return true;
		if (!strchr(octet, '.'))
			break;
	}
	return false;
}

static char *trim(char *text)
{
	char *end = strchr(text, '\0');

	while (end > text && isblank((u8)end[-1]))
		*--end = '\0';
	while (isblank((u8)*text))
		text++;
	return text;
}

static int parse_address(char *text, struct bitbloom_prefix *prefix)
{
	text = trim(text);
	*prefix = (struct bitbloom_prefix){ .address = { [10] = 0xff, 0xff },
					    .length = BITBLOOM_MAX_LEVEL };
	if (inet_pton(AF_INET, text, prefix->address + 12) == 1 ||
	    inet_pton(AF_INET6, text, prefix->address) == 1)
		return 0;
	if (has_leading_zero(text))
		return bb_fail(
			EINVAL,
			"an octet with a leading zero is ambiguous, since some programs read it as octal; remove the zero");
	return bb_fail(
		EINVAL,
		"expected an address, a prefix such as 192.0.2.0/24, or a range first-last");
}

static int parse_length(const char *address, char *text,
			struct bitbloom_prefix *prefix)
{
	unsigned int most = strchr(address, ':') ? 128 : 32, length = 0;
	size_t digits;

	text = trim(text);
	digits = strspn(text, "0123456789");
	for (size_t i = 0; i < digits && i < 4; i++)
		length = 10 * length + text[i] - '0';
	if (!digits || digits > 3 || text[digits] || length > most)
		return bb_fail(EINVAL,
			       "the length after / must be from 0 to %u", most);

	prefix->length = length + BITBLOOM_MAX_LEVEL - most;
	if (prefix->length < BB_IPV4_START && bb_is_ipv4(prefix->address))
		return bb_fail(
			EINVAL,
			"after ::ffff: the length counts IPv6 bits, and one under 96 would cover all of IPv4; write a.b.c.d/N");
	for (unsigned int bit = prefix->length; bit < BITBLOOM_MAX_LEVEL; bit++)
		prefix->address[bit / 8] &= ~(0x80 >> bit % 8);
	return 1;
}

/* Grow the prefix at @first as far as it stays within @last; return its end. */
static void widen(struct bitbloom_prefix *prefix, const u8 *last, u8 end[16])
{
	memcpy(end, prefix->address, 16);
	for (; prefix->length; prefix->length--) {
		unsigned int byte = (prefix->length - 1) / 8;
		u8 mask = 0x80 >> (prefix->length - 1) % 8;

		if (end[byte] & mask)
			return;
		end[byte] |= mask;
		if (memcmp(end, last, 16) > 0) {
			end[byte] &= ~mask;
			return;
		}
	}
}

/* The fewest prefixes that make up the range from the first one to @last. */
static int split_range(struct bitbloom_prefix *prefixes, const u8 *last)
{
	if (bb_is_ipv4(prefixes->address) != bb_is_ipv4(last))
		return bb_fail(EINVAL,
			       "one end of the range is IPv4 and the other IPv6");
	if (memcmp(prefixes->address, last, 16) > 0)
		return bb_fail(EINVAL, "the range ends before it starts");

	for (int count = 1;; count++) {
		u8 end[16];

		widen(&prefixes[count - 1], last, end);
		if (!memcmp(end, last, 16))
			return count;
		for (int byte = 15; !++end[byte];)
			byte--;
		prefixes[count] =
			(struct bitbloom_prefix){ .length = BITBLOOM_MAX_LEVEL };
		memcpy(prefixes[count].address, end, 16);
	}
}

int bitbloom_parse_addresses(const char *text, size_t size,
			     struct bitbloom_prefix prefixes[BITBLOOM_MAX_PREFIXES])
{
	char copy[LONGEST_TEXT + 1], *rest, separator;
	struct bitbloom_prefix last;
	size_t length = 0;

	for (; size && isblank((u8)*text); size--)
		text++;
	for (; length < size && length < LONGEST_TEXT && text[length] != '#' &&
	       text[length] != ';';
	     length++)
		copy[length] = text[length] ?: '?';
	copy[length] = '\0';
	while (length < size && isblank((u8)text[length]))
		length++;
	if (length < size && text[length] != '#' && text[length] != ';')
		return bb_fail(EINVAL, "this is too long to be an address");
	if (!*copy)
		return 0;

	rest = copy + strcspn(copy, "/-");
	separator = *rest;
	*rest++ = '\0';
	if (parse_address(copy, prefixes))
		return -EINVAL;
	if (separator == '/')
		return parse_length(copy, rest, prefixes);
	return separator ? parse_address(rest, &last) ?:
			   split_range(prefixes, last.address) :
			   1;
}
