// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Deny an open if the filter covers its path, and the exact map agrees. */
#include <bitbloom_bpf.h>
#include <bpf/bpf_tracing.h>
#include <linux/bpf.h>
#include <linux/errno.h>

#define PATH_MAX 4096

/* All that this needs of the kernel's types; libbpf fixes the offset. */
struct path {
	void *mnt;
};

struct file {
	struct path f_path;
} __attribute__((preserve_access_index));

struct exact_key {
	__u32 length;
	char path[256];
};

/* Starts as an exact_key does, so it can be passed as one. */
struct scratch {
	__u32 length;
	char path[PATH_MAX];
};

struct {
	__uint(type, BPF_MAP_TYPE_LPM_TRIE);
	__uint(map_flags, BPF_F_NO_PREALLOC);
	__type(key, struct exact_key);
	__type(value, char);
} exact SEC(".maps");

/* Too big for the stack; and not one for each CPU, since we may be preempted. */
struct {
	__uint(type, BPF_MAP_TYPE_TASK_STORAGE);
	__uint(map_flags, BPF_F_NO_PREALLOC);
	__type(key, int);
	__type(value, struct scratch);
} scratches SEC(".maps");

const volatile __u32 filter_id SEC(".rodata.id");

SEC("lsm/file_open")
int BPF_PROG(deny_listed, struct file *file, int verdict)
{
	struct scratch *scratch =
		bpf_task_storage_get(&scratches, bpf_get_current_task_btf(), 0,
				     BPF_LOCAL_STORAGE_GET_F_CREATE);
	long size;

	if (verdict || !scratch)
		return verdict;
	/* The size counts the NUL. */
	size = bpf_d_path(&file->f_path, scratch->path, PATH_MAX);
	if (size < 2 || bpf_bitbloom_test(filter_id, scratch->path,
					  (size - 1) & (PATH_MAX - 1)) <= 0)
		return 0;
	scratch->length = 8 * (size < 256 ? size : 256);
	return bpf_map_lookup_elem(&exact, scratch) ? -EPERM : 0;
}

char licence[] SEC("license") = "Dual MIT/GPL";
