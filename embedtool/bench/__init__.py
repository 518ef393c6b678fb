"""Speed benchmarks: ours and a peer in alternating runs, reported as ratios of medians."""
