"""The English words that the guards know, by what they do to a clause."""


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


def _forms(text: str) -> frozenset[str]:
    """Each word with its regular endings. Some are no words, which does no harm."""
    stems = {
        stem
        for verb in text.split()
        for stem in (verb, verb.removesuffix("e"), verb + verb[-1], verb.removesuffix("y") + "i")
    }
    return word_set(text) | {stem + ending for stem in stems for ending in ("s", "es", "ed", "ing")}


# What may go.
FILLERS = word_set(
    "actually honestly frankly really also however furthermore moreover meanwhile unfortunately fortunately "
    "please kindly hereby basically certainly simply truly indeed definitely"
)
OPENERS = FILLERS.union(
    "well, oh, hey, look, listen, okay, ok, yeah, um, uh, er, ah, so, now, anyway, god, besides, additionally, "
    "you know, i mean, you see, of course, by the way, to be honest, in fact, come on, oh my god, my god, "
    "all right, for your information, for the avoidance of doubt, after all, in addition, believe me, as you know, "
    "as it happens, as it were, so to speak, as a matter of fact, incidentally, needless to say".split(", ")
)
PLAIN_ADJECTIVES = word_set(
    "new old young elderly big large huge massive vast giant tiny small tall lengthy popular controversial historic "
    "busy remote nearby prominent veteran fierce violent powerful sudden tragic beautiful elegant famous lovely"
)
DAYS = word_set(
    "monday tuesday wednesday thursday friday saturday sunday morning afternoon evening night noon midnight "
    "today yesterday tonight overnight weekend"
)
_MONTHS = word_set("january february march april may june july august september october november december")
UNITS_OF_TIME = _forms("minute hour day week month year decade")
TIMES = DAYS | _MONTHS | UNITS_OF_TIME | word_set("tomorrow summer autumn winter spring dawn dusk")

# What a word needs beside it.
SAYING = _forms(
    "say said tell told report announce add confirm state note explain write wrote reveal show find found hear heard "
    "disclose admit claim insist warn allege declare believe suggest"
)
PLANNING = _forms("plan aim hope intend want expect set schedule")
STATES = word_set("am is are was were be been 's 're 'm has have")
CHANGES = _forms(
    "rise rose risen fall fell fallen grow grew grown drop increase decrease decline climb move double triple halve "
    "improve worsen reduce cut raise lower slow soar surge jump slump gain outperform lead led rank top legalise "
    "legalize become became"
)

# What narrows a claim, or takes it back.
NEGATIONS = word_set(
    "not n't cannot never no none nobody nothing nowhere neither nor hardly scarcely barely rarely seldom"
)
DENIALS = _forms(
    "deny refuse fail doubt ban bar prohibit forbid prevent dismiss reject dispute forget stop avoid lack decline "
    "cancel suspend exclude oppose pretend wish rule forgot forbidden halt postpone delay"
) | word_set("unable unlikely impossible illegal false untrue wrong without except against")
DUTIES = word_set(
    "may shall must can ca should ought entitled eligible allowed permitted required obliged grants licence license "
    "liable responsible"
)
RANKS = word_set("all any every each both most first second third last next")
HEDGES = word_set(
    "allegedly reportedly supposedly purportedly apparently seemingly ostensibly arguably presumably "
    "possibly probably potentially likely perhaps maybe hopefully theoretically technically "
    "nominally falsely wrongly mistakenly accidentally unsuccessfully formerly previously originally "
    "initially temporarily provisionally tentatively alleged suspected supposed purported reported rumoured "
    "rumored apparent possible probable potential presumed so-called self-styled would-be former late fake "
    "false bogus counterfeit mock artificial attempted failed proposed planned expected estimated "
    "projected future prospective unconfirmed unproven unfounded imaginary fictional virtual interim acting "
    "deputy provisional temporary reputedly accused simulated staged jokingly or"
)
LIMITS = word_set(
    "only few little fewer less least most solely merely exclusively almost nearly virtually practically "
    "partly partially mostly mainly largely usually normally generally typically often sometimes "
    "occasionally roughly approximately slightly marginally briefly once twice daily weekly monthly "
    "annually yearly hourly maximum minimum average partial limited within except excluding without per "
    "each until till before between above below under beyond outside"
)
SPANS = word_set("for after during over through throughout")
"""Prepositions that name the period within which a plan holds."""
CONDITIONS = word_set(
    "if unless provided providing assuming supposing whether otherwise when whenever where wherever subject depending "
    "contingent pending barring permitting"
)
CONTRASTS = word_set(
    "but however yet although though whereas nevertheless nonetheless except unless otherwise"
)
CONTRADICTS = _forms("deny overturn quash acquit retract debunk disprove recant discredit") | word_set(
    "untrue hoax"
)
ANSWERS = CONTRADICTS | _forms("dispute disagree")
TAKES_BACK = (
    CONTRADICTS
    | _forms("withdraw withdrew withdrawn reverse revoke repeal dispute disqualify disallow defend pretend")
    | _forms("joke parody satire dream rehearsal simulation mistake error")
    | word_set("but although though false falsely fake wrongly fictional satirical according self-defence")
)
QUALIFIES = (
    NEGATIONS
    | TAKES_BACK
    | DUTIES - {"may", "can", "responsible", "grants"}
    | CONDITIONS - {"when", "where"}
    | CONTRASTS
    | word_set("only without excluding until instead rather unconfirmed unproven unverified")
)
"""Words by which a phrase limits a claim, denies it or takes it back."""
_NOT_AS_NAMED = word_set(
    "refurbished renewed used pre-owned second-hand damaged faulty broken parts spares replica copy imitation faux "
    "toy model miniature compatible fits for replacement refill sample empty separately extra sold required requires "
    "locked expired untested contain contains warning pack set case cover box"
)
QUALIFIES_A_NAME = QUALIFIES | HEDGES | _NOT_AS_NAMED
"""Words that say, in a product's title or in brackets, that a thing is not just what its name says."""
