"""Questions in SQuAD's JSON, and its rules for scoring an answer (Rajpurkar et al. 2016)."""

import json
import re
import string
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from embedtool.errors import EmbedtoolError, line_error
from embedtool.io.files import read_whole
from embedtool.io.progress import log

_SIGNS, _ARTICLES = str.maketrans("", "", string.punctuation), re.compile(r"\b(a|an|the)\b")


class Question(NamedTuple):
    article: str
    context: str
    text: str
    answers: list[str]
    start: int  # of the first answer in the context, or -1


def read_squad(path: Path, encoding: str) -> list[Question]:
    """A question with no answer, as SQuAD 2.0 has them, is passed over."""
    try:
        found = list(_questions(json.loads(read_whole(path, encoding))["data"], str(path)))
    except json.JSONDecodeError as error:
        raise line_error(
            path, error.lineno, f"not JSON ({error.msg}). Give a file in SQuAD's layout."
        ) from error
    except (KeyError, TypeError, AttributeError, RecursionError) as error:
        raise EmbedtoolError(
            f"{path} is not in SQuAD's layout ({type(error).__name__}: {error}). It needs `data`, a list of "
            "articles whose `paragraphs` have a `context` and `qas`, each with a `question` and `answers`."
        ) from error
    kept = [each for each in found if each.answers and each.text.strip() and each.context.strip()]
    if not kept:
        raise EmbedtoolError(f"{path} has no question with an answer. Check the path.")
    if len(kept) < len(found):
        log.warning(f"{path}: passed over {len(found) - len(kept):,} questions with no answer or no text.")
    return kept


def _questions(articles: Any, name: str) -> Iterator[Question]:
    for number, article in enumerate(articles):
        for paragraph in article["paragraphs"]:
            context = _text(paragraph["context"])
            for asked in paragraph["qas"]:
                answers = [each for each in asked["answers"] if _text(each["text"]).strip()]
                texts = [_text(each["text"]) for each in answers]
                start = (
                    int(given)
                    if (given := str(answers and answers[0].get("answer_start"))).isdecimal()
                    else -1
                )
                if answers and (start < 0 or not context.startswith(texts[0], start)):
                    whole = re.search(rf"(?<!\w){re.escape(texts[0])}(?!\w)", context)
                    start = whole.start() if whole else context.find(texts[0])
                title = str(article.get("title") or f"{name} {number}")
                yield Question(title, context, _text(asked["question"]), texts, start)


def _text(value: object) -> str:
    if not isinstance(value, str):
        raise TypeError(f"{value!r:.30} is no text")
    return re.sub("[\ud800-\udfff]", " ", value)


def _words(answer: str) -> list[str]:
    return _ARTICLES.sub(" ", answer.lower().translate(_SIGNS)).split()


def answer_scores(found: str, answers: list[str]) -> list[float]:
    """F1 and exact match, each against the answer that suits it best."""
    own, others = _words(found), list(map(_words, answers))
    f1 = [2 * (Counter(own) & Counter(other)).total() / max(len(own) + len(other), 1) for other in others]
    return [max(f1), float(own in others)]
