from dataclasses import replace

import pytest
from essays import essays, write_columns

import embedtool
from embedtool.annotations.document import Document
from embedtool.annotations.labels import Span
from embedtool.tagger.relations import relation_labels, relation_names


def test_a_token_has_the_distance_and_the_relation_of_its_span():
    spans = [Span(0, 2, "Claim", "For"), Span(3, 4, "Premise", "Attack", 8)]
    spans += [Span(start, start + 1, "Premise", "Support", 0) for start in (4, 5, 6, 7)]
    document = replace(Document.from_tokens("essay", ["a"] * 9), spans=[*spans, Span(8, 9, "Claim")])
    names = relation_names([document])
    distances, relations = relation_labels(document, names).T.tolist()
    assert names == ["Attack", "For", "Support"]
    assert distances == [0, 0, 0, 7, 3, 2, 1, 1, 0]  # five ahead counts as two, and five back as four
    assert relations == [2, 2, 0, 1, 3, 3, 3, 3, 0]


@pytest.mark.parametrize("stance", ["", ":For"])
def test_relations_are_learnt_only_where_the_data_has_them_and_are_not_stored(train, stance):
    linked = [[(word, tag + stance * tag.endswith("-Claim")) for word, tag in each] for each in essays(40)]
    write_columns("train.dat", linked)
    default, control = (train(relations=each) for each in (True, False))
    assert (default.record["losses"] != control.record["losses"]) == bool(stance)
    assert default.record["losses"][1] < default.record["losses"][0]
    default.save("model")
    tokens = [word for word, _ in linked[0]]
    assert embedtool.Tagger.load("model").tag(tokens) == default.tag(tokens)
