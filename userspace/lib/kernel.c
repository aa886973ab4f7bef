// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The back end for an object in the kernel: ioctls to write, a mapping to read. */
#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "backend.h"
#include "buffer.h"
#include "device.h"
#include "error.h"

#define PACK_KEYS 1024
#define PACK_BYTES (32 << 10)

/**
 * struct kernel - a handle
 * @object: the common part
 * @fd: bound to the object
 * @lock: shared while the mapping is read; exclusive to replace it
 * @image: the mapping; its header is NULL when there is none
 * @sequence: that the mapping shows for as long as it is the object's
 * @populated: all of its pages have been asked for
 */
struct kernel {
	struct bitbloom object;
	int fd;
	pthread_rwlock_t lock;
	struct bb_image image;
	u32 sequence;
	bool populated;
};

#define call_kernel(object, command, argument) \
	bb_ioctl(kernel_of(object)->fd, (object)->label, command, argument)

static struct kernel *kernel_of(struct bitbloom *object)
{
	return (struct kernel *)object;
}

static bool is_current(const struct kernel *kernel)
{
	/* What was read of the bits was read before the sequence is. */
	__atomic_thread_fence(__ATOMIC_ACQUIRE);
	return kernel->image.header &&
	       __atomic_load_n(&kernel->image.header->sequence,
			       __ATOMIC_ACQUIRE) == kernel->sequence;
}

static void unmap(struct kernel *kernel)
{
	if (kernel->image.header)
		munmap(kernel->image.header, kernel->image.size);
	kernel->image.header = NULL;
	kernel->populated = false;
}

/* If a swap gets in between the steps, this succeeds with no mapping. */
static int try_to_map(struct kernel *kernel)
{
	struct bitbloom_ioc_info info = {};
	struct bitbloom_header *header;
	int err = call_kernel(&kernel->object, INFO, &info);

	unmap(kernel);
	if (err)
		return err;
	header = mmap(NULL, info.out_image_size, PROT_READ, MAP_SHARED,
		      kernel->fd, 0);
	if (header == MAP_FAILED) {
		kernel->sequence = info.out_sequence;
		err = bb_fail(errno, "cannot map %s: %m", kernel->object.label);
		return call_kernel(&kernel->object, INFO, &info)     ?:
			       info.out_sequence == kernel->sequence ? err :
								       0;
	}
	if (bb_header_size(header) <= info.out_image_size)
		bb_image_init(&kernel->image, header);

	if (!kernel->image.header || kernel->image.size != info.out_image_size) {
		kernel->image.header = NULL;
		munmap(header, info.out_image_size);
		return 0;
	}
	kernel->sequence = info.out_sequence;
	return 0;
}

/* One call instead of a fault for each page. */
static void populate(struct kernel *kernel)
{
	if (!__atomic_exchange_n(&kernel->populated, true, __ATOMIC_RELAXED))
		madvise(kernel->image.header, kernel->image.size,
			MADV_POPULATE_READ);
}

static int kernel_read(struct bitbloom *object, enum bb_reach reach,
		       bb_reader *reader, void *data)
{
	struct kernel *kernel = kernel_of(object);
	int err = 0;

	while (!err) {
		bool valid;

		pthread_rwlock_rdlock(&kernel->lock);
		valid = is_current(kernel);
		if (valid) {
			if (reach == BB_REACH_ALL)
				populate(kernel);
			err = reader(&kernel->image, data);
			valid = is_current(kernel);
		}
		pthread_rwlock_unlock(&kernel->lock);
		if (valid)
			break;

		pthread_rwlock_wrlock(&kernel->lock);
		err = is_current(kernel) ? 0 : try_to_map(kernel);
		pthread_rwlock_unlock(&kernel->lock);
	}
	return err;
}

static int kernel_hold(struct bitbloom *object, bb_reader *reader, void *data)
{
	struct bitbloom_ioc_save save = { .flags = BITBLOOM_SAVE_SPARSE };
	struct bitbloom_ioc_info info = {};
	struct bb_image image;
	void *memory;
	int err;

	/* The image may get larger between asking its size and saving it. */
	do {
		err = call_kernel(object, INFO, &info);
		memory = err ? NULL : bb_memory_new(info.out_image_size);
		if (!memory)
			return err ?: -ENOMEM;
		save.image = bb_pointer(memory);
		save.image_size = info.out_image_size;
		err = call_kernel(object, SAVE, &save);
		if (!err) {
			bb_image_init(&image, memory);
			bb_buffer_use_huge_pages(&image);
			err = reader(&image, data);
		}
		munmap(memory, save.image_size);
	} while (err && save.out_image_size > save.image_size);
	return err;
}

static int kernel_bits(struct bitbloom *object, enum bb_bit_action action,
		       const u64 *bits, size_t count, u8 *before, size_t *done)
{
	struct bitbloom_ioc_bits call = {
		.count = count,
		.bits = bb_pointer(bits),
		.results = bb_pointer(before),
	};
	int err = action == BB_SET ? call_kernel(object, SET_BITS, &call) :
				     call_kernel(object, CLEAR_BITS, &call);

	*done = call.out_done;
	return err;
}

