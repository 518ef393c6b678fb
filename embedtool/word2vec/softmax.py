"""Skip-gram and CBOW with the textbook softmax over the whole vocabulary."""

import numpy as np

from embedtool.compute.arrays import Array
from embedtool.compute.jit import kernel
from embedtool.word2vec.windows import Windows, window_of


@kernel
def output_scores(hidden: Array, outputs: Array) -> Array:
    scores = np.empty(len(outputs), np.float32)
    for word in range(len(outputs)):
        score = np.float32(0)
        for column in range(len(hidden)):
            score += hidden[column] * outputs[word, column]
        scores[word] = score
    return scores


@kernel
def softmax_step(hidden: Array, outputs: Array, targets: Array, rate: float) -> tuple[float, Array]:
    """Update `outputs` to predict every target. Returns the summed loss and the change for `hidden`."""
    scores = output_scores(hidden, outputs)
    scores -= scores.max()
    errors = np.exp(scores)
    total = errors.sum()
    loss = len(targets) * np.log(total) - scores[targets].sum()
    errors *= np.float32(len(targets) / total)
    for target in targets:
        errors[target] -= 1
    change = np.zeros_like(hidden)
    for word in range(len(outputs)):
        step = np.float32(-rate * errors[word])
        for column in range(len(hidden)):
            change[column] += step * outputs[word, column]
            outputs[word, column] += step * hidden[column]
    return loss, change


@kernel
def train_softmax(weights: Array, size: int, windows: Windows, cbow: bool, rate: float) -> tuple[float, int]:
    """The summed loss and the number of predictions."""
    words, loss, predictions = windows.words, 0.0, 0
    for centre in range(len(words)):
        start, end = window_of(windows, centre)
        context = np.concatenate((words[start:centre], words[centre + 1 : end]))
        if len(context) == 0:
            continue
        word = words[centre : centre + 1]
        inputs, targets = (context, word) if cbow else (word, context)
        hidden = weights[inputs].sum(axis=0) / np.float32(len(inputs))
        more, change = softmax_step(hidden, weights[size : 2 * size], targets, rate)
        for row in inputs:
            weights[row] += change
        loss += more
        predictions += len(targets)
    return loss, predictions
