/* SPDX-License-Identifier: (GPL-2.0-only WITH Linux-syscall-note) OR MIT */
/*
 * The interface of /dev/bitbloom.
 *
 * Open the device, bind the descriptor to one object with CREATE or OPEN, and
 * then work on that object. LIST, SWAP and DESTROY act on names and need no
 * binding. Permission is checked when binding, as it is when opening a file.
 *
 * Every argument starts with its own size and a flags word. Later versions may
 * append fields; a kernel accepts a longer struct if the rest is zero. Unknown
 * flags and non-zero reserved fields are refused. A call that fails for
 * those reasons, or for EBADFD or EBADF, does nothing at all. After any other
 * failure the fields named out_* are still written, so a batch reports how far
 * it got; nothing else has changed. If the results could not be written, the
 * last items that it counts have none. Only a caller that unmaps the argument
 * during the call gets EFAULT with no account of what was done.
 *
 * Each errno has one meaning, and BITBLOOM_IOC_REASON gives the details:
 *
 *   EINVAL       a field is malformed
 *   E2BIG        the struct has non-zero fields that this kernel does not know
 *   EFAULT       a pointer is bad
 *   ENOTTY       no such command
 *   EBADFD       the descriptor is not bound
 *   EBADF        the descriptor is not open for writing
 *   EISCONN      the descriptor is already bound
 *   EBUSY        another module holds the object, so it cannot be destroyed or
 *                change its shape; if it tracks a disk, it cannot allocate
 *   ENOENT       no object has this name; for LIST, the end
 *   EEXIST       an object has this name
 *   EIDRM        the bound object has been destroyed
 *   ESTALE       the object has changed since if_version was read
 *   EPERM        another user's name was given without CAP_SYS_ADMIN
 *   EXDEV        the objects belong to different users
 *   EMEDIUMTYPE  a bitmap command on a filter, or the reverse
 *   ERANGE       a block is past the end of the bitmap
 *   EMSGSIZE     a key is empty, or too long for the command
 *   EILSEQ       a key is not a valid prefix or path, and the filter's are
 *   ENOSPC       no free extent fits, or the filter or its whitelist is full
 *   EOPNOTSUPP   the filter does not count, or its keys are not bytes
 *   EALREADY     a block to free is already free
 *   EOVERFLOW    the buffer is too small for the image
 *   EDQUOT       the module's memory limit would be passed
 *   ENOMEM       the machine or the cgroup is short of memory
 *   EINTR        the caller was killed
 */
#ifndef _UAPI_LINUX_BITBLOOM_H
#define _UAPI_LINUX_BITBLOOM_H

#include <linux/ioctl.h>
#include <linux/types.h>

#define BITBLOOM_NAME_SIZE 32 /* with the NUL */
#define BITBLOOM_REASON_SIZE 120 /* with the NUL */
#define BITBLOOM_MAX_BITS (1ULL << 40)
#define BITBLOOM_MAX_KEY_SIZE (16U << 20)
#define BITBLOOM_MAX_PROBES 64
#define BITBLOOM_MAX_TABLES 40
#define BITBLOOM_WINDOW_TABLES 3
#define BITBLOOM_MIN_WINDOW_NS 100000000
#define BITBLOOM_MAX_EXCLUDED 4096
#define BITBLOOM_MAX_EXCLUDED_SIZE 4096
#define BITBLOOM_MAX_PATH_SIZE 4096
#define BITBLOOM_MAX_LEVEL 128 /* the longest prefix, and the deepest entry */
#define BITBLOOM_MAX_FREE_RANGES (1U << 24)
#define BITBLOOM_LINE_BITS 512
#define BITBLOOM_MAX_BLOCK_SIZE (1U << 30)

enum bitbloom_type {
	BITBLOOM_TYPE_BITMAP = 1,
	BITBLOOM_TYPE_BLOOM = 2,
};

/**
 * enum bitbloom_kind - how a filter takes keys
 * @BITBLOOM_KIND_PLAIN: until it is at capacity
 * @BITBLOOM_KIND_GROW: into one table after another
 * @BITBLOOM_KIND_COUNTING: with counters, so that they can be removed
 * @BITBLOOM_KIND_WINDOW: for at least a window of time, and less than two
 */
enum bitbloom_kind {
	BITBLOOM_KIND_PLAIN,
	BITBLOOM_KIND_GROW,
	BITBLOOM_KIND_COUNTING,
	BITBLOOM_KIND_WINDOW,
};

