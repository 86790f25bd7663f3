"""Words that exclude each other."""

from collections import defaultdict
from collections.abc import Set

from scorers.text.words import stem_set

# Words on the two sides of a slash exclude each other.
_OPPOSED = """
increase rise grow gain raise boost surge / decrease fall drop decline reduce shrink cut lower;
high higher highest / low lower lowest; large larger largest big bigger biggest / small smaller
smallest; long longer longest / short shorter shortest; fast faster quick / slow slower; early
earlier / late later; cheap cheaper / expensive; strong stronger / weak weaker; good better best
/ bad worse worst poor; positive / negative; profit earnings / loss; previous last prior / next
upcoming; win / lose; success succeed successful pass / fail failure; accept approve grant agree
/ reject deny decline refuse disagree; allow / block prevent; enable / disable; open / close;
start begin / end finish stop; add / remove delete; buy / sell; required mandatory compulsory
must / optional; free / paid cost charge fee; temporary / permanent; public / private; online /
offline; indoor inside / outdoor outside; domestic / international; new / old used; minimum /
maximum; before / after; above / below; more / less fewer; first / last; easy / difficult hard;
safe / dangerous; hot warm / cold cool; happy pleased satisfied / sad upset angry disappointed;
like love enjoy / dislike hate; legal / illegal; valid / invalid; possible / impossible;
compatible / incompatible; correct / incorrect wrong; complete / incomplete; active / inactive;
effective / ineffective; direct / indirect; connect / disconnect; refundable / nonrefundable;
friend / enemy; support / oppose; guilty / innocent; alive / die; male man / female woman;
father / mother; son / daughter; husband / wife; brother / sister; boy / girl; north / south /
east / west; left / right; import / export; upgrade / downgrade; credit / debit; automatic
automatically / manual manually; same similar / different; active / expired suspended; monday /
tuesday / wednesday / thursday / friday / saturday / sunday; weekday / weekend; morning /
afternoon / evening; spring / summer / autumn / winter; economy / business; red / blue / green /
yellow / black / white / grey gray / pink / purple / orange / silver / gold / brown; pending
processing / shipped dispatched / delivered / cancelled canceled / refunded; delayed / cancelled
"""


_UNDONE = """able acceptable affected authorized aware changed clear comfortable common
    confirmed damaged employed expected fair friendly happy healthy helpful important insured
    known lawful likely limited locked necessary opened paid popular protected qualified related
    reliable resolved restricted safe satisfied stable successful suitable supported used usual
    verified willing worn"""


def _opposites() -> dict[str, set[str]]:
    table: dict[str, set[str]] = defaultdict(set)
    for group in [*_OPPOSED.split(";"), *(f"{word} / un{word}" for word in _UNDONE.split())]:
        sides = list(map(stem_set, group.split("/")))
        for side in sides:
            for stem in side:
                table[stem] |= set[str]().union(*sides) - side
    return dict(table)


_OPPOSITES = _opposites()
_FUTURE = stem_set("will ll should expected once when soon due scheduled estimated")
STAGES = stem_set("shipped dispatched delivered refunded processing")


def rivals_of(words: Set[str]) -> dict[str, list[str]]:
    """Each word that would be the opposite of some of these, with those."""
    rivals = defaultdict(list)
    # An order that has shipped will be delivered.
    for stem in sorted(
        _OPPOSITES.keys() & (words if _FUTURE.isdisjoint(words) else words - STAGES)
    ):
        for rival in _OPPOSITES[stem]:
            rivals[rival].append(stem)
    return rivals