static int kernel_ranges(struct bitbloom *object,
			 const struct bitbloom_range *ranges, size_t count,
			 bool value, size_t *done)
{
	struct bitbloom_ioc_ranges call = { .count = count,
					    .ranges = bb_pointer(ranges) };
	int err = value ? call_kernel(object, SET_RANGES, &call) :
			  call_kernel(object, CLEAR_RANGES, &call);

	*done = call.out_done;
	return err;
}

static int kernel_take(struct bitbloom *object, u64 from,
		       struct bitbloom_range *runs, size_t count, size_t *done)
{
	struct bitbloom_ioc_runs call = { .flags = BITBLOOM_RUNS_TAKE,
					  .from = from,
					  .count = count,
					  .ranges = bb_pointer(runs) };
	int err = call_kernel(object, RUNS, &call);

	*done = call.out_done;
	return err;
}

static int kernel_alloc(struct bitbloom *object,
			const struct bitbloom_request *request, u64 *start)
{
	struct bitbloom_ioc_alloc call = { .request = *request };
	int err = call_kernel(object, ALLOC, &call);

	if (!err)
		*start = call.out_start;
	return err;
}

static int kernel_free(struct bitbloom *object,
		       const struct bitbloom_range *ranges, size_t count,
		       u64 *fault)
{
	struct bitbloom_ioc_free call = { .count = count,
					  .ranges = bb_pointer(ranges) };
	int err = call_kernel(object, FREE, &call);

	*fault = call.out_block;
	return err;
}

/* The ioctl wants keys back to back. One that is too long to copy goes alone. */
static void pack_keys(const struct bb_keys *keys,
		      struct bitbloom_ioc_keys *call, u8 *bytes, u32 *sizes)
{
	const struct bb_key *key = keys->list + keys->done;
	size_t most = min_t(size_t, keys->count - keys->done, PACK_KEYS);
	size_t used = 0;

	call->keys = bb_pointer(bytes);
	call->key_sizes = bb_pointer(sizes);
	for (call->count = 0;
	     call->count < most && used + key->size <= PACK_BYTES; key++) {
		memcpy(bytes + used, key->data, key->size);
		used += key->size;
		sizes[call->count++] = key->size;
	}
	if (!call->count) {
		call->keys = bb_pointer(key->data);
		sizes[call->count++] = key->size;
	}
}

static int kernel_keys(struct bitbloom *object, enum bb_key_action action,
		       struct bb_keys *keys)
{
	static const unsigned long commands[] = {
		[BB_ADD] = BITBLOOM_IOC_ADD_KEYS,
		[BB_REMOVE] = BITBLOOM_IOC_REMOVE_KEYS,
		[BB_EXCLUDE] = BITBLOOM_IOC_EXCLUDE_KEYS
	};
	u32 sizes[PACK_KEYS];
	u8 bytes[PACK_BYTES];
	int err;

	keys->done = 0;
	do {
		struct bitbloom_ioc_keys call = {
			.size = sizeof(call),
			.count = keys->count,
			.keys = bb_pointer(keys->array),
			.key_size = keys->size,
			.results = keys->found ?
					   bb_pointer(keys->found + keys->done) :
					   0,
		};

		if (keys->list && keys->count)
			pack_keys(keys, &call, bytes, sizes);
		err = bb_device_call(kernel_of(object)->fd, object->label,
				     commands[action], &call);
		keys->done += call.out_done;
	} while (!err && keys->done < keys->count);
	return err;
}

static int kernel_flush(struct bitbloom *object)
{
	struct bitbloom_ioc_flush call = {};

	return call_kernel(object, FLUSH, &call);
}

static void kernel_release(struct bitbloom *object)
{
	struct kernel *kernel = kernel_of(object);

	unmap(kernel);
	close(kernel->fd);
	pthread_rwlock_destroy(&kernel->lock);
	free(kernel);
}

static const struct bb_backend kernel_backend = {
	.read = kernel_read,
	.hold = kernel_hold,
	.bits = kernel_bits,
	.ranges = kernel_ranges,
	.take = kernel_take,
	.alloc = kernel_alloc,
	.free = kernel_free,
	.keys = kernel_keys,
	.flush = kernel_flush,
	.release = kernel_release,
};

int bb_kernel_adopt(int fd, const char *label, bool writable,
		    struct bitbloom **object)
{
	struct kernel *kernel = bb_handle_new(sizeof(*kernel), &kernel_backend,
					      label, writable);

	if (!kernel) {
		close(fd);
		return -ENOMEM;
	}
	kernel->fd = fd;
	pthread_rwlock_init(&kernel->lock, NULL);
	*object = &kernel->object;
	return 0;
}
