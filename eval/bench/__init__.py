"""Speed benchmarks: ours and gensim in alternating runs, reported as ratios of medians."""