/**
 * enum bitbloom_keys - what an object's keys mean
 * @BITBLOOM_KEYS_BYTES: nothing; for a bitmap, block numbers
 * @BITBLOOM_KEYS_IP: each is a struct bitbloom_prefix, which covers every
 *	address and longer prefix in it
 * @BITBLOOM_KEYS_PATH: absolute paths, with no NUL and no "..". "//" and "/./"
 *	are one "/". An entry that ends in "/" covers itself and all below it.
 * @BITBLOOM_KEYS_IPV4: for a bitmap of 2^32 bits: one for each IPv4 address
 */
enum bitbloom_keys {
	BITBLOOM_KEYS_BYTES,
	BITBLOOM_KEYS_IP,
	BITBLOOM_KEYS_PATH,
	BITBLOOM_KEYS_IPV4,
};

/**
 * struct bitbloom_prefix - an address, or a block of them
 * @address: IPv6, in network order; IPv4 is ::ffff:a.b.c.d
 * @length: 0 to 128, so 96 more for IPv4. Later bits are ignored.
 * @zero: zero. No text has a NUL, so none can be mistaken for this.
 */
struct bitbloom_prefix {
	__u8 address[16];
	__u8 length;
	__u8 zero[3];
};

/**
 * enum bitbloom_policy - which free run an allocation takes
 * @BITBLOOM_FIRST_FIT: the lowest that fits, from the goal, wrapping
 * @BITBLOOM_NEXT_FIT: as first fit, from the end of the previous allocation
 * @BITBLOOM_BEST_FIT: the smallest that fits, the lowest among equals
 * @BITBLOOM_WORST_FIT: the largest that fits, the lowest among equals
 */
enum bitbloom_policy {
	BITBLOOM_FIRST_FIT,
	BITBLOOM_NEXT_FIT,
	BITBLOOM_BEST_FIT,
	BITBLOOM_WORST_FIT,
};

/**
 * struct bitbloom_table - the shape of an array of bits
 * @bits: its length, 1 to BITBLOOM_MAX_BITS. With more than one lane, a
 *	multiple of BITBLOOM_LINE_BITS.
 * @capacity: new keys are refused at this @count; 0 for no limit
 * @count: keys that were new when added; in a counting filter, bits that are set
 * @probes: lines that a key touches, 1 to BITBLOOM_MAX_PROBES
 * @lanes: bits that a key sets in each line: 2, 4 or 8. With 1 there are no
 *	lines: a probe is any one bit, as in the textbook filter.
 * @epoch: window filters: 3 plus the windows since 1970 at which its keys went
 *	in; 0 if it is clean, 1 if it is waiting to be
 * @full_at: counting filters: new keys are refused at this @count instead
 * @reserved: zero
 *
 * For a bitmap, everything but @bits is zero.
 */
struct bitbloom_table {
	__le64 bits;
	__le64 capacity;
	__le64 count;
	__le32 probes;
	__le32 lanes;
	__le64 epoch;
	__le64 full_at;
	__le64 reserved[2];
};

/* A clear bit means "not written since tracking began" rather than "free". */
#define BITBLOOM_IMAGE_WRITES_ONLY (1U << 0)

/**
 * struct bitbloom_header - the start of an image
 * @type: enum bitbloom_type
 * @seed: filters: jhash's initval
 * @error_rate: filters: the promised rate as an IEEE 754 double, or zero. The
 *	kernel only stores it.
 * @cursor: bitmaps: where next fit starts; less than the number of bits
 * @sequence: in a mapping, changes when the image stops being its object's,
 *	grows or recycles a table; in the CPU's byte order. Zero everywhere else.
 * @block_size: bitmaps: bytes that a bit stands for, a power of two; or zero
 * @flags: bitmaps: BITBLOOM_IMAGE_WRITES_ONLY
 * @keys: enum bitbloom_keys
 * @levels: bit N is set if an entry has length or depth N: for IPv6 and for
 *	IPv4, or for directories and for files
 * @window_ns: window filters: at least BITBLOOM_MIN_WINDOW_NS
 * @kind: filters: enum bitbloom_kind
 * @more_tables: whose shapes follow @table
 * @more_allocated: of those, that have bits
 * @whitelist_after: how many tables come before the whitelist; 0 if none does
 * @reserved: zero
 * @table: the shape of the bits
 *
 * An image is an object's whole state, laid out alike in the kernel, in a
 * mapping and in a saved file: this header, then the bits, padded with zeros
 * to whole lines; docs/format.md has the filters with more segments than that.
 * Bit N is bit N % 8 of byte N / 8 on every machine.
 *
 * mmap() a bound descriptor with PROT_READ and MAP_SHARED to see its image
 * live. What was read counts if @sequence still equals the out_sequence of an
 * INFO call made before the mmap(); otherwise map again.
 */
