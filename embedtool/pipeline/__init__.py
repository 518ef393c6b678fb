"""The public functions: each joins its inputs, one stage and the run folder."""
