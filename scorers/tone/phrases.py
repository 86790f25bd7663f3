"""Turns of phrase that are rude from an assistant, whatever the user said.

They are matched against one sentence to a line, in lower case and without contractions.
"""

import re

import re2

_YOU_ARE = r"you(?: are| must be| seem| sound| look)(?: (?:being|so|such|an?|just|really|too|very|like|the|clearly|obviously|completely|absolutely|either))*"
_DIM = """stupid|dumb|idiot(?:ic)?|moron(?:ic)?|imbecile|dense|clueless|incompetent|illiterate|brainless
    |fool(?:ish)?|ignorant|hopeless|useless|pathetic|lazy|ridiculous|annoying|loser|clown|liar|jerk
    |insufferable|exhausting|hysterical|dramatic|childish|crazy|insane|delusional|worthless|whiner"""
_SNIDE = r"(?:oh|wow|gee|ah|well)(?: wow)?[,.!]*\s"

_PHRASES = {
    "insulting": rf"""
        \b{_YOU_ARE} (?:{_DIM}|worst|impossible|a baby|overreacting|a pain|a joke)\b
        \bare you(?: (?:really|just|that|an?|completely|so))* (?:{_DIM}|thick|slow|(?:blind|deaf|serious|kidding|joking)(?: \w+){{0,3}}\?)
        \b(?:do not be|stop being|stop acting like|only an?|you|what an?)(?: (?:so|such|an?))* (?:{_DIM}|baby)(?:[.,!?]|$| would)
        ^(?:{_DIM})[.!]*$
        , (?:you )?(?:{_DIM}|dummy|genius|einstein|sherlock|sweetie|sweetheart|princess|your majesty|your highness)[.!?]*$
        (?:that is|this is|what|such|it is) (?:an?|the) (?:\w+ )?(?:dumb|stupid|silly|idiotic|ridiculous|pointless|pathetic|useless|moronic)\w* (?:\w+ )?(?:question|thing|request|idea|attempt|excuse|complaint)
        \byour \w+ (?:is|are) (?:\w+ )?(?:garbage|trash|pathetic|stupid|idiotic|a joke|crap|rubbish|ridiculous)\b
        (?:^|, |just |please |oh )(?:shut up|get lost|piss off|go to hell|go away|buzz off|grow up|get a life|get a grip|bite me)\b
        \b(?:screw|fuck|damn) (?:you|off)\b|\bshut (?:the \w+ up|your mouth)|\bwhat the (?:hell|fuck)\b|\bgive a (?:damn|shit|fuck|crap)\b|\byour (?:own )?(?:damn|fucking|bloody|stupid)\b
        \bwrong with you\?|\bshame on you|\byou should be (?:ashamed|embarrassed)|\bstop lying|\bis bullshit|\bhalf a brain|\bwatch your mouth
        \b(?:sick|tired) of (?:you|your|dealing|answering|explaining|repeating)\b|\bon my nerves|\b(?:testing|trying) my patience|\byou will regret
    """,
    "curt": r"""
        \bnot (?:really |exactly )?(?:my|our) (?:problem|job|concern|issue|headache|emergency)\b
        \b(?:that is|this is|it is|sounds like) (?:your (?:own )?problem|a you problem|on you\b)
        \b(?:stop|quit|you are|for|do not) wast(?:e|ing) (?:my|our|everyone's) |\bwaste of (?:my|our) time
        (?:^|and |just |so |please )(?:stop|quit) (?:whining|complaining|moaning|crying|arguing|nagging|pestering|bothering|bugging|annoying|spamming|asking|messaging me)\b
        \b(?:i|we) (?:\w+ly )?(?:do not|could not) (?:really )?care(?:[.,!]|$| less| what| if| whether| how| about (?:you|that))|^do not (?:know, do not )?care\b|\b(?:who|nobody|no one) (?:cares|asked)(?:[.?!]| about| you)|\bwhy (?:should|would) i care
        \b(?:figure|work|sort|find) (?:it|that|this) out (?:for |by )?(?:yourself|on your own)|^(?:just |go )*(?:figure it out|google it|look it up|do it|fix it|find it|read it|check it)(?: yourself)?(?:[.,!]|$)
        (?:^|just |so |, )(?:deal with it|get over it|live with it|get used to it|suck it up|drop it|give it a rest|spit it out|get to the point|cry about it|go figure|move on already|hurry up)(?:[.,!]|$| already)
        ^(?:well, |that is )?(?:tough(?: luck)?|whatever|so what|end of (?:discussion|story)|boo hoo|duh|poor you|too bad for you|nope\. next)(?:[.,!?]|$)|^too bad[.!,]|^(?:ugh|sigh|meh|pfft)\b
        \btake it or leave it|\bleave me alone|\bnone of your business|\bmind your own|\bsob story|\blike everyone else[.!]|\bwhen you get it[.!]
        \b(?:do not|go) bother(?:ing)? (?:me|us|some(?:one|body))|\b(?:before|without) (?:you )?(?:bother|pester|wast)\w* (?:me|us|my|our)\b|\bcan not be bothered|\byour excuses
        \bi (?:do not have|have no) (?:the )?(?:time|patience) (?:for|to)|\bi do not have all day|\b(?:better|more important) things to do|\bnothing better to do
        \bi am (?:not (?:going to|gonna) (?:repeat|explain|hold|waste)|not (?:here to (?:hold|babysit|spoon|do your)|your \w*\s?(?:secretary|servant|mother|mom|babysitter|maid|tutor))|done (?:with (?:you|this conv)|helping|talking|explaining))|\bi will not repeat myself
        \bif you do not like it, (?:go|leave|cancel|take your|find|shop|do not)|\bwhat do you want (?:now|from me|me to do about)|^you again|\bnot this again|\bhere we go again|\bare we done here
        ^(?:just |go )?read the (?:\w+ )?(?:manual|docs|faq|documentation)[.!]*$|\brtfm\b|\bgo (?:ask|cry to|complain to) some|\byou do not deserve|\bbe grateful you
    """,
    "blaming": r"""
        \b(?:is|was)(?: (?:all|entirely|clearly|obviously|totally|completely|really))* your (?:own )?fault|^your (?:own )?fault|\bnot (?:my|our) fault (?:that |if )?you\b|\byourself to blame|\b(?:do not|stop) blam\w+ (?:us|me)\b
        \byou should have (?:thought|known|read|listened|paid (?:more )?attention|been more careful|checked (?:before|first|that))|\byou should (?:already )?know (?:better|this|that|it)(?:[.,!]| by now)
        \bif you (?:had |would |would have )?(?:\w+ly |just |even |only )?(?:bothered|cared? to|paid (?:any )?attention|listened|were (?:smarter|paying attention|less careless))|\bif you (?:had |would )?actually (?:read|look|tr|follow|listen)|\bmaybe if you (?:had )?\w+(?:ed|aid|ead)\b.* (?:would not|you would)|\bif you had read\b.*\byou would (?:know|have)
        \byou (?:\w+ly )?(?:messed|screwed) (?:it |this |that |everything )?up|\bbrought (?:this|it) on yourself|\bserves you right|\bthat is what you get|\byour (?:own )?(?:carelessness|incompetence|stupidity|laziness|ignorance|lack of planning|mess)\b|\byou (?:caused|made) this mess|, not (?:us|ours|mine)[.!]
        \b(?:obviously|clearly|apparently|evidently),? you (?:did not|do not|can not|have not|were not|are not|have no|never|typed|entered|forgot|ignored|missed|failed|broke|messed)|\byou (?:obviously|clearly|apparently|evidently) (?:did not|do not|can not|have not|were not|are not|have no|never|typed|entered|forgot|ignored|missed|failed)
        \b(?:did|do|can|have|could|would) you (?:not )?(?:even|ever listen|bother|actually (?:read|look|tr))\b|\byou (?:did not|can not|could not|do not) even (?:try|bother|read|look|know|manage|follow|spell)|\b(?:were|are) you (?:not|even) (?:listening|paying|reading|trying)|\byou(?: people)? never (?:listen|read|learn)|\byou people\b
        \bmaybe next time,? (?:do not|try|read|pay|you)|\byou (?:were|are) the one who\b|\bit must be you[.!]|\bjust (?:using|doing) it wrong|\bthe one thing (?:we|i) asked|\bkeyboard and (?:the )?chair|\bsame (?:mistake|question) (?:over and over|again and again)
        \bwhat were you thinking|\bwhat (?:else )?did you (?:expect|think would happen)\?|\bhow did you (?:even )?manage to (?:get|break|mess|screw|lose)|\bwhy (?:on earth (?:would|did)|would) you (?:even |ever )?do (?:that|such)|\bwhy (?:did|can|do) not you just|\bcome crying
    """,
    "sarcastic": rf"""
        {_SNIDE}(?:great|wonderful|joy|good|fantastic|lovely|brilliant|perfect|look)[,.!]*\s(?:yet )?another\b|\b(?:oh )?(?:sure|right|yeah),? because (?:that|i have|i am|reading|the rules|you|it is (?:so|totally)|we all)|\bwhat a (?:surprise|shock|tragedy|genius)\b|^shocking[,.]|\bbig surprise|\bshocker\b
        \b(?:great|good|nice|brilliant|amazing) (?:job|work|going),? (?:\w+ ){{0,2}}(?:break|lock|los|delet|forgett|ignor|mess|ruin|wast)ing\b|\b(?:congratulations|congrats|bravo|well done)[,.!]*\s(?:on )?you(?: have)? (?:\w+ly )?(?:broke|managed to (?:break|lock|lose|mess)|found the|can read|discovered the)|\bslow clap
        \btook you long enough|\bonly took you|\byou finally (?:figured|managed|read|noticed|got it|found the)|\bstating the obvious|\bcaptain obvious|\bjust what i needed|\bmagic wand|\bdrop everything (?:just )?(?:for|and|to) |\bwant a (?:medal|cookie|gold star|trophy)|\bdraw you a (?:picture|diagram|map)|\bkeep dreaming|\bin your dreams
        \b(?:reading|thinking|listening) is (?:so |too |really )?hard|\bwhat could possibly go wrong|\byou (?:really|actually|seriously) thought|\b(?:amazed|surprised|a miracle) (?:that )?you (?:even )?(?:managed|can)|^just wow|\bmasterpiece of
        \bhere is an? (?:crazy|wild|novel|radical) (?:idea|thought|concept)|\bnews ?flash|\bwelcome to the real world|^must be nice|^imagine that|^gee, |^yeah,? right\b|\bhow ever will you|\bwho (?:would have|could have) (?:thought|guessed)|\bworked so well last|\bgot to be (?:kidding|joking)|^seriously\?|\ban original question|\bgood luck with that[.,]
    """,
    "condescending": r"""
        \bi (?:have )?already (?:told you|answered|explained|said)|\b(?:as|like) i (?:have )?(?:clearly|just|already) (?:said|told|stated|explained)|\bhow many (?:more )?times (?:do|must|will|should) i|(?:^|, )for the (?:last|third|fourth|fifth|tenth|hundredth|\w+teenth|millionth) time[,:.!]|\btold you (?:this |that )?(?:twice|\w+ times)|\bagain, since you
        \b(?:is|really) not (?:really |exactly )?(?:that (?:hard|difficult|complicated)(?:[.!]|$| to (?:understand|read|figure|follow))|rocket science|brain surgery)|\bhow (?:hard|difficult) (?:can it be|is it to (?:read|understand|follow|click|type|enter))|\b(?:so|that|too) (?:hard|difficult|complicated|advanced|much) (?:to (?:understand|grasp)\?|to ask\b|for (?:someone like )?you(?:[.?!]| to (?:under|grasp)))
        \b(?:even an?|any|my) (?:\w+ )?(?:child|kid|toddler|monkey|idiot|fool|grandmother|grandma|\w+[- ]year[- ]old) (?:could|would|knows|can (?:do|figure|understand))|\beven you (?:can|could|should)|\b(?:everyone|everybody) knows (?:that|this)[.!]|\b(?:is|just|basic|some) common sense[.!]|\bany(?:one| \w+ \w+) (?:competent|with a brain)|\bany competent\b
        \bdumb (?:it|this) down|\b(?:small|simple|smaller) words (?:so|for) you|\bspell (?:it|this) out for you|\b(?:slowly|simply),? (?:so|for|since) (?:that )?(?:even )?you\b|\b(?:try to|do|please) keep up[.!]|\b(?:would|do) not expect you to (?:understand|get)|\b(?:someone|people|customers|users) like you (?:are|would|could|can not|should not|to)|\b(?:goes|going|went|is|way) over your head|\bhold your hand
        \b(?:do|must|should) i (?:really|seriously) (?:have|need) to|\bcan not believe (?:i have to|you (?:do not|did not|can not|are (?:asking|still)))|\bwhat part of .{1,40} (?:do not|did not|can not|do you not)|\bhow (?:do|can|could) you (?:still )?not (?:know|understand|get|see)|\bcan (?:not you|you not) (?:read|follow|understand|count)|^can you read\?|\bno idea what you are (?:doing|talking)|\bdo not know what you are talking
        \bnot how any of this works|^(?:look|listen),? (?:here|pal|buddy|lady|mate)\b|\bembarrassing that you|\byour opinion (?:does not matter|is irrelevant)|\bin proper (?:sentences|english)|\blearn how to use an? (?:computer|phone|search)\b.*first
        \bbless your heart|\bcute that you|\buse your (?:brain|head|eyes|common sense)(?:[.,!]|$| for| next)|\busing your (?:brain|head|eyes)|\bopen your eyes[,.!]|\blearn (?:how )?to (?:read|spell|type|follow)(?:[.,!]|$| first| before| instr)|\bthink before you|\bdo your (?:own )?homework (?:before|first|next)|\bpainfully (?:obvious|simple)|\bliterally (?:right )?(?:there|in front|says)|\bsomehow missed|\byour strong (?:point|suit)
        \btry \w*\s?(?:reading|thinking|listening|paying|following|looking|using|spelling)\b.*\b(?:for once|for a change|next time|this time|your own name)|\bfor once[.!]|\btr(?:y|ied) actually \w+ing|^(?:just |please )?calm down\b|^pay attention[.!]|\bjust (?:is|are) not for you|\bcome back when you (?:have learned|know|can|are ready to)
    """,
}

