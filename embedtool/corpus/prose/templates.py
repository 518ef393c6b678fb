"""Taking out what site generators add: front matter, and the tags of Hugo, Liquid, Jinja and MDX."""

import re

_FRONT_MATTER = re.compile(
    r"""\s*+ (?: (---|\+\+\+)[ \t]*\n (?=\s*+(?:[#\[]|["']?\w[\w .-]*+["']?[ ]*[:=]|\1))
                 (?:.*?\n)?? (?:\1|\.\.\.)
               | \{[ \t]*\n \s*+ ".*?\n \}
    ) [ \t]*\n""",
    re.DOTALL | re.VERBOSE,
)
_TITLE = re.compile(r"""^(?:title| *"title") *+[:=] *+["']?(.*[^\s"',>|-])""", re.MULTILINE | re.IGNORECASE)
_BRACES = r"\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*+\})*+\})*+\}"
# No tag runs past the start of another of its kind, so unclosed ones are not searched again and again.
_TAG = re.compile(
    rf"""
    `(?<!``) (?P<ticks>`{{0,2}}+) (?:(?!`(?P=ticks))[^\n]){{1,500}}+ `(?P=ticks)  # inline code, which stays
    | \{{\{{[<%] (?P<hugo>(?:(?![>%]\}}\}}|\{{\{{[<%]).)*+) [>%]\}}\}}
    | \{{%-? (?P<liquid>(?:(?!%\}}|\{{%).)*+) %\}}
    | \{{\{{ (?:(?!\}}\}}|\{{\{{|```|\n\n).)*+ \}}\}}
    | \{{/\* (?:(?!\*/\}}|\{{/\*).)*+ \*/\}}
    | <(?<!\w<) (?P<jsx>[A-Z][a-z][\w.]*+ (?:\s(?:"[^"\n]*+"|{_BRACES}|[^<>{{}}`"])*+)? /?) >
    | </[A-Z][a-z][\w.]*+>
    | :(?<![\w:]:) [a-z][\w+-]*+ :(?![\w:`])  # an emoji by its name
    """,
    re.VERBOSE | re.DOTALL,
)
_NAME = re.compile(r"\s*(/|end)?\s*([\w.-]*)")
_SHOWN = re.compile(
    r"""\b(?:text|title|caption|label|summary|header|heading)=(?:"([^"]*)"|'([^']*)'|([\w-]+))"""
)
_TERM = re.compile(
    r"""^\s*+(?=[\w-]*(?:term|glossary))[\w-]++\s+(?:term\w*=)?(?:"([^"]*)"|([\w-]+)(?:\s|$))"""
)
_OF_CODE = re.compile("code|highlight|mermaid|comment|math|katex")  # a pair of such tags holds no prose


def split_front_matter(text: str) -> tuple[list[str], str]:
    """The title that it gives, if any, and the text below it."""
    front = _FRONT_MATTER.match(text)
    return (_TITLE.findall(front[0])[:1], text[front.end() :]) if front else ([], text)


def without_templates(text: str) -> str:
    """Each tag gives way to the text that it shows, as in `{{< term text="pod" >}}`."""
    parts, done, opened = list[str](), 0, dict[str, int]()
    for tag in _TAG.finditer(text):
        if tag["ticks"] is not None:
            continue
        parts.append(text[done : tag.start()])
        done, inside = tag.end(), tag["hugo"] or tag["liquid"] or tag["jsx"] or ""
        is_closing, name = found.groups() if (found := _NAME.match(inside)) else (None, "")
        if is_closing and name in opened:
            del parts[opened.pop(name) :]
        elif _OF_CODE.search(name):
            opened[name] = len(parts)
        elif shown := _SHOWN.findall(inside) or _TERM.findall(inside)[:1]:
            parts.append(" ".join("".join(each) for each in shown))
    return "".join([*parts, text[done:]])
