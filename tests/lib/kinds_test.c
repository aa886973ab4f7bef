// SPDX-License-Identifier: GPL-2.0-only
/* Growing, counting and window filters, and whitelists, on every back end. */
#include <pthread.h>
#include <stdatomic.h>
#include <sys/syscall.h>

#include "keys.h"
#include "place.h"
#include "random.h"
#include "saved.h"

#define SPEC(...) (&(struct bitbloom_bloom_spec){ .has_seed = 1, __VA_ARGS__ })
#define UNIVERSE 400
#define WINDOW 3600
#define SECOND 1000000000ULL

/* The library's clock is this one; the kernel's is set, which is safe in the VM. */
static _Atomic time_t injected;

int clock_gettime(clockid_t clock, struct timespec *time)
{
	if (clock != CLOCK_REALTIME || !injected)
		return syscall(SYS_clock_gettime, clock, time);
	*time = (struct timespec){ injected };
	return 0;
}

static bool in_kernel(const char *where)
{
	return where && !strchr(where, '.');
}

static void set_clock(const char *where, time_t seconds)
{
	injected = seconds;
	if (in_kernel(where) &&
	    clock_settime(CLOCK_REALTIME, &(struct timespec){ seconds }))
		abort();
}

/* What each key must answer. A clock that stepped back may prolong a key. */
struct history {
	int adds[UNIVERSE];
	bool excluded[UNIVERSE];
	time_t added_at[UNIVERSE], gone_by[UNIVERSE];
	time_t now, latest;
};

enum answer {
	ABSENT,
	PRESENT,
	EITHER
};

static enum answer expected(const struct history *history,
			    enum bitbloom_kind kind, int n)
{
	if (history->excluded[n] || !history->adds[n])
		return ABSENT;
	if (kind != BITBLOOM_KIND_WINDOW ||
	    history->latest <= history->added_at[n] + WINDOW)
		return PRESENT;
	return history->now >= history->gone_by[n] ? ABSENT : EITHER;
}

static int on_key(int (*function)(struct bitbloom *, const struct bitbloom_key *,
				  size_t, uint8_t *, size_t *),
		  struct bitbloom *filter, int n)
{
	char text[KEY_ROOM];
	uint8_t found;

	return function(filter, &(struct bitbloom_key){ text, make_key(PATHS, n, text) }, 1, &found, NULL) ?:
		       found;
}

/* One random step on both filters; whether they answered as they should. */
static bool step(struct history *history, enum bitbloom_kind kind,
		 struct bitbloom *filter, struct bitbloom *twin)
{
	int n = random_below(UNIVERSE), choice = random_below(20), answer;
	enum answer before = expected(history, kind, n);
	__auto_type function = bitbloom_bloom_test_keys;

	if (choice < 6 &&
	    history->adds[n] < 4 + 100 * (kind != BITBLOOM_KIND_COUNTING)) {
		function = bitbloom_bloom_add_keys;
		history->adds[n]++;
		history->excluded[n] = false;
		history->added_at[n] = history->now;
		history->gone_by[n] = history->latest + 2 * WINDOW;
	} else if (choice >= 6 && choice < 12 && kind == BITBLOOM_KIND_COUNTING) {
		function = bitbloom_bloom_remove_keys;
		history->adds[n] -= before == PRESENT;
	} else if (choice == 12) {
		function = bitbloom_bloom_exclude_keys;
		history->excluded[n] = true;
	}
	answer = on_key(function, filter, n);
	return answer >= 0 && answer == on_key(function, twin, n) &&
	       (before == EITHER || answer == (int)before);
}

/* Through a saved copy, where there is somewhere to load it. */
static int save_and_load(FIXTURE_DATA(place) * self)
{
	struct saved saved = save_bytes(self->object);
	struct bitbloom *copy;
	int err = load_bytes(saved.bytes, saved.size, &copy) ?:
			  bitbloom_close(self->object);

	free(saved.bytes);
	self->object = copy;
	if (err || !self->where)
		return err;
	return bitbloom_save(copy, self->where, BITBLOOM_REPLACE) ?: reopen(self);
}

TEST_F_TIMEOUT(place, random_histories_follow_the_model, 200)
{
	time_t real = time(NULL);

	for (enum bitbloom_kind kind = 0; kind <= BITBLOOM_KIND_WINDOW; kind++) {
		struct bitbloom_bloom_spec spec = {
			.capacity = kind == BITBLOOM_KIND_GROW ? 3 : 10 * UNIVERSE,
			.error_rate = 1e-9,
			.has_seed = 1,
			.kind = kind,
			.window_ns = kind == BITBLOOM_KIND_WINDOW ?
					     WINDOW * SECOND :
					     0,
		};
		/* Whole minutes, so that the real clock never runs into the next epoch. */
		struct history history = { .now = real / 60 * 60,
					   .latest = real / 60 * 60 };
		struct bitbloom *twin;

		ASSERT_OK(bitbloom_close(self->object));
		ASSERT_OK(bitbloom_bloom_create(self->where, &spec,
						BITBLOOM_REPLACE, &self->object));
		ASSERT_OK(bitbloom_bloom_create(NULL, &spec, 0, &twin));
		for (int i = 0; i < 6000; i++) {
			if (i % 50 == 0) {
				history.now += 60 * ((time_t)random_size(
							     i % 1000 ? 50 : 300) -
						     8);
				history.latest = history.now > history.latest ?
							 history.now :
							 history.latest;
				set_clock(self->where, history.now);
			}
			ASSERT_TRUE(step(&history, kind, self->object, twin))
			TH_LOG("kind %d, step %d", kind, i);
			if (i % 700 == 0)
				ASSERT_OK(save_and_load(self));
		}
		EXPECT_TRUE(save_alike(self->object, twin));
		bitbloom_close(twin);
	}
	set_clock(self->where, real);
}

