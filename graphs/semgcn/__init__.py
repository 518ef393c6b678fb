"""SemGCN and retrofitting: refining vectors over a graph of word relations."""
