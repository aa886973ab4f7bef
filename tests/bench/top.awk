# SPDX-License-Identifier: GPL-2.0-only
# The most frequent line, or with -v field=N the most frequent such field.
{ count[$(field + 0)]++ }

END {
	for (key in count)
		if (count[key] > most) {
			most = count[key]
			winner = key
		}
	print most "\t" winner
}
