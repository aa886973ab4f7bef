/* SPDX-License-Identifier: GPL-2.0-only */
/* A bitmap and allocator too plain to be wrong: a byte a block, and no index. */
#ifndef MODEL_H
#define MODEL_H

#include <linux/bitbloom.h>
#include <stdbool.h>
#include <string.h>

#include "random.h"

#define NOWHERE UINT64_MAX

struct model {
	uint8_t *used;
	uint64_t blocks;
	uint64_t cursor;
};

static inline struct model model_new(uint64_t blocks)
{
	return (struct model){ calloc(blocks, 1), blocks, 0 };
}

static inline void model_fill(struct model *model, struct bitbloom_range range,
			      bool value)
{
	memset(model->used + range.start, value, range.count);
}

/* The first run of @value at or after @from; its count is 0 if there is none. */
static inline struct bitbloom_range model_run(const struct model *model,
					      uint64_t from, bool value)
{
	const uint8_t *end = model->used + model->blocks;
	const uint8_t *first =
		memchr(model->used + from, value, model->blocks - from) ?: end;
	const uint8_t *after = memchr(first, !value, end - first) ?: end;

	return (struct bitbloom_range){ first - model->used, after - first };
}

static inline uint64_t model_search(const struct model *model,
				    const struct bitbloom_request *request,
				    uint64_t from)
{
	uint64_t align = request->align ?: 1, chosen = NOWHERE, length = 0;
	struct bitbloom_range run;

	for (; (run = model_run(model, from, false)).count;
	     from = run.start + run.count) {
		uint64_t start = (run.start + align - 1) / align * align;

		if (start + request->count > run.start + run.count)
			continue;
		if (request->policy <= BITBLOOM_NEXT_FIT)
			return start;
		if (chosen == NOWHERE || (request->policy == BITBLOOM_BEST_FIT ?
						  run.count < length :
						  run.count > length)) {
			chosen = start;
			length = run.count;
		}
	}
	return chosen;
}

static inline uint64_t model_alloc(struct model *model,
				   const struct bitbloom_request *request)
{
	bool from_cursor = request->policy == BITBLOOM_NEXT_FIT &&
			   !request->flags;
	uint64_t start = model_search(model, request,
				      from_cursor ? model->cursor :
						    request->goal);

	if (start == NOWHERE)
		start = model_search(model, request, 0);
	if (start != NOWHERE) {
		model_fill(model,
			   (struct bitbloom_range){ start, request->count },
			   true);
		model->cursor = (start + request->count) % model->blocks;
	}
	return start;
}

static inline bool model_free(struct model *model, struct bitbloom_range range)
{
	if (memchr(model->used + range.start, false, range.count))
		return false;
	model_fill(model, range, false);
	return true;
}

static inline struct bitbloom_range random_range(uint64_t blocks, uint64_t most)
{
	uint64_t start = random_below(blocks), room = blocks - start;

	/* Edges of words and of the summary's nodes are where mistakes hide. */
	if (!random_below(4))
		start -= start % (1 << random_below(17));
	return (struct bitbloom_range){ start,
					random_size(room < most ? room : most) };
}

static inline struct bitbloom_request random_request(uint64_t blocks,
						     uint64_t most)
{
	struct bitbloom_request request = { .count = random_size(most) };

	request.policy = random_below(4);
	if (!random_below(3))
		request.align = 1 << random_below(15);
	if (request.policy <= BITBLOOM_NEXT_FIT && !random_below(3)) {
		request.flags = BITBLOOM_ALLOC_GOAL;
		request.goal = random_below(blocks);
	}
	return request;
}

#endif /* MODEL_H */