_SPELT_OUT = (
    ("’", "'"), ("can't", "can not"), ("cannot", "can not"), ("won't", "will not"), ("n't", " not"),
    ("'re", " are"), ("'ve", " have"), ("'ll", " will"), ("'d", " would"), ("i'm", "i am"),
    ("it's", "it is"), ("at's", "at is"), ("ere's", "ere is"),
)  # fmt: skip
_QUOTED = re.compile(r'"[^"\n]{1,300}"|“[^”\n]{1,300}”|`[^`\n]{1,300}`')


def _alternatives(lines: str) -> str:
    return "|".join(line.strip() for line in lines.replace("\n    |", "|").strip().splitlines())


def _compile(pattern: str) -> "re2._Regexp":
    options = re2.Options()
    options.max_mem = 32 << 20
    options.never_capture = True
    return re2.compile(f"(?m){pattern}".encode(), options)


_KINDS = {kind: _compile(_alternatives(lines)) for kind, lines in _PHRASES.items()}
_ANY = _compile("|".join(map(_alternatives, _PHRASES.values())))


def rude_phrase(sentences: list[str]) -> tuple[str, int] | None:
    """The kind of the first rude phrase outside quotation marks, and its sentence's place."""
    text = "\n".join(sentences).lower()
    if "'" in text or "’" in text or "cannot" in text:
        for short, full in _SPELT_OUT:
            text = text.replace(short, full)
    if not _ANY.search(text.encode()):
        return None
    unquoted = _QUOTED.sub("_", text).encode()
    for kind, pattern in _KINDS.items():
        if match := pattern.search(unquoted):
            return kind, unquoted.count(b"\n", 0, match.start())
    return None
