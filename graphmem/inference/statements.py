"""What speakers state about themselves, by patterns over spaCy's parses. Missing one is better than inventing one."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import regex

from graphmem.inference.spacy_pipelines import parse_texts
from graphmem.text.normalization import is_chinese, simplify_chinese
from graphmem.text.sentences import split_sentences

if TYPE_CHECKING:
    from spacy.tokens import Doc, Token

ALIAS = "alias"


class Statement(NamedTuple):
    predicate: str
    value: str


_RELATIVES = {name: name for name in ("sister", "brother", "friend", "mother", "father", "cousin", "colleague", "boss")}
_RELATIVES |= dict.fromkeys(["wife", "husband", "girlfriend", "boyfriend", "fiancé", "fiancée"], "partner")
_RELATIVES |= dict.fromkeys(["son", "daughter"], "child") | dict.fromkeys(["dog", "cat", "puppy", "kitten"], "pet")
_RELATIVES |= {"mom": "mother", "mum": "mother", "dad": "father", "coworker": "colleague"}
_RELATIVES |= {name: name for name in ("niece", "nephew", "aunt", "uncle", "roommate", "neighbor", "neighbour")}
_PLACES = {("live", "in"): "lives in", ("move", "to"): "lives in", ("relocate", "to"): "lives in"}
_PLACES |= {
    ("be", "from"): "is from",
    ("work", "at"): "works at",
    ("work", "for"): "works at",
    ("study", "at"): "studies at",
}
_LIKING = {"love": "likes", "like": "likes", "enjoy": "likes", "hate": "dislikes", "dislike": "dislikes"}
_DEEDS = {
    "buy": "bought",
    "purchase": "bought",
    "get": "got",
    "adopt": "adopted",
    "attend": "attended",
    "join": "joined",
}
_EMPTY_NOUNS = frozenset(["one", "thing", "stuff", "item", "lot", "pair", "set", "idea", "approach", "kind", "way"])
_TRIGGER = regex.compile(
    r"\b(?:liv(?:e|ing)|moved|relocated|(?:am|m) (?:originally )?from"
    r"|work(?:ing)? (?:at|for|as)|study(?:ing)? at|allergic"
    r"|bought|purchased|adopted|a new|visited|been to|traveled|travelled|play the|fan of|passionate about|i own"
    r"|attended|joined|us(?:e|ing)"
    rf"|years old|call me|favou?rite|name is|i (?:\w+ )?(?:{'|'.join(_LIKING)})|{'|'.join(_RELATIVES)})\b",
    regex.I,
)
_FIRST_PERSON = regex.compile(r"\b(?:i|my|me|we)\b|我", regex.I)
_QUOTED = regex.compile(
    r'"[^"]*(?:"|$)|“[^”]*(?:”|$)|「[^」]*(?:」|$)|『[^』]*(?:』|$)|```.*?(?:```|$)|(?m:^>[^\n]*)', regex.S
)
_UNREAL = regex.compile(
    r"[?？]|\b(?:if|wish|hope|imagine|suppose|pretend|maybe|perhaps|dream\w*|kidding|said|says|translate|used to|ex)\b"
    r"|如果|要是|假如|假装|希望|但愿|打算|可能|也许|梦|说|听|翻译|以前|曾经|[吗呢吧么]\W*$|是不是|想",
    regex.I,
)
_VALUE = r"(?P<value>[\p{Han}\p{Latin}\d·]{1,12}?)"
_HAN_RELATIVES = {
    "姐姐": "姐姐",
    "妹妹": "妹妹",
    "哥哥": "哥哥",
    "弟弟": "弟弟",
    "朋友": "朋友",
    "猫": "宠物",
    "狗": "宠物",
}
_HAN_RELATIVES |= dict.fromkeys(["老婆", "老公", "太太", "先生"], "伴侣") | dict.fromkeys(["儿子", "女儿"], "孩子")
_ME = "^(?:其实|对了|不过|而且|因为|现在|最近)?我"
_HAN_PATTERNS = [
    (regex.compile(pattern + r"[了啦哦喔呀]?$"), predicate)
    for pattern, predicate in [
        (rf"{_ME}们?(?:现在|目前|一直)?住在{_VALUE}", "住在"),
        (rf"{_ME}们?(?:已经|刚刚?|最近|上个?[周月]|[去今]年)?搬[到去来]了?{_VALUE}", "住在"),
        (rf"{_ME}(?:来自|老家[在是]){_VALUE}", "来自"),
        (rf"{_ME}(?:现在|目前)?在{_VALUE}(?:工作|上班)", "工作单位"),
        (rf"{_ME}也?对{_VALUE}(?:严重|有点)?过敏", "过敏"),
        (rf"{_ME}(?:今年)?(?P<value>\d{{1,2}}|[一二三四五六七八九十]{{2,3}})岁", "年龄"),
        (rf"{_ME}(?:也|真的)?(?:很|最|特别|非常|超)?喜欢[吃喝]?{_VALUE}", "喜欢"),
        (rf"{_ME}(?:很|最)?讨厌[吃喝]?{_VALUE}", "讨厌"),
        (rf"{_ME}们?(?:昨天|今天|最近|刚刚?|上个?[周月])?买了(?:一?[个只台辆本双件把部])?{_VALUE}", "买了"),
        (rf"{_ME}们?去过{_VALUE}", "去过"),
        (rf"{_ME}的名字[是叫]{_VALUE}", "名字"),
        (rf"^(?:请|你?可以|大家都)?叫我{_VALUE}(?:就好|就行)?", ALIAS),
        *(
            (rf"{_ME}(?:的|家的?)?{word}(?:名字)?叫做?{_VALUE}", predicate)
            for word, predicate in _HAN_RELATIVES.items()
        ),
    ]
]
_HAN_VAGUE = regex.compile(r"[的这那你我他她它哪谁不没很]|什么|一[个家起些下]|附近|家里|[里上边]$|^(?:家|公司|新家)$")
_HAN_CLAUSE = regex.compile(r"[^，。！；,.!;～~…\n]+")


def asserted(text: str) -> list[str]:
    """The sentences that the speaker says for themselves and in earnest: no questions, wishes or quotations."""
    unquoted = _QUOTED.sub(lambda found: "\ufffc" * len(found[0]), text[:20_000])
    sentences = [span.get_text(unquoted).strip() for span in split_sentences(unquoted)]
    return [s for s in sentences if _FIRST_PERSON.search(s) and not _UNREAL.search(simplify_chinese(s))]


def statements(texts: Sequence[str], cache: Path) -> list[list[Statement]]:
    sentences = [
        (index, sentence)
        for index, text in enumerate(texts)
        for sentence in asserted(text)
        if (any(_chinese_matches(sentence)) if is_chinese(sentence) else _TRIGGER.search(sentence))
    ]
    found: list[list[Statement]] = [[] for _ in texts]
    for (index, sentence), doc in zip(
        sentences, parse_texts([s for _, s in sentences], cache, skip=["ner"]), strict=True
    ):
        stated = _chinese(doc, sentence) if doc.lang_ == "zh" else (s for token in doc for s in _english(token))
        found[index] += (statement for statement in stated if "\ufffc" not in statement.value)
    return [list(dict.fromkeys(each)) for each in found]


def _chinese_matches(sentence: str) -> Iterator[tuple[str, int, int]]:
    for clause in _HAN_CLAUSE.finditer(simplify_chinese(sentence)):
        for pattern, predicate in _HAN_PATTERNS:
            if (found := pattern.search(clause[0].rstrip())) and not _HAN_VAGUE.search(found["value"]):
                yield predicate, clause.start() + found.start("value"), clause.start() + found.end("value")


def _chinese(doc: Doc, sentence: str) -> Iterator[Statement]:
    for predicate, start, end in _chinese_matches(sentence):
        words = [token for token in doc if token.idx < end and token.idx + len(token) > start]
        # A long value with a verb in it is a clause, and not a thing.
        thing = end - start <= 4 or all(token.pos_ in ("NOUN", "PROPN", "NUM", "ADJ") for token in words)
        if thing and (predicate != ALIAS or not any(token.pos_ == "VERB" for token in words)):
            yield Statement(predicate, sentence[start:end])


def _english(token: Token) -> Iterator[Statement]:
    if token.lower_ in _RELATIVES and _is_mine(token):
        if name := _given_name(token):
            yield Statement(_RELATIVES[token.lower_], name)
    elif token.pos_ in ("VERB", "AUX") and _is_claim(token):
        subject = _child(token, "nsubj") or (_child(token.head, "nsubj") if token.dep_ == "conj" else None)
        if subject is not None and subject.lower_ in ("i", "we"):
            yield from _about_me(token, alone=subject.lower_ == "i")
        elif (
            subject is not None
            and token.lower_ in ("is", "'s")
            and _is_mine(subject)
            and (value := _child(token, "attr"))
        ):
            yield from _my_something_is(subject, value)
        me, called = _child(token, "dobj"), _child(token, "oprd")
        if token.lower_ == "call" and me is not None and me.lower_ == "me" and called is not None and _proper(called):
            yield Statement(ALIAS, called.text)


def _about_me(verb: Token, *, alone: bool) -> Iterator[Statement]:
    lemma = verb.lemma_.lower()
    helpers = {child.lower_ for child in verb.children if child.dep_ == "aux"}
    if helpers - {"am", "'m", "’m", "are", "'re", "have", "'ve", "’ve", "been", "do"}:  # would, will, was, had
        return
    present = verb.tag_ in ("VBP", "VBG") or (verb.tag_ == "VB" and "do" in helpers)
    holds_now = verb.tag_ in ("VBD", "VBN") if lemma in ("move", "relocate") else present
    for preposition in (child for child in verb.children if child.dep_ == "prep" and holds_now):
        if (noun := _child(preposition, "pobj")) is None:
            continue
        if (
            (predicate := _PLACES.get((lemma, preposition.lower_)))
            and (name := _proper(noun))
            and not _child(verb, "dobj")
        ):
            yield Statement(predicate, name)
        if alone and (lemma, preposition.lower_) == ("work", "as"):
            yield Statement("works as", _phrase(noun))
    if verb.tag_ in ("VBD", "VBN"):
        yield from _done(verb, lemma)
    if not (alone and present):
        return
    thing = _child(verb, "dobj")
    if thing is not None and lemma == "use" and _is_thing(thing) and (product := _proper(thing)):
        yield Statement("uses", product)
    if thing is not None and lemma == "own" and _is_thing(thing):
        yield Statement("owns", _phrase(thing))
    if thing is not None and lemma == "play" and verb.tag_ == "VBP" and thing.left_edge.lower_ == "the":
        yield Statement("plays", _phrase(thing))
    keen = next((child for child in verb.children if child.lower_ in ("fan", "passionate") and lemma == "be"), None)
    if (
        keen is not None
        and (about := _child(keen, "prep")) is not None
        and (liked := _child(about, "pobj")) is not None
    ):
        yield from [Statement("likes", _phrase(liked))] if _is_general(liked) else []
    if lemma == "be" and (quality := _child(verb, "acomp")) is not None:
        to = _child(quality, "prep")
        if quality.lower_ == "allergic" and to is not None and (cause := _child(to, "pobj")) is not None:
            yield from (Statement("allergic to", _phrase(t)) for t in (cause, *cause.conjuncts) if t.pos_ != "PRON")
        if quality.lower_ == "old" and (
            age := regex.fullmatch(r"(\d{1,3}) years old", verb.doc[quality.left_edge.i : quality.i + 1].text)
        ):
            yield Statement("age", age[1])
    liked = _child(verb, "dobj") or _child(verb, "xcomp")
    if lemma in _LIKING and verb.tag_ == "VBP" and liked is not None and _is_general(liked):
        yield Statement(_LIKING[lemma], _phrase(liked))


def _done(verb: Token, lemma: str) -> Iterator[Statement]:
    thing, to = _child(verb, "dobj"), _child(verb, "prep")
    if thing is not None and _is_thing(thing) and not _child(verb, "dative") and not _child(verb, "prt"):
        is_new = any(child.lower_ == "new" for child in thing.lefts)
        if lemma in _DEEDS and (lemma != "get" or is_new):
            yield Statement(_DEEDS[lemma], _phrase(thing))
    went = lemma in ("be", "travel") and to is not None and to.lower_ == "to"
    place = _child(to, "pobj") if went and to is not None else thing if lemma == "visit" else None
    if place is not None and (name := _proper(place)):
        yield Statement("has visited", name)


def _is_thing(noun: Token) -> bool:
    """A noun that says what it is by itself: not "one", nor "a pair" of something."""
    of = any(child.lower_ == "of" for child in noun.rights)
    return noun.pos_ in ("NOUN", "PROPN") and noun.lemma_ not in _EMPTY_NOUNS and not of and _is_whole(noun)


def _is_general(noun: Token) -> bool:
    """ "Hiking" or "live music", and not "that idea" or "hearing about it"."""
    bare = all(child.dep_ in ("amod", "compound", "cc", "conj", "punct") for child in noun.children)
    ends = noun.i + 1 == len(noun.doc) or noun.nbor().pos_ in ("PUNCT", "CCONJ", "SCONJ")
    kind = noun.pos_ in ("NOUN", "PROPN") or noun.tag_ == "VBG"
    return bare and ends and kind and noun.lemma_ not in _EMPTY_NOUNS and _is_whole(noun)


def _is_whole(noun: Token) -> bool:
    return noun.i + 1 == len(noun.doc) or (noun.nbor().pos_ not in ("NOUN", "PROPN", "NUM") and noun.nbor().text != "-")


def _my_something_is(subject: Token, value: Token) -> Iterator[Statement]:
    described = [child.lower_ for child in subject.lefts if child.dep_ != "poss"]
    if name := _proper(value):
        if subject.lower_ == "name" and not described:
            yield Statement("name", name)
        elif described in (["favorite"], ["favourite"]) and not list(subject.rights):
            yield Statement(f"{described[0]} {subject.lower_}", name)


def _is_claim(verb: Token) -> bool:
    """A main clause that is not denied."""
    main = (
        verb.dep_ == "ROOT"
        or (verb.dep_ in ("conj", "ccomp") and verb.i < verb.head.i)
        or (verb.dep_ == "conj" and _is_claim(verb.head))
    )
    doubts = ("never", "hardly", "almost", "nearly", "once", "longer", "probably")
    return main and not any(child.dep_ == "neg" or child.lower_ in doubts for child in verb.children)


def _is_mine(noun: Token) -> bool:
    """ "My best friend", and not "my friend's dog" or "my late father"."""
    owner = _child(noun, "poss")
    return (
        owner is not None
        and owner.lower_ == "my"
        and not any(c.lower_ in ("late", "former", "future") for c in noun.lefts)
    )


def _given_name(noun: Token) -> str | None:
    following = noun.doc[noun.i + 1 : noun.i + 6].text
    found = regex.match(
        r"(?:,(?=.*,)|, (?=\w+\W*$)|is (?:called|named)|'s name is|named)? ?(\p{Lu}\p{Ll}+(?: \p{Lu}\p{Ll}+)?)\b(?!-)",
        following,
    )
    is_proper = found and any(
        token.text == found[1].split()[0] and token.pos_ == "PROPN" for token in noun.doc[noun.i :]
    )
    # After a comma, the name may be that of the person spoken to, unless the parser ties it to the noun.
    tied = not following.startswith(",") or any(child.dep_ == "appos" for child in noun.children)
    return found[1] if found and is_proper and tied else None


def _child(token: Token, relation: str) -> Token | None:
    return next((child for child in token.children if child.dep_ == relation), None)


def _phrase(noun: Token) -> str:
    first = min(
        (child.left_edge.i for child in noun.lefts if child.dep_ in ("compound", "amod", "nmod")), default=noun.i
    )
    return noun.doc[first : noun.i + 1].text.replace(" '", " ").strip("'")


def _proper(noun: Token) -> str | None:
    return _phrase(noun) if noun.pos_ == "PROPN" and noun.text[0].isupper() and not _child(noun, "prep") else None