TEST_F_TIMEOUT(place, growth_keeps_the_rate_and_every_key, 200)
{
	struct bitbloom_info info;

	ASSERT_OK(bitbloom_bloom_create(self->where,
					SPEC(.capacity = 20,
					     .kind = BITBLOOM_KIND_GROW),
					0, &self->object));
	ASSERT_EQ(200000, add_family(self->object, NUMBERS, 0, 200000));
	ASSERT_EQ(50000, add_family(self->object, NUMBERS, 0, 50000));
	ASSERT_OK(reopen(self));
	EXPECT_EQ(200000, test_family(self->object, NUMBERS, 0, 200000));
	EXPECT_LE(test_family(self->object, NUMBERS, 200000, 100000), 1000);
	ASSERT_OK(bitbloom_info(self->object, &info));
	EXPECT_TRUE(info.current_error_rate <= 0.01);
	EXPECT_LT(labs((long)info.estimated_keys - 200000), 6000);
}

static uint64_t bits_for(const struct bitbloom_bloom_spec *spec)
{
	struct bitbloom_shape shape;
	struct bitbloom *filter;

	if (bitbloom_bloom_create(NULL, spec, 0, &filter) ||
	    bitbloom_shape(filter, &shape))
		abort();
	bitbloom_close(filter);
	return shape.bits;
}

/* The worst moment is the first key of each new table. */
TEST(growth_takes_at_most_four_times_the_memory)
{
	const double rates[] = { 0.1, 0.01, 1e-4, 1e-9 };

	for (size_t i = 0; i < 2 * ARRAY_SIZE(rates); i++) {
		struct bitbloom_bloom_spec spec = { i % 2 ? 100 : 5000,
						    rates[i / 2],
						    .kind = BITBLOOM_KIND_GROW };
		uint64_t bits = 0;
		struct bitbloom_shape shape;
		struct bitbloom *filter;

		ASSERT_OK(bitbloom_bloom_create(NULL, &spec, 0, &filter));
		for (uint64_t n = 1; n <= 100 * spec.capacity; n++) {
			ASSERT_GE(bitbloom_bloom_add(filter, &n, 8), 0);
			ASSERT_OK(bitbloom_shape(filter, &shape));
			if (shape.bits != bits && n >= spec.capacity) {
				bits = shape.bits;
				EXPECT_LE(bits,
					  4 * bits_for(SPEC(.capacity = n,
							    .error_rate =
								    spec.error_rate)))
				TH_LOG("rate %g, at %zu keys", spec.error_rate,
				       (size_t)n);
			}
		}
		bitbloom_close(filter);
	}
}

TEST(counting_takes_its_capacity_and_keeps_its_rate_through_churn)
{
	const double rates[] = { 0.1, 0.01, 1e-6 };
	const uint64_t capacities[] = { 1, 7, 100, 20000 };

	for (size_t i = 0; i < ARRAY_SIZE(rates) * ARRAY_SIZE(capacities); i++) {
		struct bitbloom_bloom_spec spec = {
			capacities[i % 4], rates[i % 3], .has_seed = 1,
			.kind = BITBLOOM_KIND_COUNTING
		};
		struct bitbloom_info info;
		struct bitbloom *filter;

		ASSERT_OK(bitbloom_bloom_create(NULL, &spec, 0, &filter));
		for (uint64_t n = 0; n < 100000; n++) {
			uint64_t old = n - spec.capacity;
			uint8_t found = true;

			if (n >= spec.capacity)
				ASSERT_OK(bitbloom_bloom_remove_keys(
					filter, &(struct bitbloom_key){ &old, 8 },
					1, &found, NULL));
			ASSERT_TRUE(found &&
				    bitbloom_bloom_add(filter, &n, 8) >= 0);
		}
		EXPECT_LT(add_family(filter, PATHS, 0, 100000), 100000);
		ASSERT_OK(bitbloom_info(filter, &info));
		EXPECT_TRUE(info.current_error_rate <= spec.error_rate)
		TH_LOG("capacity %zu, rate %g", (size_t)spec.capacity,
		       spec.error_rate);
		spec.kind = BITBLOOM_KIND_PLAIN;
		EXPECT_LE(info.shape.bytes, 5 * (bits_for(&spec) / 8 + 192));
		bitbloom_close(filter);
	}
}

