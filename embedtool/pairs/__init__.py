"""The pair ranker, RankCP (Wei et al. 2020): emotion-cause pairs, and links between argument components."""
