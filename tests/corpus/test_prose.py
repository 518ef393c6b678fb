"""What is left of a marked-up document."""

import html
import time

import pytest
from helpers import write
from hypothesis import given
from hypothesis import strategies as st

from embedtool import Corpus, EmbedtoolError
from embedtool.corpus.prose import pages
from embedtool.corpus.prose.tags import without_markup
from embedtool.corpus.prose.templates import without_templates

WORDS = st.lists(st.text("abé", min_size=1, max_size=5), min_size=1, max_size=5).map(" ".join)
MARKDOWN = """---
title: "The mill"
tags: [gone]
---
import Gone from '@site/gone';

# Old wheels {#gone}

The [river](https://gone.org/a "gone") turns a {{< term id="gone" text="wheel" >}}
of *oak*, see [more][gone] or https://gone.org/b.[^gone] Call `turn({{ x }})` :gone: {% include gone %}now.

![gone](gone.png) <!-- gone -->

```go
gone := 1
```

    gone = 2

{{< code-toggle file=gone >}}
gone = 3

gone = 4
{{< /code-toggle >}}

| Part | Wood |
|---|---|
| axle | [top](#gone) |

!!! note "Mind"
    The race is deep.

:::tip
Bring a <Badge color={{gone: 1}} label="lamp" />.
:::

[gone]: https://gone.org/c
[^gone]: Built late.
"""
HTML = """<!doctype html><title>The mill</title><style>gone</style>
<body class="sidebar"><header>gone</header><nav><a href="/">gone</a></nav><div class="sidebar">gone</div>
<h1>Old <b>wh</b>eels<a class="headerlink">gone</a></h1><p>The <a href="gone.html">river</a>
turns<br>it &amp; <code>a&lt;b&gt;</code>.<script>gone()</script><p hidden>gone<pre>gone</pre>
<table><tr><td>axle<td>oak</table><ul>{}</ul><footer>gone</footer>"""
RST = """PEP: 9
Title: The mill
Author: Gone <gone@gone.org>

Old wheels
==========

The `river <https://gone.org>`_ turns a :term:`wheel <gone>`
of ``oak`` [1]_::

    gone = 1

.. _gone: https://gone.org
.. gone
.. code-block:: python
   :linenos:

   gone = 2

.. include:: secret.txt

.. seealso:: The race
   :class: gone

   It is *deep*.

.. toctree::

   gone

.. [1] Built late.
"""
SUBTITLES = """WEBVTT

NOTE gone

gone-1
00:01.000 --> 00:02.000 align:start
<v Gone>We left<00:01.200> the<00:01.500> <i>harbour</i>

gone-2
00:02.000 --> 00:03.000
We left the harbour
at dawn.

00:03.000 --> 00:04.000
- Salt &amp; rain.
"""


def prose(name, content):
    path = write(name, content)
    return pages.prose_of(path, pages.KINDS[path.suffix], "utf-8").split("\n")


@pytest.mark.parametrize("start", ["", "\ufeff"])
def test_markdown(start):
    assert prose("a.md", start + MARKDOWN.replace("\n", "\r\n" if start else "\n")) == [
        *("The mill", "Old wheels"),
        "The river turns a wheel of oak, see more or . Call turn({{ x }}) now.",
        *("Part", "Wood", "axle", "Mind", "The race is deep.", "Bring a lamp.", "Built late."),
    ]


def test_mdx_has_no_indented_code():
    text = "export const gone = {\n  a: 1 }\n\n<Tab a={[{b: 1}]}>\n    See [it](gone).\n</Tab>"
    assert prose("a.mdx", text) == ["See it."]


def test_a_rule_at_the_top_is_no_front_matter():
    assert prose("a.md", "---\nIt rains.\n\n---\nIt pours.") == ["It rains.", "It pours."]


def test_html():
    page = HTML.format('<li><a href="gone.html">gone</a>' * 10)
    assert prose("a.html", page) == ["The mill", "Old wheels", "The river turns it & a<b>.", "axle", "oak"]
    page = "<title>Oak | Site</title><p>gone</p><main><h1>Oak</h1><aside>Hard.</aside></main>"
    assert prose("a.html", page) == ["Oak", "Hard."]
    page = "---\ntitle: Oak\nlayout: gone\n---\n<article><header>Hard.</header>{% include gone %}</article>"
    assert prose("a.html", page) == ["Oak", "Hard."]


