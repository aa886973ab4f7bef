# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# Filesystems to test on, and e2fsprogs' own answers about them.

# Files of many sizes, in the folder "files".
make_files() {
	mkdir -p files
	awk 'BEGIN {
		srand(1)
		for (i = 0; i < 120; i++) {
			for (lines = exp(rand() * 7); lines > 0; lines--)
				printf "%0127d\n", i >("files/" i)
			close("files/" i)
		}
	}'
}

# make_image IMAGE SIZE MKE2FS_OPTION...: with holes where files were deleted
make_image() {
	[ -d files ] || make_files
	rm -f "$1"
	truncate -s "$2" "$1"
	mke2fs -q -F -d files "${@:3}" "$1"
	printf 'rm %d\n' {0..119..3} | debugfs -w -f - "$1" >/dev/null 2>&1
}

# dumpe2fs's free ranges, merged across groups and with clusters made whole.
free_ranges() {
	dumpe2fs "$1" 2>/dev/null | awk '
		function flush() {
			if (end)
				print sprintf("%.0f", start) (end - start > 1 ? sprintf("-%.0f", end - 1) : "")
		}
		/^Block size:/ { block = cluster = $3 }
		/^Cluster size:/ { cluster = $3 }
		/^  Free blocks:/ {
			for (i = 3; i <= NF; i++) {
				last = split($i, bounds, "-")
				if (bounds[1] + 0 != end) {
					flush()
					start = bounds[1] + 0
				}
				end = bounds[last] + cluster / block
			}
		}
		END { flush() }'
}
