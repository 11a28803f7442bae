"""Words that two people would use for the same sight. Each entry gives the usual one first."""

from scotoma.grading.captions.graphs.lists import spellings, words

_OBJECTS = spellings("""
    person=people,human,individual  man=gentleman,male,dude  woman=lady,female  child=kid,youngster
    baby=infant,toddler  teenager=teen  cyclist=bicyclist,biker  skateboarder=skater  chef=cook
    policeman=police_officer,cop  firefighter=fireman  spectator=onlooker  dog=puppy,pup,doggy
    cat=kitten,kitty  cow=cattle  rabbit=bunny  seagull=gull  horse=pony  sheep=lamb
    airplane=plane,aeroplane,aircraft,airliner,jet,jetliner  bicycle=bike  motorcycle=motorbike
    car=automobile,auto  taxi=cab,taxicab  truck=lorry  tram=streetcar,trolley  boat=ship,vessel
    train=locomotive  road=street,roadway  sidewalk=pavement,walkway  path=trail,pathway  highway=freeway
    track=railway,railroad,train_track,railroad_track  runway=airstrip  dock=pier,jetty
    parking_lot=car_park  traffic_light=traffic_signal,stop_light,stoplight
    street_light=streetlight,street_lamp,lamp_post,lamppost  pole=post  store=shop  house=home
    stair=staircase,stairway,step  ocean=sea  shore=shoreline,coast,seashore  field=meadow,pasture
    forest=woods,woodland  hill=hillside  rock=stone,boulder  bush=shrub  yard=backyard  couch=sofa
    television=tv,tv_set,television_set  refrigerator=fridge  stove=range,stovetop,cooker
    counter=countertop,worktop  cabinet=cupboard  rug=carpet  curtain=drape  pillow=cushion
    bathtub=tub,bath  bathroom=restroom,washroom,lavatory  toilet=commode  sink=basin,washbasin  faucet=tap
    bookshelf=bookcase  trash_can=garbage_can,trashcan,wastebasket,dustbin  night_stand=nightstand
    phone=cellphone,smartphone,telephone  remote=remote_control,controller  hair_dryer=hair_drier,hairdryer
    picture=photo,photograph,image  suitcase=luggage,baggage  purse=handbag  backpack=rucksack,knapsack
    umbrella=parasol  cup=mug  plate=dish,platter  donut=doughnut  hot_dog=hotdog  burger=hamburger
    fry=french_fry  vegetable=veggie  food=meal  racket=racquet  frisbee=disc  glove=mitt  teddy_bear=teddy
    statue=sculpture  hat=cap  jacket=coat  pants=trousers,slacks  shirt=t-shirt  tie=necktie
    glasses=eyeglasses,spectacle  shoe=sneaker  clothes=clothing,attire,apparel  mustache=moustache
""")

# A hot dog is no dog.
NOT_THEIR_HEADS = words(
    "hot_dog teddy_bear ice_cream home_plate license_plate tank_top train_car toilet_bowl"
)

_ATTRIBUTES = spellings("""
    gray=grey  gold=golden  blond=blonde  purple=violet  tan=beige  dark_blue=navy,navy_blue
    colorful=colourful,multi-colored,multicolored  large=big,huge,giant,gigantic,enormous,massive,immense
    small=little,tiny,mini,miniature  larger=bigger  old=older,elderly,aged
    vintage=antique,retro,old_fashioned  young=younger,youthful  metal=metallic  concrete=cement
    grassy=grass  snowy=snow  sandy=sand  tiled=tile  round=circular  dirty=filthy,grimy
    messy=cluttered,untidy  neat=tidy  busy=crowded  cloudy=overcast  pretty=beautiful,lovely  cute=adorable
    furry=fluffy,fuzzy  closed=shut  open=opened  empty=vacant  sleeping=asleep,napping  laying=lying
    sitting=seated  smiling=grinning  slice=piece  stuffed=plush
""")

_VERBS = spellings("""
    hold=carry,grip,grasp,clutch  look=stare,gaze,peer  walk=stroll  sleep=nap  eat=munch,nibble  hit=strike
    throw=toss  jump=leap  fly=soar  cut=slice  talk=speak,chat  pull=tow,haul  attach=fasten,connect
    drive=travel  hug=embrace  smell=sniff  sit=perch
""")
_PREPOSITIONS = spellings("""
    on=on_top_of,onto  in=inside,within,into  next_to=beside,near,by,close_to,alongside  above=over
    behind=in_back_of  on_middle_of=in_center_of
""")
_RELATIONS = spellings("have=with,contain watch=look_at ride=ride_on eat=graze_on")


def usual_object(name: str) -> str:
    return _OBJECTS.get(name, name)


def usual_attribute(attribute: str) -> str:
    return _ATTRIBUTES.get(attribute, attribute)


def usual_relation(relation: str) -> str:
    if relation in _PREPOSITIONS:
        return _PREPOSITIONS[relation]
    verb, _, preposition = relation.partition(" ")
    usual = f"{_VERBS.get(verb, verb)} {_PREPOSITIONS.get(preposition, preposition)}".strip()
    return _RELATIONS.get(usual, usual)