def test_restructuredtext(capsys):
    write("secret.txt", "gone")
    expected = ["The mill", "Old wheels", "The river turns a wheel of oak :", "The race", "It is deep."]
    assert prose("a.rst", RST) == [*expected, "Built late."]
    assert capsys.readouterr().err == ""


def test_subtitles():
    assert prose("a.vtt", SUBTITLES) == ["We left the harbour at dawn.", "Salt & rain."]
    with pytest.raises(EmbedtoolError, match=r"a\.srt: cannot be read as subtitles"):
        prose("a.srt", "No times here.")


def test_a_record_of_html_is_read_as_html():
    assert without_markup("<p>Try\n<code>x</code>.</p><pre>gone</pre><script>a<b</script>") == "Try x."


@given(
    st.lists(WORDS, min_size=1, max_size=4),
    st.sampled_from(
        [
            ("a.md", "[{}](gone)\n\n```\ngone\n```\n"),
            ("a.mdx", "<Note a={{1}}>\n  {}\n</Note>\n"),
            ("a.html", "<p class=gone>{}<script>gone</script>"),
            ("a.rst", ":ref:`{} <gone>`\n\n.. gone\n"),
            ("a.rst", ".. unknown::\n   :gone: 1\n\n   {}\n"),
        ]
    ),
)
def test_any_words_come_back(paragraphs, layout):
    assert (
        prose(layout[0], "\n".join(layout[1].format(html.escape(each)) for each in paragraphs)) == paragraphs
    )


@given(WORDS, st.sampled_from(['{{< t text="%s" >}}', "{{%%t a=b title='%s'%%}}", '{{%% term "%s" %%}}']))
def test_a_template_tag_leaves_its_visible_text(words, tag):
    assert without_templates(f"{words} {tag % words}{{{{ .Gone }}}}") == f"{words} {words}"


@given(
    st.lists(st.sampled_from([*"`{}<>%[]()|:*\n\n a=\"'-", "---\n", ".. ", "::", "<p>", "   ", "!!! "])),
    st.sampled_from(["a.md", "a.mdx", "a.html", "a.rst"]),
)
def test_broken_markup_is_still_read(pieces, name):
    assert "first" in " ".join(prose(name, "first\n\n" + "".join(pieces)))


@pytest.mark.parametrize(
    "opening", ["{{< ", "{% ", "{{ ", "{/* ", "<Tab a={", "`", "{#a ", "\nimport {", " "]
)
def test_unclosed_template_tags_take_linear_time(opening):
    started = time.process_time()
    assert prose("a.md", f"a {opening * 30_000}\n\nThe end.")[-1] == "The end."
    assert time.process_time() - started < 3


def test_a_long_paragraph_of_unclosed_marks_takes_linear_time():
    started = time.process_time()
    assert prose("a.rst", "*a " * 5000 + "end.")[0].endswith("a end.")
    assert time.process_time() - started < 3


def test_a_page_of_unclosed_elements_is_refused_at_once():
    with pytest.raises(EmbedtoolError, match=r"a\.html: over 10,000 tags"):
        prose("a.html", "<div>" * 500_000)


def test_processes_read_the_same_and_name_a_bad_file(monkeypatch):
    for number in range(6):
        write(f"docs/{number}.{('md', 'txt', 'html')[number % 3]}", f"Page {number} is here.")
    alone = Corpus("docs", threads=1, lang="en")
    monkeypatch.setattr(pages, "_BYTES_A_PROCESS", 1)
    monkeypatch.setattr(pages, "_JOB_BYTES", 30)
    assert Corpus("docs", threads=2, lang="en").digest == alone.digest
    write("docs/3.md", b"a\ncaf\xe9")
    with pytest.raises(EmbedtoolError, match=r"3\.md, line 2.*--encoding"):
        Corpus("docs", threads=2)