struct bitbloom_header {
	__le32 type;
	__le32 seed;
	__le64 error_rate;
	__le64 cursor;
	__u32 sequence;
	__le32 block_size;
	__le32 flags;
	__le32 keys;
	__le64 levels[2][3];
	__le64 window_ns;
	__le32 kind;
	__le32 more_tables;
	__le32 more_allocated;
	__le32 whitelist_after;
	__le32 reserved[4];
	struct bitbloom_table table;
};

/**
 * struct bitbloom_range - consecutive blocks
 * @start: the first
 * @count: how many; at least 1
 */
struct bitbloom_range {
	__aligned_u64 start;
	__aligned_u64 count;
};

#define BITBLOOM_NAME_OWNER (1U << 0)

/**
 * struct bitbloom_name - which object
 * @flags: BITBLOOM_NAME_OWNER if @owner is given
 * @owner: user ID. Each user has their own names; the default is the caller's
 *	effective ID, and any other needs CAP_SYS_ADMIN.
 * @text: of [A-Za-z0-9_-], padded with at least one NUL
 */
struct bitbloom_name {
	__u32 flags;
	__u32 owner;
	char text[BITBLOOM_NAME_SIZE];
};

#define BITBLOOM_CREATE_REPLACE (1U << 0)
#define BITBLOOM_CREATE_IF_VERSION (1U << 1)

/**
 * struct bitbloom_ioc_create - make or load an object, and bind to it
 * @size: of this struct
 * @flags: with BITBLOOM_CREATE_REPLACE, an object of this name gets the new
 *	image atomically, and its users see that at once. With
 *	BITBLOOM_CREATE_IF_VERSION, only if it exists and is at @if_version.
 * @name: an empty text makes an anonymous object, which dies with the
 *	descriptor. A named one stays until DESTROY.
 * @image: pointer to the image
 * @image_size: bytes given; the rest of the image is zero. A header alone makes
 *	an empty object, and what SAVE wrote loads a saved one.
 * @if_version: an out_version from INFO, or zero without its flag. It lets a
 *	caller save, change and load an image without losing a racing write.
 */
struct bitbloom_ioc_create {
	__u32 size;
	__u32 flags;
	struct bitbloom_name name;
	__aligned_u64 image;
	__aligned_u64 image_size;
	__aligned_u64 if_version;
};

#define BITBLOOM_LIST_ALL_OWNERS (1U << 0)

/**
 * struct bitbloom_ioc_name - OPEN, DESTROY and LIST
 * @size: of this struct
 * @flags: LIST takes BITBLOOM_LIST_ALL_OWNERS, with CAP_SYS_ADMIN
 * @name: LIST replaces it with the next, by owner and then by text. Start with
 *	zeros.
 */
struct bitbloom_ioc_name {
	__u32 size;
	__u32 flags;
	struct bitbloom_name name;
};

/**
 * struct bitbloom_ioc_swap - exchange the images of two objects atomically
 * @size: of this struct
 * @flags: zero
 * @names: of one owner
 *
 * Each lookup sees one image or the other, whole. Two lookups, one under each
 * name, may see the same one.
 */
struct bitbloom_ioc_swap {
	__u32 size;
	__u32 flags;
	struct bitbloom_name names[2];
};

/**
 * struct bitbloom_ioc_info - describe the bound object
 * @size: of this struct
 * @flags: zero
 * @out_image_size: bytes to mmap() or SAVE
 * @out_version: changes with every write
 * @out_sequence: see struct bitbloom_header
 * @reserved: zero
 * @out_header: a copy of the header
 */
struct bitbloom_ioc_info {
	__u32 size;
	__u32 flags;
	__aligned_u64 out_image_size;
	__aligned_u64 out_version;
	__u32 out_sequence;
	__u32 reserved;
	struct bitbloom_header out_header;
};

#define BITBLOOM_SAVE_SPARSE (1U << 0)

