"""English terms: word stems, without stop words."""

import functools
import re
import threading

import Stemmer

_MAX_TERM_CHARS = 64
_CLITIC = re.compile(r"'(s|m|d|re|ve|ll)$")

# Function words only: IDF already discounts any other word that is frequent in a space.
_FUNCTION_WORDS = """
a about after again all also am an and any are as at be because been before being both but by can cannot could did do
does doing during each for from had has have having he her here hers herself him himself his how i if in into is it its
itself just me more most much many my myself no nor not of off on once only or other our ours ourselves out own same
shall she should so some such than that the their theirs them themselves then there these they this those through to
too until up us very was we were what when where which while who whom whose why with would you your yours yourself
ain't aren't can't couldn't didn't doesn't don't hadn't hasn't haven't isn't shouldn't wasn't weren't won't wouldn't
"""
STOP_WORDS = frozenset(_FUNCTION_WORDS.split())

# The stemmer does not map irregular forms to base forms, and a question ("did you buy") uses the base form.
_IRREGULAR_FORMS = """
ate:eat eaten:eat became:become began:begin begun:begin bought:buy broke:break broken:break brought:bring built:build
came:come caught:catch children:child chose:choose chosen:choose drank:drink drawn:draw drew:draw driven:drive
drove:drive fed:feed feet:foot fell:fall felt:feel flew:fly flown:fly forgot:forget fought:fight found:find gave:give
given:give gone:go got:get gotten:get grew:grow grown:grow heard:hear held:hold kept:keep knew:know known:know
led:lead lent:lend lost:lose made:make meant:mean men:man met:meet paid:pay ran:run ridden:ride rode:ride said:say
sang:sing sat:sit saw:see seen:see sent:send slept:sleep sold:sell spent:spend spoke:speak spoken:speak stole:steal
stolen:steal stood:stand sung:sing swam:swim taken:take taught:teach teeth:tooth thought:think threw:throw told:tell
took:take went:go woke:wake women:woman won:win wore:wear worn:wear written:write wrote:write
"""
_BASE_FORMS = dict(pair.split(":") for pair in _IRREGULAR_FORMS.split())

# The stemmer leaves "diagnosis" and "diagnosed", "pregnant" and "pregnancy", and "allergy" and "allergic" apart.
RELATED_TERM_ENDINGS: tuple[tuple[str, str], ...] = (("si", "s"), ("nant", "nanc"), ("rgi", "rg"))

_stemmer = Stemmer.Stemmer("english")
_stemmer_lock = threading.Lock()  # a Stemmer keeps state between calls, so it is not thread-safe


@functools.lru_cache(maxsize=50_000)
def extract_run_terms(run: str) -> tuple[str, ...]:
    """Return the stem of the word `run`, or no term if it is a stop word or starts with a combining mark."""
    word = _CLITIC.sub("", run)
    if word in STOP_WORDS or not word[0].isalnum():
        return ()
    base_form = _BASE_FORMS.get(word, word).replace("'", "")
    with _stemmer_lock:
        return (_stemmer.stemWord(base_form[:_MAX_TERM_CHARS]),)
