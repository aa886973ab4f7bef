# SPDX-License-Identifier: GPL-2.0-only
#
# gnuplot -c plot.gp SWEEP OUT.svg
set terminal svg size 720,480 background "white"
set output ARG2
set title "False positives: measured with jhash (points), and predicted (lines)"
set xlabel "hashes"
set xrange [0.5:10.5]
set xtics 1
set ylabel "rate"
set logscale y
set grid
set key bottom left
plot for [i = 0:3] ARG1 index i using 2:4 with lines linecolor i + 1 notitle, \
     for [i = 0:3] ARG1 index i using 2:3 with points linecolor i + 1 pointtype 7 \
	title sprintf("%d bits a key", 3 * i + 3)
