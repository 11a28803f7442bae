"""The verbs of things that can be seen, and their forms."""

from scotoma.grading.captions.graphs.lists import spellings, words

# In a caption, the plain form of these is nearly always the verb.
PLAIN_VERBS = words("""
    accompany add adjust admire adorn advertise aim allow appreciate approach arrange arrive ascend ask
    assemble assist attach attempt attend await bake bask bathe beg begin bend bite blend blow boil bounce
    bring browse build burn bury buy carry carve catch celebrate chase chat cheer chew chop clasp climb
    cling clutch collect complete come compete connect consist consume contain convey crawl create crouch
    cry cuddle dangle decorate deliver demonstrate depart depict descend describe destroy dig dine direct
    dive divide do drag drape draw dribble drift drip eat embed embrace emerge emit emphasize enclose engage
    enhance enjoy enter entertain erect evoke examine explore expose extend fasten feed fetch fill find fix
    flip flow fly focus fold follow forage frolic fry gallop gather gaze get give glide glow go grab grasp
    graze greet grin grind grip grow hang haul have hear help hide hike hit hold hover huddle hug hurl
    identify illuminate imply include indicate inspect install interact join jump jut juggle keep kick kiss
    kneel know laugh lay lead lean leap learn let lick lie lift linger listen locate look loom lunge make
    marry meet melt migrate mingle mount move munch navigate nestle nibble nuzzle observe obscure occupy
    offer operate overlook peek peer perch perform pick play ponder pose pour pray prepare pretend protect
    protrude provide pull push put raise reach read receive recline reflect relax remain remove repair
    represent resemble rest retrieve reveal ride rise roam roll run say scatter see seek sell send separate
    serve sew shake share shave shine shoot show showcase sing sip sit situate sleep smell sniff snuggle
    soak soar speak spell spill split spin sprawl spread squat squeeze stare start stay steer stir stretch
    stroll strike suggest surf surround suspend swim take talk taste teach tell tend think throw tilt toss
    touch tow travel traverse try tuck turn understand use visit wade wag wait walk wander want wash wear
    weave wield win wipe wrestle write yawn yell
""")

# The plain form of these is as often a noun or an adjective.
NOUN_VERBS = words("""
    anchor back balance bat bear bike block bloom board border brace break brush bump camp cap capture cast
    center change charge check clean clear clip close clutter coach coat color comb cook count cover crash
    cross crowd cruise curl curve cut dance dip display dock dot dress drink drive drop drizzle dry dump
    equip exit face fall feature fence fight finish fish fit flank flap flash float flood form frame frost
    garnish gesture glaze grill groom guard guide hand head heap heat herd highlight hook hose house iron
    kayak label land launch leave light line litter load lock lounge lower march mark match milk mix nap
    nurse open pack paddle paint park pass pause pave peel pet photograph picture pile pin pitch place plant
    plate plow plug point poke pop position post practice press print prop pump race rain rear release
    return roast row rub rush sail sample scratch screw seat secure set shade shape shear shelter shield
    shop sign sink skate skateboard ski slice slide slope smile smoke snowboard span speed splash sport spot
    spray sprinkle stack stain stand steam step stick stock stop store strap stream stroke stuff support
    swing tape taxi tear tee text tie top tower track trail train transport trim trot type view wakeboard
    watch water wave wind work wrap
""")

IRREGULAR_PAST = spellings("""
    bend=bent bite=bitten blow=blown,blew break=broken,broke bring=brought build=built burn=burnt buy=bought
    catch=caught come=came dig=dug do=done draw=drawn,drew drive=driven,drove eat=eaten,ate fall=fallen,fell
    feed=fed find=found fly=flown,flew get=got give=given,gave go=gone,went grow=grown,grew hang=hung have=had
    hide=hidden hold=held keep=kept lay=laid lead=led light=lit make=made ride=ridden,rode run=ran see=seen
    show=shown sit=sat sleep=slept stand=stood stick=stuck take=taken,took throw=thrown,threw wear=worn,wore
    write=written tear=torn sling=slung string=strung strew=strewn dress=clad sew=sewn swing=swung sell=sold
""")
UNCHANGED_PAST = words("cut set put spread hit cast split shut")

# These lead to the verb that matters: "trying to catch".
LEADING = words("try attempt prepare begin start get go want pretend learn seem look use about wait")
POSTURES = words("sit stand lay rest walk park lean pose hang perch kneel crouch run")
# These put a thing somewhere and say no more than the preposition does.
PLACING = words("locate situate position see show picture find be appear photograph take capture remain do")
# A thing can do these as well as a creature can.
STATIC = words("""
    hang stick grow cover lead come show contain surround line overlook extend protrude attach say rest lay
    float shine reflect dangle fly depict display
""")
# These make no sense without their object, so a caption cut off after one has not said anything.
TRANSITIVE = words("""
    have wear hold use show contain include carry make take get give put say see do try attempt depict feature
    cover surround fill attach enjoy look go be let provide describe help know understand identify want keep
""")
# What these introduce is opinion and not sight: ", creating a calm atmosphere".
COMMENTING = words("suggest indicate imply evoke convey create emphasize enhance highlight add")
