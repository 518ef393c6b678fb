"""The templates that a new model is given. A saved model carries its own."""

FEATURES = {
    "splitter": """
        t.word p1.word n1.word n1.shape n1.suffix t.word+n1.shape t.word+n1.word p1.word+t.word
        p1.shape+t.shape+n1.shape p1.word+t.word+n1.shape p2.word+p1.word+t.word p1.suffix+t.word
        t.shape+n1.shape+n2.shape t.shape+n1.word+n2.shape t.shape+n1.shape+n2.word
        p2.shape+p1.shape+t.shape+n1.shape p3.shape+p2.shape+p1.shape+t.shape
        t.shape+n1.shape+n2.shape+n3.shape
    """,
    "hinter": """
        t.word t.suffix t.ending+t.shape t.prefix p1.word p1.suffix+p1.shape p2.word n1.word
        n1.hint+n2.hint t.word+n1.hint p1.word+t.word t.word+n1.word p1.shape+t.shape+n1.shape
        p1.word+t.ending t.suffix+n1.hint n1.hint+n2.hint+n3.hint
    """,
    "tagger": """
        t.word t.suffix t.ending+t.shape p1.word n1.word n1.suffix n2.word p2.word
        p1.tag+p2.tag t.word+p1.tag t.word+n1.hint t.hint+p1.tag+n1.hint t.hint+n1.hint+n2.hint
        p1.word+t.word p1.tag+p2.tag+p3.tag t.suffix+p1.tag t.hint+p1.tag+p2.tag t.hint+p1.word
    """,
    "mover": """
        b0.word b2.word s0.word s1.word b0.word+b0.tag b1.word+b0.tag s0.hint+b0.hint s0.hint+b0.word
        s0.hint+s0.tag s0.hint+s1.hint s0.hint+s1.word s0.tag+b0.tag s0.tag+b0.word s0.tag+s1.tag
        s0.tag+s1.word s0.word+b0.hint s0.word+b0.tag s0.word+b0.word s0.word+s0.tag s0.word+s1.hint
        s0.word+s1.tag s0.word+s1.word s1.word+b0.word s1.word+s1.tag s2.word+s0.tag b0.hint+b0.tag+s0.tag
        b0.hint+b1.hint+b2.hint b0.tag+b1.tag+b2.tag s0.hint+b0.hint+b1.hint s0.tag+b0.tag+b1.tag
        s0.tag+b0.word+b1.tag s0.word+s0.tag+b0.tag s1.hint+s0.hint+b0.hint s1.tag+s0.tag+b0.tag
        s1.tag+s0.tag+b0.word s2.hint+s1.hint+s0.hint s2.tag+s1.tag+s0.tag s2.tag+s1.tag+s0.word
        s0.tag+b0.tag+b1.tag+b2.tag s1.tag+s0.tag+b0.tag+b1.tag s2.tag+s1.tag+s0.tag+b0.tag b0l.word+b0.tag
        s0.word+s0r.word s0l.word+s0.tag s0l.word+s1.tag s0r.word+s0.tag s1r.word+s0.tag
        b0.tag+b0l.label+b0l2.label s0.hint+b0.hint+b0l.label s0.hint+b0l.word+b0.hint
        s0.hint+s0l.label+b0.hint s0.hint+s0l.word+b0.hint s0.hint+s0r.label+b0.hint
        s0.hint+s1.hint+s0l.label s0.hint+s1.hint+s0l.word s0.hint+s1.hint+s1r.label s0.tag+b0.tag+b0l.label
        s0.tag+s0l.label+b0.tag s0.tag+s0l.label+s0l2.label s0.tag+s0r.label+b0.tag
        s0.tag+s0r.label+s0r2.label s0.tag+s0r.tag+b0.tag s0.tag+s1.tag+s0l.label s0.tag+s1.tag+s0r.label
        s0.tag+s1.tag+s1l.label s0.tag+s1.tag+s1r.hint s0.tag+s1.tag+s1r.label
        s1.tag+s1l.label+s0.tag+b0.tag b0.tag+b0.lefts s0.gap+b0.word s0.gap+s0.word s0.word+s0.lefts
        s0.word+s0.rights s1.gap+s0.word s0.gap+s0.hint+b0.hint s0.gap+s0.tag+b0.tag
        s0.tag+s0.lefts+s0.rights s1.gap+s0.tag+s1.tag s1.gap+s1.hint+s0.hint s1.tag+s1.lefts+s1.rights
    """,
    "labeller": """
        s0.tag+s0.gap s0.hint+s0.tag s0.word s0.suffix+s0.shape h.word s0.tag+h.tag s0.tag+h.word
        s0.word+h.tag s0.tag+s0l.label+s0r.label s0l.word+s0.gap s0.tag+s1r.label+b0l.label
        s0.gap+h.tag+h.rights s0.tag+b0.word s0.shape+h.shape+h.ending s0l.label+s0l2.label+s0.gap
        s0.gap+s1r.word s0.hint+h.hint+s0.gap s0.hint+h.word
    """,
}
