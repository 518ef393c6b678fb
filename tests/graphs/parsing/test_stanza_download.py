import shutil

import huggingface_hub
import pytest
from huggingface_hub.errors import LocalEntryNotFoundError

from embedtool import EmbedtoolError, ParseSettings


@pytest.mark.parametrize("error", [LocalEntryNotFoundError("offline"), RuntimeError("the transfer failed")])
def test_a_failure_of_the_hub_is_no_damaged_file(stanza_model, monkeypatch, error):
    from stanza.pipeline import core

    from embedtool.graphs.parsing import stanza_parser

    def fail(**_):
        raise error

    def download(*_, model_dir, **__):
        url = "https://huggingface.co/stanfordnlp/stanza-en/resolve/main/tiny.pt"
        stanza_parser.stanza.resources.common.request_file(url, f"{model_dir}/en/tiny.pt")

    shutil.copytree(stanza_model, "models", ignore=shutil.ignore_patterns("*.pt"))
    monkeypatch.setattr(stanza_parser, "DEFAULT_MODEL_DIR", "models")
    monkeypatch.setattr(core, "download_resources_json", lambda *_, **__: None)
    monkeypatch.setattr(core, "download_models", download)
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", fail)
    with pytest.raises(EmbedtoolError, match=rf"Cannot download .*{error}"):
        stanza_parser.StanzaParser(ParseSettings(parser="stanza", device="cpu"))
