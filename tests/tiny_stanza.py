"""Trains a real but tiny Stanza pipeline on the toy language, so that tests need no download."""

import json

from helpers import sentence_text, toy_conllu, toy_sentences, write
from stanza.models import lemmatizer, parser, tagger, tokenizer
from stanza.utils.datasets import prepare_tokenizer_data


def train_pipeline(folder):
    data, models = folder / "data", folder / "models"
    gold = write(data / "gold.conllu", toy_conllu(60))
    sentences = [sentence_text(words) for words in toy_sentences(60)]
    text = write(data / "text.txt", "\n\n".join(" ".join(sentences[i : i + 3]) for i in range(0, 60, 3)))
    labels, expansions = data / "labels", data / "mwt.json"
    prepare_tokenizer_data.main([str(text), str(gold), "-o", str(labels), "-m", str(expansions)])

    def train(module, processor, flags, **files):
        options = {
            "shorthand": "en_tiny",
            "save_dir": models / "en" / processor,
            "save_name": "tiny.pt",
            **files,
        }
        module.main([*flags.split(), *(f"--{name}={value}" for name, value in options.items())])

    train(
        tokenizer,
        "tokenize",
        "--lang en --no_use_mwt --steps 150 --eval_steps 150 --hidden_dim 32 --lr0 0.01 --batch_size 16",
        **dict.fromkeys(["txt_file", "dev_txt_file"], text),
        **dict.fromkeys(["label_file", "dev_label_file"], labels),
        mwt_json_file=expansions,
        dev_conll_gold=gold,
        conll_file=data / "tokenized.conllu",
    )
    files = {"train_file": gold, "eval_file": gold, "output_file": data / "predicted.conllu"}
    small = "--lang en --no_pretrain --no_char --hidden_dim 32 --deep_biaff_hidden_dim 32 --num_layers 1"
    train(tagger, "pos", f"{small} --max_steps 60 --eval_interval 60", **files)
    train(parser, "depparse", f"{small} --max_steps 60 --eval_interval 60", **files)
    train(lemmatizer, "lemma", "--dict_only", **files)
    processors = ("tokenize", "pos", "lemma", "depparse")
    language = {name: {"tiny": {}} for name in processors} | {
        "packages": {"default": dict.fromkeys(processors, "tiny")}
    }
    write(models / "resources.json", json.dumps({"en": {**language, "lang_name": "English"}}))
