"""The English words that the guards know, by what they do to a clause."""


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


def _phrases(text: str) -> frozenset[str]:
    return frozenset(text.split(", "))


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
OPENERS = word_set(
    "well oh hey look listen okay ok yeah um uh er ah so now anyway god besides additionally"
) | _phrases(
    "you know, i mean, you see, of course, by the way, to be honest, in fact, come on, oh my god, my god, "
    "all right, for your information, for the avoidance of doubt, after all, in addition, believe me, as you know, "
    "as it happens, as it were, so to speak, as a matter of fact, incidentally, needless to say"
)
ADDRESSES = word_set("sir madam mum mom dad darling dear honey sweetheart mate buddy guys folks boy man")
INTENSIFIERS = word_set("very extremely absolutely really truly incredibly highly hugely utterly terribly")
PRAISE = word_set(
    "amazing awful beautiful breathtaking brilliant celebrated charming delicious delightful dramatic elegant "
    "exciting fabulous famous fantastic fascinating gorgeous iconic impressive innovative legendary lovely "
    "magnificent picturesque prestigious remarkable renowned spectacular splendid stunning stupid stylish superb "
    "wonderful award-winning well-known"
)
PLAIN_ADJECTIVES = word_set(
    "new old young elderly big large huge massive vast giant tiny small tall long lengthy brief major "
    "popular controversial historic ancient rare unusual strange busy quiet remote nearby local leading prominent "
    "veteran troubled ambitious sweeping fierce bitter heated tense violent powerful sudden sharp steep dense "
    "detailed careful thorough comprehensive extensive special fresh modern tragic devastating emotional annual "
    "recent upcoming ongoing entire whole  wooden"
)
PLAIN_ADVERBS = word_set(
    "already again recently finally eventually later soon quickly swiftly rapidly slowly suddenly abruptly quietly "
    "loudly carefully gently sharply strongly firmly warmly proudly successfully formally officially promptly "
    "immediately dramatically repeatedly unexpectedly just"
)
DAYS = word_set(
    "monday tuesday wednesday thursday friday saturday sunday morning afternoon evening night noon midnight "
    "today yesterday tonight overnight weekend"
)
_MONTHS = word_set("january february march april may june july august september october november december")
TIMES = (
    DAYS
    | _MONTHS
    | word_set("week month year summer autumn winter spring hours days weeks months years minutes")
)
DATES = _MONTHS | DAYS - word_set("morning afternoon evening night") | word_set("tomorrow")
IN_A_DATE = TIMES - word_set("days weeks months years minutes") | word_set(
    "on in at over during the this last of early late earlier"
)
OF_PLACE = word_set("in at near outside on off")
PLACES = _forms(
    "home house flat apartment hospital court street road motorway highway city town village capital centre center "
    "park station airport harbour port beach coast river lake farm factory plant site school university college "
    "church hotel restaurant bar shop store office building hall stadium museum garden kitchen scene area district "
    "county region island north south east west age "
    "meeting conference ceremony event summit festival hearing statement interview speech website auction"
)
OFFICIALS = word_set("police officers officials authorities scientists researchers firefighters prosecutors")
GOING = _forms(
    "fly flew flown travel drive drove rush arrive return gather march visit meet met call send sent"
)
COUNTS = word_set("dozens scores hundreds thousands millions")
OF_CAUSE = word_set("after following because amid due")

# What a word needs beside it.
SAYING = _forms(
    "say said tell told report announce add confirm state note explain write wrote reveal show find found hear heard"
)
STATES = word_set("am is are was were be been 's 're 'm has have")
CHANGES = _forms(
    "rise rose risen fall fell fallen grow grew grown drop increase decrease decline climb double triple halve "
    "improve worsen reduce cut raise lower slow soar surge jump slump gain outperform lead led rank top legalise "
    "legalize become became"
)
STAND_ALONE = _forms(
    "die resign retire collapse crash explode erupt sink sank escape arrive return reopen open close begin began "
    "start resume meet met speak spoke win won fail rise rose fall fell drop flee fled arrest kill injure wound "
    "hurt rescue evacuate destroy damage suspend cancel postpone delay release charge jail sentence detain rob "
    "stab shot attack steal stolen sack fire discover launch publish approve sign unveil flood rain snow"
)
NEED_A_PLACE = STATES | _forms(
    "put place keep kept leave left spend spent base set lay laid live stay remain focus rely depend invest involve "
    "result include hide hid store blame impose look aim end come came go went gone locate hold held happen occur "
    "take took taken get got born name model"
)
NEED_A_TIME = STATES | _forms(
    "move set schedule plan book fix spend spent last date born come came happen occur"
)
BEFORE_AFTER = _forms("second minute hour day week month year decade") | word_set(
    "shortly soon just long only even"
)
VAGUE_NOUNS = _forms(
    "thing way time idea one kind sort job deal part side hour day year point level move number amount share "
    "role stake interest impact effect change rise fall increase drop cut ban limit difference place term step "
    "condition state manner scale lead record majority margin life look start proportion dose risk chance"
)
FIXED_PAIRS = _phrases(
    "little finger, small intestine, large intestine, big toe, long jump, major league, local authority, "
    "local government, local anaesthetic, special school, special election, new year, old age, giant panda"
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
    "each until till before"
)
CONDITIONS = word_set(
    "if unless provided providing assuming supposing whether otherwise when whenever where wherever subject depending "
    "contingent pending barring permitting"
)
BOUNDS = word_set(
    "up to at least most more less fewer than over under about around nearly almost some approximately roughly "
    "only just as many much no not maximum minimum of between from"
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
    | DUTIES - {"may"}
    | CONDITIONS - {"when", "where"}
    | CONTRASTS
    | word_set("only without excluding until instead rather unconfirmed unproven unverified")
)
NOT_AS_NAMED = word_set(
    "refurbished renewed used pre-owned second-hand damaged faulty broken parts spares replica copy imitation faux "
    "toy model miniature compatible fits for replacement refill sample empty separately extra sold required requires "
    "locked expired untested contain contains warning pack set case cover box"
)
"""In a product's title, these say that the buyer does not get just what its first words name."""
