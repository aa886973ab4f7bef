// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* bloom explain and bitmap explain: a lookup, bit by bit. */
#include <arpa/inet.h>
#include <inttypes.h>
#include <string.h>

#include "bloom.h"
#include "picture.h"
#include "text/entries.h"
#include "text/escape.h"
#include "text/ranges.h"

/**
 * struct subject - what is being explained
 * @object: open
 * @shape: of that
 * @listing: of the explanations so far
 */
struct subject {
	struct bitbloom *object;
	struct bitbloom_shape shape;
	struct listing listing;
};

/* A line may be a range of several prefixes, so each is shown as itself. */
static struct bitbloom_key spell_prefix(const struct bitbloom_prefix *prefix)
{
	static char text[INET6_ADDRSTRLEN + 8];
	int skipped = is_ipv4(prefix) ? 96 : 0;

	inet_ntop(skipped ? AF_INET : AF_INET6, prefix->address + skipped / 8,
		  text, sizeof(text));
	if (prefix->length < 128)
		sprintf(strchr(text, '\0'), "/%d", prefix->length - skipped);
	return (struct bitbloom_key){ text, strlen(text) };
}

static const char *verdict_of(const struct subject *subject,
			      const struct bitbloom_explanation *lookup)
{
	if (lookup->excluded)
		return "absent, whatever the bits say: the key has been excluded";
	if (!lookup->count)
		return "absent: the filter has nothing that could cover it";
	/* A key has one group of bits for each hash in each table. */
	if (lookup->count > subject->shape.hashes)
		return lookup->found ?
			       "may be present: one hash has all its bits set in one table, perhaps by other keys" :
			       "absent: each hash has a clear bit in each table";
	return lookup->found ?
		       "may be present: every bit is set, but other keys may have set them" :
		       "absent: adding the key would have set the bits that are clear";
}

/* Which entry would have this digest. */
static void print_level(const struct subject *subject,
			const struct bitbloom_key *key, int level)
{
	const struct bitbloom_prefix *prefix = key->data;

	if (subject->shape.key_kind == BITBLOOM_KEYS_IP)
		printf(", of its /%d prefix",
		       level >= 96 && is_ipv4(prefix) ? level - 96 : level);
	else if (level >= 0)
		printf(", of its directory at depth %d", level);
	else if (subject->shape.key_kind == BITBLOOM_KEYS_PATH)
		printf(", of the path itself");
	else
		printf(", whose low half is jhash(key, %zu, %" PRIu32 ")",
		       key->size, subject->shape.seed);
}

static void print_probes(const struct subject *subject,
			 const struct bitbloom_key *key,
			 const struct bitbloom_explanation *lookup)
{
	const struct bitbloom_probe *probe = lookup->probes;

	for (size_t i = 0; i < lookup->count; i++, probe++) {
		if (!i || probe->digest != probe[-1].digest) {
			printf("hash:    0x%016" PRIx64, probe->digest);
			print_level(subject, key, probe->level);
			putchar('\n');
		}
		printf("bit:     %" PRIu64, probe->bit);
		if (subject->shape.hashes > subject->shape.probes)
			printf(" (line %" PRIu64 ")",
			       probe->bit / BITBLOOM_LINE_BITS);
		if (subject->shape.tables > 1)
			printf(" of table %" PRIu32, probe->table);
		puts(probe->set ? " is set" : " is clear");
	}
}

static struct json_object *json_probe(const struct bitbloom_probe *probe)
{
	struct json_object *item = json_object_new_object();
	char hash[17];

	snprintf(hash, sizeof(hash), "%016" PRIx64, probe->digest);
	json_add_number(item, "bit", probe->bit);
	json_object_object_add(item, "set", json_object_new_boolean(probe->set));
	json_add_number(item, "table", probe->table);
	json_object_object_add(item, "hash", json_object_new_string(hash));
	return item;
}

static struct json_object *json_lookup(const struct bitbloom_key *text,
				       const struct bitbloom_explanation *lookup)
{
	struct json_object *report = check_memory(json_object_new_object());
	struct json_object *probes = check_memory(json_object_new_array());

	for (size_t i = 0; i < lookup->count; i++)
		json_object_array_add(probes, json_probe(&lookup->probes[i]));
	json_object_object_add(report, "key", json_bytes(text->data, text->size));
	json_object_object_add(report, "present",
			       json_object_new_boolean(lookup->found));
	json_object_object_add(report, "excluded",
			       json_object_new_boolean(lookup->excluded));
	json_object_object_add(report, "probes", probes);
	return report;
}

