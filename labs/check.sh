# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# What the checkers share. "./check [DIR]" builds the work in DIR, by default the
# lab's own folder, and then runs in an empty one. $LAB and $OUT lead back.

LAB=$(realpath "$(dirname "$0")")
FROM=$(realpath -e "${1:-$LAB}") || exit 2
PATH=$LAB/../../build/bin:$PATH:/usr/sbin:/sbin
export LAB LC_ALL=C
passed=0 failed=0

# step CLAIM COMMAND...: what the command printed is shown if it fails
step() {
	local said

	said=$(set -eo pipefail && "${@:2}" 2>&1)
	# shellcheck disable=SC2181 # in a condition, bash would ignore set -e
	if [ $? -eq 0 ]; then
		echo "ok      $1"
		passed=$((passed + 1))
	else
		echo "FAILED  $1"
		[ -z "$said" ] || head -n 12 <<<"$said" | sed 's/^/        /'
		failed=$((failed + 1))
	fi
}

# program NAME ARGUMENT...: one that was built, and may loop for ever
program() {
	timeout 60 "$OUT/$1" "${@:2}" | head -c 1M
}

# same EXPECTED SEEN
same() {
	[ "$1" = "$2" ] || { echo "expected '$1', but saw '$2'" && false; }
}

# A mistake in a module takes the kernel down, so it must not be yours.
need_the_vm() {
	[ -e /run/vm/job ] || { echo "This lab loads a module. Run it in 'make shell'." >&2 && exit 2; }
}

finish() {
	echo "$passed of $((passed + failed)) steps pass"
	exit $((failed > 0))
}

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
# What was handed in is built from its source alone, whatever came with it.
if [[ $FROM != "$LAB" && $FROM != "${LAB%/*}/solutions/${LAB##*/}" ]]; then
	mkdir "$scratch/work" && cp "$FROM"/*.[ch] "$scratch/work" || exit 2
	FROM=$scratch/work
fi
export OUT=$FROM/out
make -s -C "$LAB" FROM="$FROM" || exit 2
cd "$scratch" || exit 2