/**
 * struct bitbloom_ioc_save - copy out the image as it is at one moment
 * @size: of this struct
 * @flags: BITBLOOM_SAVE_SPARSE if the buffer is zeroed already, so that empty
 *	pages need not be touched
 * @image: pointer to the buffer
 * @image_size: of the buffer
 * @out_image_size: of the image
 */
struct bitbloom_ioc_save {
	__u32 size;
	__u32 flags;
	__aligned_u64 image;
	__aligned_u64 image_size;
	__aligned_u64 out_image_size;
};

/**
 * struct bitbloom_ioc_flush - clear every bit, the key count and the cursor
 * @size: of this struct
 * @flags: zero
 */
struct bitbloom_ioc_flush {
	__u32 size;
	__u32 flags;
};

/**
 * struct bitbloom_ioc_reason - say why this descriptor's last failed call failed
 * @size: of this struct
 * @flags: zero
 * @out_text: for people, not for parsing; empty if the errno says it all
 */
struct bitbloom_ioc_reason {
	__u32 size;
	__u32 flags;
	char out_text[BITBLOOM_REASON_SIZE];
};

/**
 * struct bitbloom_ioc_bits - TEST_BITS, SET_BITS and CLEAR_BITS
 * @size: of this struct
 * @flags: zero
 * @count: of bits
 * @bits: pointer to @count __u64 bit numbers
 * @results: pointer to @count bytes, or 0. Each gets the bit's value before the
 *	call, which makes SET_BITS an atomic test-and-set.
 * @out_done: bits handled
 */
struct bitbloom_ioc_bits {
	__u32 size;
	__u32 flags;
	__aligned_u64 count;
	__aligned_u64 bits;
	__aligned_u64 results;
	__aligned_u64 out_done;
};

/**
 * struct bitbloom_ioc_ranges - SET_RANGES and CLEAR_RANGES
 * @size: of this struct
 * @flags: zero
 * @count: of ranges
 * @ranges: pointer to @count struct bitbloom_range
 * @out_done: ranges applied
 */
struct bitbloom_ioc_ranges {
	__u32 size;
	__u32 flags;
	__aligned_u64 count;
	__aligned_u64 ranges;
	__aligned_u64 out_done;
};

/**
 * struct bitbloom_ioc_count - count a bitmap's set bits
 * @size: of this struct
 * @flags: zero
 * @out_bits_set: the count
 */
struct bitbloom_ioc_count {
	__u32 size;
	__u32 flags;
	__aligned_u64 out_bits_set;
};

#define BITBLOOM_RUNS_FREE (1U << 0)
#define BITBLOOM_RUNS_TAKE (1U << 1)

/**
 * struct bitbloom_ioc_runs - list runs of set bits, ascending
 * @size: of this struct
 * @flags: BITBLOOM_RUNS_FREE for runs of clear bits; or BITBLOOM_RUNS_TAKE to
 *	clear the runs that are listed, so that a racing write is either among
 *	them or still set afterwards
 * @from: the first block to look at; to go on, the end of the last run
 * @count: room at @ranges
 * @ranges: pointer to @count struct bitbloom_range
 * @out_done: runs written; fewer than @count at the end of the bitmap
 */
struct bitbloom_ioc_runs {
	__u32 size;
	__u32 flags;
	__aligned_u64 from;
	__aligned_u64 count;
	__aligned_u64 ranges;
	__aligned_u64 out_done;
};

#define BITBLOOM_ALLOC_GOAL (1U << 0)

/**
 * struct bitbloom_request - an extent to allocate
 * @count: blocks; at least 1
 * @goal: where the search starts, if @flags says so; else zero
 * @align: the start is a multiple of this power of two; 0 means 1
 * @policy: enum bitbloom_policy
 * @flags: BITBLOOM_ALLOC_GOAL, for first and next fit
 */
struct bitbloom_request {
	__aligned_u64 count;
	__aligned_u64 goal;
	__aligned_u64 align;
	__u32 policy;
	__u32 flags;
};

/**
 * struct bitbloom_ioc_alloc - find a free extent and set it
 * @size: of this struct
 * @flags: zero
 * @request: what to look for
 * @out_start: the extent's first block
 */
struct bitbloom_ioc_alloc {
	__u32 size;
	__u32 flags;
	struct bitbloom_request request;
	__aligned_u64 out_start;
};

/**
 * struct bitbloom_ioc_free - clear extents: all of them, or none
 * @size: of this struct
 * @flags: zero
 * @count: of ranges, up to BITBLOOM_MAX_FREE_RANGES
 * @ranges: pointer to @count struct bitbloom_range, ascending by start
 * @out_block: after EALREADY or ERANGE, the block at fault
 */
