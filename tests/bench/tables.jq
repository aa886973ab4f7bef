# SPDX-License-Identifier: GPL-2.0-only
#
# A benchmark's rows as a Markdown table: a column for each size, and in each cell
# the product's time, its spread, and the ratio to the peer. Bold misses a target.

def digits: if . >= 100 then round elif . >= 10 then (. * 10 | round) / 10 else (. * 100 | round) / 100 end;

def time:
	if . < 1e3 then "\(digits) ns"
	elif . < 1e6 then "\(. / 1e3 | digits) µs"
	elif . < 1e9 then "\(. / 1e6 | digits) ms"
	else "\(. / 1e9 | digits) s" end;

def cell($counted):
	(if $counted then "\(.ns | round)" else (.ns | time) end) +
	(if $counted or (.spread // 0) == 0 then "" else " ±\(.spread * 100 | round)%" end) +
	(if .ratio == null then (if .peer then ", no peer" else "" end)
	 elif .ratio < .target then ", **\(.ratio | digits)x**"
	 else ", \(.ratio | digits)x" end) +
	(if .limit_ns then " (\(.limit_ns | time))" else "" end);

def in_order: reduce .[] as $item ([]; if index([$item]) then . else . + [$item] end);

def line: "| " + (map(gsub("[|]"; "\\|")) | join(" | ")) + " |";

(.bench | endswith("instructions")) as $counted |
"-- \(.bench)",
(.rows | map((.work | capture("^(?<size>[0-9][^,]*), (?<what>.*)") // { size: "time", what: . }) + .) |
 map(.what += (if .peer then " / \(.peer)" else "" end) + (if (.target // 0) > 0 then ", \(.target | digits)x" else "" end)) |
 # Bits and keys are different columns, so they get different tables.
 . as $all | (map(.size | split(" ")[1]) | in_order[]) as $unit |
 ($all | map(select(.size | split(" ")[1] == $unit))) as $rows | $rows | (map(.size) | in_order) as $sizes |
 (["work / peer, target"] + $sizes | line),
 ("|---" * ($sizes | length + 1) + "|"),
 (map(.what) | in_order[] as $what |
  [$what] + ($sizes | map(. as $size | first($rows[] | select(.what == $what and .size == $size) | cell($counted)) // "")) | line),
 "")
