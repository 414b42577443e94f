"""The English words that turn a statement round, weaken it, or say the same thing."""

from news_agent.text.dates import DATE_WORDS
from news_agent.text.figures import NUMBER_WORDS
from news_agent.text.vocabulary import IRREGULAR_PAST
from news_agent.text.words import stem, stop_words

# Each line holds two opposite senses. The words of one sense are compared as one term.
_OPPOSITES = """
rise rose risen increase grow grew grown growth climb jump surge soar spike raise hike boost up
  higher / fall fell fallen decrease decline drop shrink shrank shrunk plunge plummet slump tumble
  dip reduce reduction cut lower down
win won winner victory / lose lost loser loss
approve approval accept ratify / reject rejection veto
allow permit legalise legalize / ban prohibit forbid forbade forbidden outlaw
open reopen / close shut closure
begin began begun start / end finish stop halt cease
before / after
above / below
more / less fewer
largest biggest / smallest
larger bigger / smaller
highest / lowest
high / low
best / worst
better improve / worse worsen deteriorate
buy bought purchase acquire acquisition / sell sold
support supporter endorse / oppose opponent opposition
praise / criticise criticize criticism condemn
confirm admit / deny denial
agree / disagree
convict guilty / acquit innocent
arrest detain / release freed
hire appoint / fired sack dismiss
import / export
north northern / south southern
east eastern / west western
strong strengthen stronger / weak weaken weaker
tighten / loosen ease relax
accelerate faster / slow slower
succeed success successful / fail failure unsuccessful
legal lawful / illegal unlawful
safe / unsafe dangerous
positive / negative
majority / minority
maximum / minimum
surplus / deficit
include / exclude
public / private
temporary temporarily / permanent permanently
deliberate deliberately intentional intentionally / accidental accidentally
mandatory compulsory / voluntary optional
oldest older / youngest younger
early earlier / late later
arrive arrival / depart departure
kill die died dead death dying fatality / survive alive
"""
_SYNONYMS = """
injure injury wound hurt
resign resignation quit
flee fled
child children kid
woman women
man men
company firm
worker employee staff
home house
find found discover
take took taken
give gave given
make made
hold held
meet met
pay paid
lead led
leave left
hit strike struck
shoot shot
build built
send sent
spend spent
become became
come came
go went gone
get got receive
see saw seen
"""

NEGATIONS = frozenset(
    """no not never neither nor none nobody nothing without cannot unable unlikely false untrue
    deny denies denied denying refuse refuses refused refusing fail fails failed failing declined
    declines lack lacks lacked lacking nunca ningun ninguna pas jamais aucun nicht kein keine nie
    non nao niet geen не нет""".split()
)
HEDGES = frozenset(
    """may might could possibly possible perhaps probably likely potentially potential expected
    expects expect plans plan planning considering considers proposed proposes proposal
    hopes hope aims intends wants seeks seeking threatened threatens if whether unless should
    feared appears appeared seems seemed apparently""".split()
)
# Words by which a publisher declines to vouch for what follows.
ALLEGATIONS = frozenset(
    """claim claims claimed claiming allege alleges alleged alleging allegedly allegation
    allegations accuse accuses accused accusing reportedly purportedly supposedly rumour rumours
    rumor rumors rumoured rumored insists insisted asserts asserted suspected believed believes
    unconfirmed unverified""".split()
)
REPORTING = frozenset(
    """say says said saying tell tells told according report reports reported state states stated
    announce announces announced add adds added note notes noted wrote writes explained argued
    argues mentioned mentions described describes""".split()
)
_FILLERS = frozenset(
    """people person however additionally meanwhile furthermore moreover despite although though
    including currently recently previously approximately nearly almost roughly around least
    several various due following amid overall still now already since well another article source
    sources passage mr mrs ms dr rep sen gov""".split()
)


def _senses() -> tuple[dict[str, str], dict[str, str]]:
    pairs = [line.split("/") for line in _OPPOSITES.replace("\n  ", " ").strip().splitlines()]
    groups = [side.split() for pair in pairs for side in pair]
    groups += [line.split() for line in _SYNONYMS.strip().splitlines()]
    senses = {stem(word): stem(group[0]) for group in groups for word in group}
    # Ordinary words that share a stem with a listed one.
    for word in ("fire", "free"):
        senses.pop(word, None)
    opposites: dict[str, str] = {}
    for first, second in ((stem(a.split()[0]), stem(b.split()[0])) for a, b in pairs):
        opposites |= {first: second, second: first}
    return senses, opposites


_SENSES, OPPOSITE = _senses()
# Figures, dates and negations have rules of their own.
_NO_TOPIC = stop_words() | REPORTING | _FILLERS | NUMBER_WORDS | DATE_WORDS | {"never", "may"}


def sense_of(word: str) -> str:
    """The term by which a folded word is compared."""
    stemmed = stem(word)
    return _SENSES.get(stemmed, stemmed)


def carries_topic(word: str) -> bool:
    return word not in _NO_TOPIC and not word[0].isdigit() and not word.endswith("n't")


def is_negation(word: str) -> bool:
    return word in NEGATIONS or word.endswith("n't")


def is_past(word: str) -> bool:
    return word in IRREGULAR_PAST or (word.endswith("ed") and not word.endswith("eed"))