static int explain_key(struct subject *subject, const struct bitbloom_key *text,
		       const struct bitbloom_key *key)
{
	struct bitbloom_explanation lookup;
	int err = bitbloom_bloom_explain(subject->object, key->data, key->size,
					 &lookup);

	if (err)
		return err;
	if (subject->listing.json) {
		list_json(&subject->listing, json_lookup(text, &lookup));
	} else {
		printf("%skey:     ", subject->listing.count++ ? "\n" : "");
		write_escaped(stdout, text->data, text->size);
		putchar('\n');
		print_probes(subject, key, &lookup);
		printf("verdict: %s\n", verdict_of(subject, &lookup));
		draw_bits(subject->object, lookup.probes, lookup.count);
	}
	free(lookup.probes);
	return 0;
}

static void explain_keys(struct subject *subject, struct input *input)
{
	struct entries entries = { .kind = subject->shape.key_kind };
	bool addresses = entries.kind == BITBLOOM_KEYS_IP;

	while (next_entries(input, &entries)) {
		for (size_t i = 0; i < entries.count; i++) {
			struct bitbloom_key text =
				addresses ? spell_prefix(entries.keys[i].data) :
					    entries.keys[i];
			int err = explain_key(subject, &text, &entries.keys[i]);

			/* An address that has been parsed cannot be at fault. */
			if (addresses)
				check(err);
			if (err) {
				blame(input, i, err, "");
				break;
			}
		}
	}
	free_entries(&entries);
}

static void explain_block(struct subject *subject, uint64_t block)
{
	struct bitbloom_probe probe = {
		.bit = block,
		.set = check(bitbloom_bitmap_test(subject->object, block))
	};
	struct json_object *report;

	if (subject->listing.json) {
		report = json_object_new_object();
		json_add_number(report, "bit", block);
		json_object_object_add(report, "set",
				       json_object_new_boolean(probe.set));
		list_json(&subject->listing, report);
		return;
	}
	printf("%sblock:   %" PRIu64 "\n", subject->listing.count++ ? "\n" : "",
	       block);
	printf("byte:    %" PRIu64 " / 8 = %" PRIu64 "\n", block, block / 8);
	printf("mask:    1 << %" PRIu64 " %% 8 = 0x%02x\n", block,
	       1 << block % 8);
	printf("verdict: %s\n",
	       probe.set ? "used: the bit is set" : "free: the bit is clear");
	draw_bits(subject->object, &probe, 1);
}

static void explain_blocks(struct subject *subject, const char *name,
			   struct input *input)
{
	struct range_list list = { .object = name,
				   .noun = "block",
				   .limit = subject->shape.bits,
				   .addresses = subject->shape.key_kind };

	for (; read_ranges(input, &list); list.count = 0)
		for (size_t i = 0; i < list.count; i++)
			for (uint64_t at = 0;
			     at < list.ranges[i].count && !ferror(stdout); at++)
				explain_block(subject, list.ranges[i].start + at);
	free(list.ranges);
}

static int explain(const struct command *command, struct bitbloom *object)
{
	struct subject subject = { .object = object,
				   .listing.json = given(command, JSON) };
	struct input *input = open_keys(command);

	check(bitbloom_shape(subject.object, &subject.shape));
	if (subject.shape.type == BITBLOOM_TYPE_BLOOM)
		explain_keys(&subject, input);
	else
		explain_blocks(&subject, command->arguments[0], input);
	list_end(&subject.listing);
	if (input->error[0])
		die("%s", input->error);
	if (!subject.listing.count && !subject.listing.json &&
	    !draw_bits(subject.object, NULL, 0))
		die("%s is too large to draw, with over %d bits; give a key or a block to explain",
		    command->arguments[0], MOST_DRAWN_BITS);
	input_close(input);
	return check(bitbloom_close(subject.object));
}

/* It takes a bitmap too, since that is where a student will look for the picture. */
int run_bloom_explain(const struct command *command)
{
	return explain(command, open_object(command->arguments[0], 0));
}

int run_bitmap_explain(const struct command *command)
{
	return explain(command, open_bitmap(command, 0));
}
