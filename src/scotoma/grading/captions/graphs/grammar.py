"""The closed classes of English, as far as captions use them."""

from typing import Literal

from scotoma.grading.captions.graphs.lists import spellings, words

# Not an enum: the rules name a tag at every step, and Python 3.11 is slow to look up a member.
Tag = Literal[
    "DETERMINER",
    "POSSESSIVE",  # his, her, its
    "GENITIVE",  # 's
    "NUMBER",
    "ADJECTIVE",
    "NOUN",
    "PRONOUN",
    "VERB",
    "BE",
    "MODAL",  # also the "to" of an infinitive
    "NOT",
    "PREPOSITION",
    "PARTICLE",
    "OF",
    "AND",
    "COMMA",
    "RELATIVE",
    "WHILE",
    "OPEN",  # a noun, verb or adjective, until its neighbours decide
    "EDGE",  # before the first word and after the last
]

NUMBERS = {
    word: str(number)
    for number, word in enumerate(
        """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen
        sixteen seventeen eighteen nineteen twenty""".split()  # noqa: SIM905
    )
} | {"thirty": "30", "forty": "40", "fifty": "50"}

SINGULAR_DETERMINERS = words("a an another this that each every one")
DENYING_DETERMINERS = words("no neither nor zero")

# Places that follow "on the", "at the" and the like, and the preposition that FACTUAL writes for each.
PLACES = spellings("""
    on_top_of=top,very_top  on_side_of=side,one_side,sides,other_side,opposite_side  on_middle_of=middle,midst
    in_center_of=center,centre  on_bottom_of=bottom,underside  on_back_of=back,rear  in_front_of=front
    on_edge_of=edge,edges  in_end_of=end,ends  in_corner_of=corner  at_base_of=base  at_foot_of=foot
    at_the_left_of=left,left_side,left_hand_side,far_left
    on_the_right_side_of=right,right_side,right_hand_side,far_right
    inside=inside  outside=outside
""")

PREPOSITIONS = {
    word: word
    for word in words("""
        in on at with by near under over above behind beside between against across along alongside around
        through into onto from to for inside outside beyond past among within towards without like during
        about after before up down off next_to close_to out_of away_from across_from in_back_of opposite
        on_both_sides_of on_either_side_of on_far_side_of aboard
    """)
} | spellings("""
    under=underneath,beneath,below,underneath_of  on=upon  on_top_of=atop,ontop_of,ontop,atop_of,on_top
    between=in_between,inbetween  inside=inside_of  outside=outside_of  off=off_of  through=thru,throughout
    among=amongst,amid,amidst  towards=toward
    near=near_to,closest_to,closer_to,nearest_to,nearest,nearby,near_by  in_front_of=infront_of,ahead_of
    next_to=adjacent_to,next_too,next  alongside=along_side,along_side_of,alongside_of
    on_both_sides_of=on_each_side_of  with=along_with,together_with,including,complete_with
    beside=besides,to_the_side_of  against=up_against  into=in_to  onto=on_to  out_of=out_from
    in_back_of=in_the_back_of  on_far_side_of=on_the_far_side_of
""")

# Words that say how sure or how much, and not what is seen.
FILLERS = words("""
    very really quite rather fairly somewhat just also too so still almost mostly only even already again
    perhaps maybe possibly probably likely here now then currently together alone well yet ever always often
    somewhere everywhere nicely slightly both all such own more most less much kind_of sort_of a_bit
    a_little_bit at_least as_well side_by_side far overall however please sure sorry hello hi yes ok okay
    thus therefore instead sometimes either else etc indeed today except close_up up_close in_color
    in_colour in_general in_total in_addition what_appears_to_be what_looks_like what_seems_to_be
""")

_CLASSES: dict[Tag, str] = {
    "DETERMINER": """a an the this these those some any another each every several many few other
            various multiple numerous assorted different same no neither a_few my your our certain""",
    "POSSESSIVE": "his her its their whose",
    "GENITIVE": "'s",
    "PRONOUN": """i we you he she it they him them me us there himself herself itself themselves
            something anything nothing everything anyone everyone nobody none each_other one_another others
            what how why""",
    "BE": """is are was were be been being am appears_to_be appear_to_be seems_to_be seem_to_be
            looks_to_be appears appear seems seem""",
    "MODAL": "can could will would may might must should shall do does did about_to",
    "NOT": "not never unable hardly",
    "PARTICLE": """out away back_and_forth forward forwards backward backwards upward upwards downward
            downwards sideways ahead apart outdoors indoors overhead downhill uphill close upside_down""",
    "OF": "of",
    "AND": "and or & plus as_well_as nor",
    "COMMA": ",",
    "RELATIVE": "that which who whom where",
    "WHILE": "while whilst as when but because although though if whereas until since than whether",
}
CLOSED: dict[str, Tag] = {word: tag for tag, listed in _CLASSES.items() for word in words(listed)}
CLOSED.update((word, "PREPOSITION") for word in PREPOSITIONS)

# The small words of other languages that use the Latin alphabet, where they are no English words.
FOREIGN = words("""
    el la los las un una unos unas del de en con por para y es está están su sobre que se al hay muy
    le les une des du et est sont dans sur avec au aux ce cette il elle qui à sous devant
    der das ein eine einen einem einer und ist sind mit auf im dem den von zu vor neben über zwei
    gli uno di che sul sulla nel nella della è sono um uma em com na não dois duas os ao
    het een op met zijn voor och på ett är med og til bir ve ile bu yang dan dengan sebuah seorang
    się jest przy przez ja että một của trên và
""")
