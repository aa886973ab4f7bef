// SPDX-License-Identifier: GPL-2.0-only
/* A filter in the kernel beside the BPF Bloom map. Run in the VM. */
#include <fcntl.h>
#include <linux/bpf.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "inputs.h"
#include "race.h"

/* The BPF map is sized by hashes; 7 is the best for a rate of 1%. */
#define BPF_HASHES 7
#define LOOKUP_REPEATS 4

struct trial {
	size_t count;
	const uint64_t *keys;
	const uint64_t *wanted;
	uint8_t *found;
	struct bitbloom *filter;
	int device, map;
	size_t our_hits, peer_hits;
};

static int bpf(int command, union bpf_attr attr)
{
	return syscall(SYS_bpf, command, &attr, sizeof(attr));
}

static double our_add(void *data)
{
	struct trial *trial = data;
	double start;

	require(!bitbloom_flush(trial->filter));
	start = now();
	require(!bitbloom_bloom_add_array(trial->filter, trial->keys, 8,
					  trial->count, trial->found, NULL));
	return now() - start;
}

static double peer_add(void *data)
{
	struct trial *trial = data;
	union bpf_attr attr;
	double start;

	if (trial->map)
		close(trial->map);
	memset(&attr, 0, sizeof(attr));
	attr.map_type = BPF_MAP_TYPE_BLOOM_FILTER;
	attr.value_size = 8;
	attr.max_entries = trial->count;
	attr.map_extra = BPF_HASHES;
	trial->map = bpf(BPF_MAP_CREATE, attr);
	require(trial->map > 0);

	memset(&attr, 0, sizeof(attr));
	attr.map_fd = trial->map;
	start = now();
	for (size_t i = 0; i < trial->count; i++) {
		attr.value = (uintptr_t)&trial->keys[i];
		require(!bpf(BPF_MAP_UPDATE_ELEM, attr));
	}
	return now() - start;
}

static double checked(struct trial *trial, double seconds, size_t *hits)
{
	*hits = count_hits(trial->found, trial->count);
	require(trial->wanted == trial->keys ? *hits == trial->count :
					       *hits < trial->count / 50);
	return seconds;
}

static double our_mapped_lookup(void *data)
{
	struct trial *trial = data;
	double start = now();

	for (int i = 0; i < LOOKUP_REPEATS; i++)
		require(!bitbloom_bloom_test_array(trial->filter, trial->wanted,
						   8, trial->count,
						   trial->found, NULL));
	return checked(trial, (now() - start) / LOOKUP_REPEATS, &trial->our_hits);
}

static double our_ioctl_lookup(void *data)
{
	struct trial *trial = data;
	struct bitbloom_ioc_keys batch = {
		.size = sizeof(batch),
		.count = trial->count,
		.keys = (uintptr_t)trial->wanted,
		.key_size = 8,
		.results = (uintptr_t)trial->found,
	};
	double start = now();

	require(!ioctl(trial->device, BITBLOOM_IOC_TEST_KEYS, &batch));
	return checked(trial, now() - start, &trial->our_hits);
}

static double peer_lookup(void *data)
{
	struct trial *trial = data;
	union bpf_attr attr;
	double start = now();

	memset(&attr, 0, sizeof(attr));
	attr.map_fd = trial->map;
	for (size_t i = 0; i < trial->count; i++) {
		attr.value = (uintptr_t)&trial->wanted[i];
		trial->found[i] = !bpf(BPF_MAP_LOOKUP_ELEM, attr);
	}
	return checked(trial, now() - start, &trial->peer_hits);
}

static void race_all(const char *title, size_t count)
{
	struct bitbloom_ioc_name name = { .size = sizeof(name),
					  .name.text = "bench" };
	struct bitbloom_bloom_spec spec = { .capacity = count };
	struct trial trial = { count, make_numbers(2 * count),
			       .found = calloc(count, 1) };

	require(!bitbloom_bloom_create("bench", &spec, BITBLOOM_REPLACE,
				       &trial.filter));
	trial.device = open("/dev/bitbloom", O_RDWR);
	require(!ioctl(trial.device, BITBLOOM_IOC_OPEN, &name));

	RACE(&trial, ("%s, add by ioctl", title), count, our_add, "BPF map",
	     peer_add, 30);
	for (int miss = 0; miss < 2; miss++) {
		const char *work = miss ? "miss" : "hit";

		trial.wanted = trial.keys + miss * count;
		RACE(&trial, ("%s, %s by mmap", title, work), count,
		     our_mapped_lookup, "BPF map", peer_lookup, 100);
		RACE(&trial, ("%s, %s by ioctl", title, work), count,
		     our_ioctl_lookup, "BPF map", peer_lookup);
	}
	printf("  measured rates: %.2f%% and %.2f%%\n",
	       100.0 * trial.our_hits / count, 100.0 * trial.peer_hits / count);
}

int main(void)
{
	require(!getenv("BITBLOOM_SIMD") ||
		!bitbloom_use_simd(getenv("BITBLOOM_SIMD")));
	printf("Kernel object (%s), for each key\n", bitbloom_simd());
	/* The map rounds up to 2^n bits, and at these sizes just fills them. */
	race_all("53k numbers", 53000);
	race_all("850k numbers", 850000);
	return 0;
}
