"""The class that a pickle of a fitted `TextEmbedder` names, if it was made with run format 2."""


class Notes:
    """Unpickling gives it a `tokenizer` and `subwords`, which `Vectors` takes over."""
