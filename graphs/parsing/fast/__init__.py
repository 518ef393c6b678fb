"""The built-in parser: greedy perceptrons over hashed features, in compiled code.

Text becomes `tokens`. `windows` cuts them into sentences and tags them, and `transitions` builds the trees.
"""
