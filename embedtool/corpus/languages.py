"""What the tokeniser and the phrase finder know of particular languages."""

import re
from functools import cache
from typing import NamedTuple

import langcodes


class Language(NamedTuple):
    elided: str = ""  # a pattern of the words that end in an apostrophe and lean on the next: l'homme
    detached: str = ""  # a pattern that starts at a hyphen which links nothing: dit-il
    links: str = ""  # the function words that may stand inside a phrase
    others: str = ""  # the other function words, which no phrase holds
    conjunctions: str = "/ & vs"  # that join two things of one kind

    @property
    def function_words(self) -> set[str]:
        return {*self.links.split(), *self.others.split()}


_FRENCH_PRONOUN = "je|tu|ils?|elles?|on|nous|vous|ce|moi|toi|lui|leur|les?|la|en|y|ci|là"
_LANGUAGES = {
    "en": Language(
        conjunctions="and or nor versus vs / &",
        links="of the in on for to at by per and 's",
        others="""a an or but nor if as so yet not no n't 'm 'd 're 've 'll i me my we us our you your he him
        his she her it its they them their this that these those there here who whom whose which what when
        where why how while whereas whether because although though however therefore thus also than then
        am is are was were be been being has have had having do does did can could may might must shall
        should will would with without within from into onto upon about above below after before between
        among during through throughout over under since until against across along towards toward via
        versus vs all any both each either neither every few many much more most less other another such
        same several some only very too itself himself herself themselves others despite unless unlike
        beyond something anything nothing everything someone anyone everyone else whatever whenever""",
    ),
    "fr": Language(
        elided="[cçdjlmnst]|(?:jus|lors|puis|quoi)?qu",
        detached=rf"(?<!rendez|celui|celles?|ceux)(?:-t)?(?:-(?:{_FRENCH_PRONOUN}))+(?!\w|-)|-[tml]['’]",
        conjunctions="et ou ni vs / &",
        links="de du des d' à au aux en le la les l' et sur",
        others="""un une ou mais donc or ni car si que qu' qui quoi dont où ne n' pas plus je j' tu il elle on
        nous vous ils elles me m' te t' t se s' moi toi lui leur leurs eux y ce c' cet cette ces cela ça celui
        celle ceux mon ma mes ton ta tes son sa ses notre nos votre vos dans par pour avec sans sous chez vers
        entre contre depuis avant après jusqu' comme quand lorsqu' lorsque puis suis es est sommes êtes sont
        étais était étaient fut soit sera serait être été ai as a avons avez ont avais avait avaient eut ait
        aura aurait avoir eu tout toute tous toutes même aussi très trop bien quel quelle quelque quelques""",
    ),
    "it": Language(elided="[cdlmnstv]|un|(?:a|da|de|ne|su|co|que|be)ll|quest|nessun|senz|anch"),
    "ca": Language(elided="[dlmnst]", detached=r"-(?:[mtsn]e|l[oaie]s?|[nv]os|h[io])(?!\w)"),
    "pt": Language(detached=r"-(?:[mts]e|lhes?|[nv]os|[ln]?[oa]s?)(?!\w|-)"),
}
_ALIASES = {
    "english": "en",
    "french": "fr",
    "italian": "it",
    "catalan": "ca",
    "portuguese": "pt",
    "no": "nb",
    "qcn": "zh",  # the Open Multilingual Wordnet's tag for the Chinese of Taiwan
}


@cache
def language_code(tag: str) -> str:
    """The usual code of a tag's language, whatever its script or region: zh for cmn-Hans, and fr for fra."""
    code = re.split("[-_.]", tag.strip().lower())[0]
    if langcodes.tag_is_valid(code):
        code = langcodes.get(code).prefer_macrolanguage().language or code
    return _ALIASES.get(code, code)


def same_language(first: str, second: str) -> bool:
    return language_code(first) == language_code(second)


def language_of(code: str) -> Language:
    """An unlisted language has no rules of its own."""
    return _LANGUAGES.get(language_code(code), Language())
