# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# Shell tests with TAP output. A script defines functions named test_*, and ends
# with run_tests. Each runs in an empty folder, and fails at its first failing
# command. $A, $B and $C are files, or kernel objects if BACKEND=kernel.

TOP=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../..")
export TOP PATH=$PATH:/usr/sbin:/sbin
if [ "${BACKEND:=file}" = kernel ]; then
	export A=a B=b C=c
else
	export A=a.bb B=b.bb C=c.bb
fi

fail() {
	echo "$*" >&2
	return 1
}

# same EXPECTED SEEN
same() {
	[ "$1" = "$2" ] || fail "expected '${1:0:300}', saw '${2:0:300}'"
}

# exits STATUS OUTPUT COMMAND...: lines of output are joined with spaces
exits() {
	local status=0 output

	output=$("${@:3}") || status=$?
	same "$1" $status && same "$2" "${output//$'\n'/ }"
}

prints() {
	exits 0 "$@"
}

# refuses PATTERN COMMAND...: it exits with 2, and its message matches
refuses() {
	local status=0 message

	message=$("${@:2}" 2>&1 >refused-output) || status=$?
	[[ $status -eq 2 && $message =~ $1 ]] ||
		fail "expected an error like '$1', saw status $status and '$message'"
}

# field OBJ NAME: from info
field() {
	bitbloom info --json "$1" | jq -r ".$2"
}

# recipe PAGE NAME: the commands that follow that marker in the manual
recipe() {
	sed -n "/<!-- $2 -->/,/^\`\`\`\$/p" "$TOP/docs/$1.md" | sed '1,2d;$d' | grep .
}

run_one() (
	set -eEo pipefail
	trap 'echo "line $LINENO: $BASH_COMMAND" >&2' ERR
	cd "$2"
	"$1"
)

run_tests() {
	local names name number=0 failed=0 scratch status

	mapfile -t names < <(compgen -A function test_)
	echo "TAP version 13"
	echo "1..${#names[@]}"
	for name in "${names[@]}"; do
		number=$((number + 1))
		scratch=$(mktemp -d)
		# Not in a condition, where bash would ignore set -e.
		run_one "$name" "$scratch" >"$scratch.log" 2>&1 </dev/null
		status=$?
		if [ $status -ne 0 ]; then
			failed=1
			sed 's/^/# /' "$scratch.log"
			printf 'not '
		fi
		echo "ok $number ${name#test_}"
		rm -rf "$scratch" "$scratch.log"
		[ "$BACKEND" = file ] || remove_objects
	done
	return $failed
}

remove_objects() {
	local name

	while read -r name _; do
		bitbloom destroy "$name"
	done < <(bitbloom list --all)
}
