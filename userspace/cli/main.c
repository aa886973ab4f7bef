// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The table of verbs, which drives both dispatch and help. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <unistd.h>

#include "dispatch.h"
#include "verbs.h"

#define MANY INT_MAX
#define RANGES_HELP \
	"A RANGE is 7, 10-19 (inclusive) or 10+10; commas join several. With none, they are read from standard input."
#define KEYS_HELP \
	"With no KEY, each line of standard input is one, so a file is read with <FILE. Put -- before a KEY that starts with a dash."
#define DRAWING_HELP \
	" An object of up to 4096 bits is drawn whole: # is set, and ^ marks what was read."
#define SELECTING (OPTION(INVERT) | OPTION(COUNT))
#define KEY_INPUT (COLUMNS | OPTION(ZERO))
#define INTS_OPTIONS (COLUMNS | OPTION(BINARY) | OPTION(MEMORY) | OPTION(COUNT))
#define FILES_HELP "With no FILE, or for -, standard input is read."
#define INTS_HELP \
	"Numbers are from -2147483648 to 4294967295, between newlines, spaces or tabs. The result is ascending and distinct. " FILES_HELP

/* clang-format off */
static const struct verb verbs[] = {
	{ "list", run_list, "", 0, 0, OPTION(ALL),
	  "List your objects in the kernel" },
	{ "info", run_info, "OBJ", 1, 1, 0,
	  "Show an object's size, fill and promises" },
	{ "save", run_save, "NAME FILE", 2, 2, 0,
	  "Write an object to a file\vFILE is replaced atomically; - is standard output." },
	{ "load", run_load, "NAME FILE", 2, 2, 0,
	  "Create or replace an object from a file\vUsers of NAME see the old content or the new, whole; - is standard input." },
	{ "swap", run_swap, "NAME NAME", 2, 2, 0,
	  "Exchange two objects atomically" },
	{ "flush", run_flush, "OBJ", 1, 1, 0,
	  "Empty an object" },
	{ "destroy", run_destroy, "OBJ", 1, 1, 0,
	  "Remove an object" },
	{ "union", run_union, "OUT A B...", 3, MANY, OPTION(FORCE),
	  "Create OUT from what is in any input\vFilters must have been made --like each other." },
	{ "intersect", run_intersect, "OUT A B...", 3, MANY, OPTION(FORCE),
	  "Create OUT from what is in every input\vFilters must have been made --like each other." },
	{ "subtract", run_subtract, "OUT A B...", 3, MANY, OPTION(FORCE),
	  "Create OUT from the blocks only in A" },
	{ "xor", run_xor, "OUT A B...", 3, MANY, OPTION(FORCE),
	  "Create OUT from the blocks that differ\vWith more than two inputs: those set in an odd number of them." },
	{ "compare", run_compare, "A B", 2, 2, 0,
	  "Show how much two objects overlap\vSizes are exact for bitmaps, and estimates for filters." },

	{ "bitmap create", run_bitmap_create, "OBJ --bits N", 1, 1,
	  OPTION(BITS) | OPTION(KEYS) | OPTION(BLOCK_SIZE) | OPTION(FORCE),
	  "Make a bitmap with every block free\vWith --keys ipv4 instead of --bits, it is an exact set of addresses, read and printed as addresses and prefixes." },
	{ "bitmap set", run_bitmap_set, "OBJ [RANGE...]", 1, MANY, OPTION(UNIT),
	  "Mark blocks used\v" RANGES_HELP },
	{ "bitmap clear", run_bitmap_clear, "OBJ [RANGE...]", 1, MANY, OPTION(UNIT),
	  "Mark blocks free\v" RANGES_HELP },
	{ "bitmap test", run_bitmap_test, "OBJ [RANGE...]", 1, MANY, SELECTING | OPTION(UNIT),
	  "Print the blocks that are set\v" RANGES_HELP },
	{ "bitmap count", run_bitmap_count, "OBJ", 1, 1, 0,
	  "Print the number of set bits" },
	{ "bitmap dump", run_bitmap_dump, "OBJ", 1, 1, OPTION(FREE) | OPTION(TAKE) | OPTION(UNIT),
	  "Print the set ranges, ascending" },
	{ "bitmap alloc", run_bitmap_alloc, "OBJ COUNT", 2, 2,
	  OPTION(POLICY) | OPTION(GOAL) | OPTION(ALIGN),
	  "Take a free extent, and print it\vfirst, the default, is the lowest that fits, next goes on from the previous allocation, best is the smallest run that fits, and worst the largest." },
	{ "bitmap free", run_bitmap_free, "OBJ RANGE...", 1, MANY, 0,
	  "Give extents back\vIf any block is free already, none is freed. " RANGES_HELP },
	{ "bitmap explain", run_bitmap_explain, "OBJ [RANGE...]", 1, MANY, 0,
	  "Show where a block's bit is\v" RANGES_HELP DRAWING_HELP },

	{ "bloom create", run_bloom_create, "OBJ", 1, 1,
	  OPTION(CAPACITY) | OPTION(FROM) | OPTION(ERROR_RATE) | OPTION(SEED) | OPTION(LIKE) |
	  OPTION(BITS) | OPTION(HASHES) | OPTION(KEYS) | OPTION(GROW) | OPTION(COUNTING) |
	  OPTION(WINDOW) | KEY_INPUT | OPTION(FORCE),
	  "Make a Bloom filter\vGive its size with --capacity, --grow, --like, or --bits and --hashes. With --from alone, the capacity is the number of keys in the files." },
	{ "bloom add", run_bloom_add, "OBJ [KEY...]", 1, MANY, OPTION(NEW) | KEY_INPUT,
	  "Add keys\v" KEYS_HELP " A full filter refuses new keys and keeps the rest." },
	{ "bloom test", run_bloom_test, "OBJ [KEY...]", 1, MANY, SELECTING | KEY_INPUT,
	  "Print the keys that may be present\v" KEYS_HELP " With --field, the whole line is printed." },
	{ "bloom remove", run_bloom_remove, "OBJ [KEY...]", 1, MANY, KEY_INPUT,
	  "Undo an add, in a --counting filter\v" KEYS_HELP " Remove only keys that were added. Those that are absent are reported, and make the exit status 1." },
	{ "bloom exclude", run_bloom_exclude, "OBJ [KEY...]", 1, MANY, KEY_INPUT,
	  "Make known false positives absent\v" KEYS_HELP " Adding a key makes it present again." },
	{ "bloom explain", run_bloom_explain, "OBJ [KEY...]", 1, MANY, KEY_INPUT,
	  "Show a lookup's hash, bits and verdict\v" KEYS_HELP DRAWING_HELP },

	{ "disk import", run_disk_import, "OBJ IMAGE", 2, 2, OPTION(OFFSET) | OPTION(FORCE),
	  "Read an ext2, ext3 or ext4 block bitmap\vIMAGE is a file or a device, and is only read. Bit N of OBJ is set if block N is in use." },
	{ "disk frag", run_disk_frag, "OBJ", 1, 1, 0,
	  "Report on free space and its extents" },
	{ "disk map", run_disk_map, "OBJ", 1, 1, OPTION(SVG),
	  "Draw where the used blocks are" },
	{ "disk workload", run_disk_workload, "[OBJ]", 0, 1,
	  OPTION(BLOCKS) | OPTION(SIZES) | OPTION(FULLNESS) | OPTION(OPERATIONS) | OPTION(SEED),
	  "Write a trace of allocations and frees\vWith OBJ, the trace is made for its size and its used blocks. The seed is 1 by default." },
	{ "disk replay", run_disk_replay, "OBJ TRACE", 2, 2,
	  OPTION(POLICY) | OPTION(APPLY) | OPTION(CSV) | OPTION(TIMELINE) | OPTION(SVG),
	  "Compare the policies on a trace\vEach runs on a private copy of OBJ. A line of TRACE is 'alloc NAME BLOCKS' or 'free NAME'; - is standard input." },
	{ "disk track", run_disk_track, "NAME DEVICE", 2, 2,
	  OPTION(BLOCK_SIZE) | OPTION(CHANGES) | OPTION(FORCE),
	  "Mark a device's writes in a new bitmap\vPrints a device to use in place of DEVICE. An ext filesystem gives the bitmap its first state and block size; otherwise it starts empty, with blocks of 4Ki." },
	{ "disk untrack", run_disk_untrack, "NAME", 1, 1, 0,
	  "Remove that device, and keep the bitmap" },

	{ "ints sort", run_ints_union, "[FILE...]", 0, MANY, INTS_OPTIONS,
	  "Print the distinct integers, ascending\v" INTS_HELP },
	{ "ints once", run_ints_once, "[FILE...]", 0, MANY, INTS_OPTIONS,
	  "Print those seen exactly once\v" INTS_HELP },
	{ "ints seen", run_ints_seen, "--times COUNT [FILE...]", 0, MANY, INTS_OPTIONS | OPTION(TIMES),
	  "Print those seen so many times\v" INTS_HELP },
	{ "ints union", run_ints_union, "FILE FILE...", 2, MANY, INTS_OPTIONS,
	  "Print those in any file\v" INTS_HELP },
	{ "ints intersect", run_ints_intersect, "FILE FILE...", 2, MANY, INTS_OPTIONS,
	  "Print those in every file\v" INTS_HELP },
	{ "ints subtract", run_ints_subtract, "FILE FILE...", 2, MANY, INTS_OPTIONS,
	  "Print those only in the first file\v" INTS_HELP },
	{ "top", run_top, "[FILE...]", 0, MANY, KEY_INPUT | OPTION(LIMIT) | OPTION(MEMORY),
	  "Count the most frequent lines or fields\vPrints COUNT, a tab and KEY; ties go by the keys' bytes. The counts are exact, however large the input. " FILES_HELP },
	{ "split", run_split, "[FILE...]", 0, MANY, KEY_INPUT | OPTION(PARTS) | OPTION(OUTPUT),
	  "Deal lines into files, equal keys together\vNeeds --parts and --output, and writes DIR/part-0000 and so on. A key goes to the same part on any machine. " FILES_HELP },
	{}
};

/* clang-format on */

/* Otherwise an object's file could get such a number, and be printed into. */
static void occupy_closed_streams(void)
{
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		if (fcntl(fd, F_GETFD) < 0 && errno == EBADF &&
		    open("/dev/null", fd ? O_RDONLY : O_WRONLY) != fd)
			exit(EXIT_ERROR);
}

int main(int argc, char **argv)
{
	const char *simd = getenv("BITBLOOM_SIMD");

	occupy_closed_streams();
	output_init();
	/* A file size limit is then an error like a full disk. */
	signal(SIGXFSZ, SIG_IGN);
	if (simd)
		check(bitbloom_use_simd(simd));
	return output_finish(dispatch(verbs, argc, argv));
}
