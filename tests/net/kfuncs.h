/* SPDX-License-Identifier: GPL-2.0-only */
/* What kfuncs.bpf.c is asked to do, as the packet of a test run. */
#ifndef KFUNCS_H
#define KFUNCS_H

#include <linux/types.h>

#define JOB_KEYS 500
#define JOB_KEY(n) ((n)*0x9e3779b97f4a7c15ULL)

enum work {
	TEST_KEY,
	ADD_KEY,
	TEST_ADDRESS,
	ADD_ADDRESS,
	MAP_TEST,
	MAP_ADD
};

/* Work on JOB_KEYS keys from @first, and return the sum of the results. */
struct job {
	__u64 first;
	__u32 id;
	__u32 work;
};

#ifndef __bpf__
#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <stdlib.h>

static inline int run_job(struct bpf_object *object, const char *program,
			  struct job job)
{
	/* A test run for tc wants room for an Ethernet header, and more. */
	struct job packet[4] = { job };
	struct bpf_test_run_opts run = { sizeof(run), packet,
					 .data_size_in = sizeof(packet) };

	if (bpf_prog_test_run_opts(bpf_program__fd(bpf_object__find_program_by_name(
					   object, program)),
				   &run))
		abort();
	return run.retval;
}
#endif

#endif /* KFUNCS_H */