struct bitbloom_ioc_free {
	__u32 size;
	__u32 flags;
	__aligned_u64 count;
	__aligned_u64 ranges;
	__aligned_u64 out_block;
};

/**
 * struct bitbloom_ioc_keys - ADD_KEYS, TEST_KEYS, REMOVE_KEYS and EXCLUDE_KEYS
 * @size: of this struct
 * @flags: zero
 * @count: of keys
 * @keys: pointer to the keys, back to back
 * @key_sizes: pointer to @count __u32 sizes, or 0 if all have @key_size
 * @key_size: zero when @key_sizes is given
 * @reserved: zero
 * @results: pointer to @count bytes, or 0. Each gets 1 if its key may have been
 *	present before the call and 0 if not, which makes ADD_KEYS an atomic
 *	test-and-add.
 * @out_done: keys handled
 */
struct bitbloom_ioc_keys {
	__u32 size;
	__u32 flags;
	__aligned_u64 count;
	__aligned_u64 keys;
	__aligned_u64 key_sizes;
	__u32 key_size;
	__u32 reserved;
	__aligned_u64 results;
	__aligned_u64 out_done;
};

/* The holder writes from where it cannot sleep. A bitmap then cannot allocate. */
#define BITBLOOM_HOLD_WRITE (1U << 0)

/**
 * struct bitbloom_ioc_hold - BPF_HOLD, on /dev/bitbloom-bpf
 * @size: of this struct
 * @flags: BITBLOOM_HOLD_WRITE if programs will add keys
 * @name: of one of root's objects
 *
 * Returns the ID that the kfuncs take, which is good until the descriptor is
 * closed. Needs CAP_SYS_ADMIN, and fails with ENOSPC past 256 holds.
 */
struct bitbloom_ioc_hold {
	__u32 size;
	__u32 flags;
	char name[BITBLOOM_NAME_SIZE];
};

/* The numbers hold no size, so that they stay the same when a struct grows. */
#define BITBLOOM_IOC_TYPE 0xBB
#define BITBLOOM_IOC(number) _IO(BITBLOOM_IOC_TYPE, number)

#define BITBLOOM_IOC_REASON BITBLOOM_IOC(0x00)
#define BITBLOOM_IOC_CREATE BITBLOOM_IOC(0x01)
#define BITBLOOM_IOC_OPEN BITBLOOM_IOC(0x02)
#define BITBLOOM_IOC_DESTROY BITBLOOM_IOC(0x03)
#define BITBLOOM_IOC_LIST BITBLOOM_IOC(0x04)
#define BITBLOOM_IOC_SWAP BITBLOOM_IOC(0x05)
#define BITBLOOM_IOC_INFO BITBLOOM_IOC(0x06)
#define BITBLOOM_IOC_SAVE BITBLOOM_IOC(0x07)
#define BITBLOOM_IOC_FLUSH BITBLOOM_IOC(0x08)

#define BITBLOOM_IOC_TEST_BITS BITBLOOM_IOC(0x10)
#define BITBLOOM_IOC_SET_BITS BITBLOOM_IOC(0x11)
#define BITBLOOM_IOC_CLEAR_BITS BITBLOOM_IOC(0x12)
#define BITBLOOM_IOC_SET_RANGES BITBLOOM_IOC(0x13)
#define BITBLOOM_IOC_CLEAR_RANGES BITBLOOM_IOC(0x14)
#define BITBLOOM_IOC_COUNT BITBLOOM_IOC(0x15)
#define BITBLOOM_IOC_RUNS BITBLOOM_IOC(0x16)
#define BITBLOOM_IOC_ALLOC BITBLOOM_IOC(0x17)
#define BITBLOOM_IOC_FREE BITBLOOM_IOC(0x18)

#define BITBLOOM_IOC_ADD_KEYS BITBLOOM_IOC(0x20)
#define BITBLOOM_IOC_TEST_KEYS BITBLOOM_IOC(0x21)
#define BITBLOOM_IOC_REMOVE_KEYS BITBLOOM_IOC(0x22)
#define BITBLOOM_IOC_EXCLUDE_KEYS BITBLOOM_IOC(0x23)

#define BITBLOOM_IOC_BPF_HOLD BITBLOOM_IOC(0x80)

#endif /* _UAPI_LINUX_BITBLOOM_H */