TEST_F(place, counters_saturate_and_never_wrap)
{
	ASSERT_OK(bitbloom_bloom_create(self->where,
					SPEC(.capacity = 10,
					     .kind = BITBLOOM_KIND_COUNTING),
					0, &self->object));
	for (int i = 0; i < 300; i++)
		ASSERT_EQ(i > 0,
			  on_key(bitbloom_bloom_add_keys, self->object, 1));
	for (int i = 0; i < 300; i++)
		ASSERT_EQ(1, on_key(bitbloom_bloom_remove_keys, self->object, 1));
}

TEST_F(place, a_window_has_its_capacity_anew_and_its_rate_always)
{
	time_t real = time(NULL);
	struct bitbloom_info info;

	ASSERT_OK(bitbloom_bloom_create(self->where,
					SPEC(.capacity = 10000,
					     .kind = BITBLOOM_KIND_WINDOW,
					     .window_ns = WINDOW * SECOND),
					0, &self->object));
	for (int epoch = 0; epoch < 5; epoch++) {
		set_clock(self->where, (real / WINDOW + epoch) * WINDOW);
		/* Half of each window's keys are the last one's again. */
		ASSERT_EQ(10000, add_family(self->object, NUMBERS, epoch * 5000,
					    10000));
		ASSERT_OK(bitbloom_info(self->object, &info));
		EXPECT_LT(labs((long)info.estimated_keys -
			       (epoch ? 15000 : 10000)),
			  300);
		EXPECT_LT(add_family(self->object, PATHS, epoch * 1000, 1000),
			  100);
		ASSERT_OK(bitbloom_info(self->object, &info));
		EXPECT_TRUE(info.current_error_rate <= 0.01);
	}
	set_clock(self->where, real);
}

TEST_F(place, the_whitelist_is_exact_and_capped)
{
	static char longest[BITBLOOM_MAX_EXCLUDED_SIZE + 1];
	struct bitbloom_shape shape;
	uint64_t n, hidden = 0;

	ASSERT_OK(bitbloom_bloom_create(self->where,
					SPEC(.capacity = 1000, .error_rate = 0.1),
					0, &self->object));
	ASSERT_EQ(1000, add_family(self->object, NUMBERS, 0, 1000));
	EXPECT_EQ(-EMSGSIZE,
		  bitbloom_bloom_exclude_keys(self->object,
					      &(struct bitbloom_key){
						      longest, sizeof(longest) },
					      1, NULL, NULL));
	for (n = 1000; hidden <= BITBLOOM_MAX_EXCLUDED; n++)
		if (bitbloom_bloom_test(self->object, &n, 8))
			ASSERT_EQ(hidden++ < BITBLOOM_MAX_EXCLUDED ? 0 : -ENOSPC,
				  bitbloom_bloom_exclude_keys(
					  self->object,
					  &(struct bitbloom_key){ &n, 8 }, 1,
					  NULL, NULL));
	ASSERT_OK(reopen(self));
	EXPECT_EQ(1001, test_family(self->object, NUMBERS, 0, n));
	ASSERT_OK(bitbloom_shape(self->object, &shape));
	EXPECT_EQ(BITBLOOM_MAX_EXCLUDED, shape.excluded);
}

static atomic_bool stop;
static atomic_long faults, lookups;

static void *look_up(void *filter)
{
	for (; !stop; lookups++)
		faults += test_family(filter, DECIMALS, 0, 100) != 100;
	return NULL;
}

/* The first hundred keys are added again in each window, so they never lapse. */
TEST_F_TIMEOUT(place, racing_readers_miss_nothing_in_growth_or_rotation, 200)
{
	const struct bitbloom_bloom_spec *specs[] = {
		SPEC(.capacity = 100, .kind = BITBLOOM_KIND_GROW),
		SPEC(.capacity = 2000, .kind = BITBLOOM_KIND_WINDOW,
		     .window_ns = WINDOW * SECOND),
	};
	time_t real = time(NULL);

	for (int i = 0; i < 2; i++) {
		pthread_t threads[2];

		set_clock(self->where, real / WINDOW * WINDOW);
		ASSERT_OK(bitbloom_close(self->object));
		ASSERT_OK(bitbloom_bloom_create(self->where, specs[i],
						BITBLOOM_REPLACE, &self->object));
		add_family(self->object, DECIMALS, 0, 100);
		stop = false;
		for (int t = 0; t < 2; t++)
			ASSERT_EQ(0, pthread_create(&threads[t], NULL, look_up,
						    self->object));
		for (int round = 1; round <= 200; round++) {
			for (long seen = lookups; lookups == seen;)
				sched_yield();
			set_clock(self->where, (real / WINDOW + round) * WINDOW);
			ASSERT_EQ(100,
				  add_family(self->object, DECIMALS, 0, 100));
			ASSERT_EQ(1000, add_family(self->object, NUMBERS,
						   round * 1000, 1000));
		}
		stop = true;
		for (int t = 0; t < 2; t++)
			pthread_join(threads[t], NULL);
	}
	set_clock(self->where, real);
	EXPECT_EQ(0, faults + 0);
}

TEST_HARNESS_MAIN
