"""A synonyms file for Solr or Elasticsearch."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

from bm25s.stopwords import STOPWORDS_EN

from embedtool.io.files import write_text
from embedtool.io.progress import log
from embedtool.io.terminal import printable

_SYNTAX = re.compile(r"[\\,=#]")
_JOINTS, _WORD = re.compile(r"[\s_/-]+"), re.compile(r"\w+(?:['.]\w+)*")
_HEADING = """\
# Synonyms in Solr's format, the surest first. Each comment gives a rule's kind and its evidence. Review them.
# Apply them at query time, and put the filters in this order:
#   Solr: LowerCaseFilter, StopFilter, SynonymGraphFilter, and then any stemmer
#   Elasticsearch: lowercase, stop, synonym_graph, and then any stemmer
# Lucene refuses a rule with a stop word in it, so those of its English analyser are left out of the terms.
# A phrase query would miss their gaps, so set autoGeneratePhraseQueries (Solr) or
# auto_generate_synonyms_phrase_query (Elasticsearch) to false.
"""


def write_synonyms(
    rules: Iterable[tuple[Sequence[str], str, str, bool]], path: Path, is_english: bool
) -> None:
    """A rule has its terms, its kind, its evidence, and whether its first term may not be expanded."""
    stopped, parts, kinds = set(STOPWORDS_EN if is_english else ()), [_HEADING], Counter[str]()
    for given, kind, evidence, is_one_way in rules:
        whole = [_JOINTS.sub(" ", term).strip() for term in given if term.isprintable()]
        kept = [_without(stopped, term) for term in whole]
        terms = [_SYNTAX.sub(r"\\\g<0>", term) for term in dict.fromkeys(kept) if any(map(str.isalnum, term))]
        if len(terms) < 2 or (is_one_way and not kept[0]):
            continue
        whole = [term for term, own in zip(whole, kept, strict=True) if own and own != term]
        comment = printable("; ".join([": ".join(filter(None, (kind, evidence))), *whole]))
        rule = (
            f"{', '.join(terms[1:])} => {', '.join([*terms[1:], terms[0]])}"
            if is_one_way
            else ", ".join(terms)
        )
        parts.append(f"# {comment}\n{rule}\n")
        kinds[kind] += 1
    write_text(path, "\n".join(parts))
    listed = ", ".join(f"{count:,} {kind}" for kind, count in kinds.items())
    (log.info if kinds else log.warning)(f"Found {kinds.total():,} rules{': ' * bool(kinds)}{listed}.")


def _without(stopped: set[str], term: str) -> str:
    """Nothing is left of a term that would be one word, since `vitamin a` is not any vitamin."""
    words = _WORD.findall(term)
    kept = [word for word in words if word.lower().removesuffix("'s") not in stopped]
    return term if kept == words else " ".join(kept) * (len(kept) > 1)
