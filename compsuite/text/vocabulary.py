"""The English words that the guards on structure know, by what they do to a clause."""

import re


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


def _forms(text: str) -> frozenset[str]:
    """Each verb with its regular endings. Some are no words, which does no harm."""
    stems = {
        stem
        for verb in text.split()
        for stem in (verb, verb.removesuffix("e"), verb + verb[-1], verb[:-1] + "i")
    }
    return word_set(text) | {stem + ending for stem in stems for ending in ("s", "es", "ed", "ing")}


NEGATIONS = word_set(
    "not n't cannot never no none nobody nothing nowhere neither nor hardly scarcely barely rarely seldom"
)
DENIALS = _forms(
    "deny refuse fail doubt ban bar prohibit forbid prevent dismiss reject dispute forget stop avoid lack decline "
    "cancel suspend exclude oppose pretend wish rule forgot forbidden halt postpone delay"
) | word_set("unable unlikely impossible illegal false untrue wrong without except against")
SAYING = _forms("say said tell told report announce add confirm state note explain write wrote think thought")
HEDGES = word_set(
    "allegedly reportedly supposedly purportedly apparently seemingly ostensibly arguably presumably "
    "possibly probably potentially likely perhaps maybe hopefully theoretically technically officially "
    "nominally falsely wrongly mistakenly accidentally unsuccessfully formerly previously originally "
    "initially temporarily provisionally tentatively alleged suspected supposed purported reported rumoured "
    "rumored apparent possible probable potential presumed so-called self-styled would-be former late fake "
    "false bogus counterfeit mock artificial attempted failed proposed planned expected estimated "
    "projected future prospective unconfirmed unproven unfounded imaginary fictional virtual interim acting "
    "deputy provisional temporary according reputedly accused simulated staged jokingly"
)
LIMITS = word_set(
    "only few little fewer less least most solely merely exclusively almost nearly virtually practically "
    "partly partially mostly mainly largely usually normally generally typically often sometimes "
    "occasionally roughly approximately slightly marginally briefly once twice daily weekly monthly "
    "annually yearly hourly maximum minimum average partial limited within except excluding without per "
    "each until till before"
)
CONDITIONS = word_set(
    "if unless provided providing assuming supposing whether otherwise when whenever where wherever subject depending "
    "contingent pending barring permitting"
)
QUANTIFIERS = word_set("all any every each both most first second third last next only")
MODALS = word_set(
    "may shall must can ca should entitled allowed permitted required obliged grants licence license liable responsible"
)
BOUNDS = word_set(
    "up to at least most more less fewer than over under about around nearly almost some approximately roughly "
    "only just as many much no not maximum minimum of between from"
)

FILLERS = word_set(
    "well oh hey look listen okay ok yeah um uh so now anyway actually honestly frankly really just also however "
    "furthermore moreover meanwhile unfortunately fortunately please hereby very extremely absolutely basically "
    "certainly clearly simply quite truly indeed finally exactly seriously strongly"
)
FILLER_PHRASES = frozenset(
    "you know,i mean,you see,of course,by the way,to be honest,in fact,come on,oh my god,my god,all right,at all,"
    "for your information,for the avoidance of doubt,from time to time,after all,"
    "in addition,believe me,very much".split(",")
)
PLAIN_ADVERBS = word_set("already still again soon later earlier then today even ever overnight")
TIMES = word_set(
    "monday tuesday wednesday thursday friday saturday sunday january february march april may june july august "
    "september october november december morning afternoon evening night noon midnight today yesterday tonight "
    "week weekend month year summer autumn winter spring hours"
)
OF_CIRCUMSTANCE = word_set(
    "in on at during after near despite following across throughout amid since along outside because with"
)
OF_PLACE = word_set("in at near from across")
OF_REASON = word_set("because after although though while whereas since")
NEED_A_PLACE = _forms(
    "put place keep kept leave left spend spent base set lay laid live stay remain focus rely depend invest involve "
    "result include hide hid store blame impose is are was were be been 's 're 'm look aim arrive end"
)
VAGUE_NOUNS = word_set(
    "thing things way ways time idea one ones kind sort job deal part side hours point level move"
)
TAKES_A_PHRASE = re.compile(
    r"(?:rise|fall|increase|drop|cut|change|growth|interest|role|stake|ban|tax|limit|effect|impact|attack|access|problem|"
    r"comment|faith|touch|contact|place|work|difference|\w+(?:ment|ion|ance|ence))s?"
)
TAKE_AN_INFINITIVE = word_set(
    "right rights power authority permission licence license duty plan plans chance effort efforts"
)
# With its noun, each names a kind of thing.
CLASSIFYING = word_set(
    "other same many several such own prime chief vice civil foreign human real high general public private social "
    "central nuclear criminal legal mental natural minor half"
)
SETS_TERMS = (
    HEDGES
    | LIMITS
    | word_set("opinion view theory principle case event absence exception condition worst best")
)
SETS_TERMS |= word_set(
    "words dream film novel story accident mistake error self-defence self-defense effigy jest receipt"
)
TAKES_BACK = DENIALS | _forms(
    "overturn quash acquit clear retract withdraw withdrew withdrawn reverse revoke repeal debunk disprove recant"
)
