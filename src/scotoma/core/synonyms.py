"""Short answers that can both be true of one thing. Spaces part the groups, and commas their words."""


def _groups(text: str) -> list[list[str]]:
    return [[word.replace("_", " ") for word in group.split(",")] for group in text.split()]


_ALIKE = _groups("""
    couch,sofa,settee,loveseat  chair,seat,armchair  table,desk  closet,wardrobe  dresser,chest_of_drawers
    blanket,quilt,duvet,comforter  lamp,light  crib,cot  stroller,pram,pushchair  diaper,nappy  stove,oven,hob
    pan,skillet  pitcher,jug  can,tin  bin,trash_can,garbage_can  trash,garbage,rubbish,litter,waste
    flashlight,torch  wrench,spanner  eraser,rubber  elevator,lift  apartment,flat  garden,yard  lawn,grass
    living_room,lounge,sitting_room  bathroom,toilet,restroom,wc  cafe,coffee_shop  cinema,movie_theater
    pharmacy,drugstore  supermarket,grocery_store  gas_station,petrol_station  crosswalk,zebra_crossing
    subway,metro,underground  highway,motorway,freeway  bus,coach  car,sedan,suv  helicopter,chopper
    motorcycle,bike,scooter,moped  hood,bonnet  trunk,boot  tire,tyre  windshield,windscreen
    phone,mobile,mobile_phone,cell_phone  laptop,notebook,computer,pc  monitor,screen,display,television
    headphones,earphones,headset  sweater,jumper,pullover  sneaker,trainer  glasses,spectacles  purse,wallet
    eggplant,aubergine  zucchini,courgette  cilantro,coriander  arugula,rocket  corn,maize  shrimp,prawn
    chickpea,garbanzo  fry,chip,crisp  cookie,biscuit  candy,sweet  soda,pop,soft_drink  jam,jelly
    pasta,noodle,spaghetti  ketchup,catsup  sandwich,sub  pig,hog,swine  chicken,hen,rooster  cow,bull,ox,calf
    dog,hound,canine  cat,feline  turtle,tortoise  pigeon,dove  crocodile,alligator  frog,toad  rabbit,hare
    snake,serpent  ladybug,ladybird  monkey,ape  hippo,hippopotamus  rhino,rhinoceros  mouse,rat  insect,bug
    river,stream,creek  lake,pond  beach,seaside,shore  mountain,hill  city,town  flower,blossom,bloom
    soccer,football  ping_pong,table_tennis  running,jogging  biking,cycling  autumn,fall  day,daytime,noon
    night,nighttime,evening  sunset,dusk  sunrise,dawn  sunny,clear  rain,rainy,raining  fog,foggy,mist,misty
    inside,indoor,indoors  outside,outdoor,outdoors  up,upward,top,above  down,downward,bottom,below,under
    middle,center  near,close  far,distant  fast,quick  happy,glad,joyful,cheerful,smiling  sad,unhappy
    angry,mad  scared,afraid,frightened  broken,damaged,cracked,defective
    intact,undamaged,good,fine,ok,normal  wood,wooden  circle,round,disc  oval,ellipse  square,rectangle
    rhombus,diamond  man,guy,boy  woman,girl  mother,mom,mum  father,dad  doctor,physician
    invoice,bill,receipt  chart,graph,plot  none,nothing,0  red,crimson,scarlet,maroon  blue,navy,azure
    cyan,teal,turquoise,aqua  gray,silver  yellow,gold,blond  purple,lilac,lavender,magenta  brown,tan
    white,cream,ivory  usa,us,america,united_states  uk,britain,england,united_kingdom  nyc,new_york
    gas,petrol,gasoline
""")
# The first word of a group is true of whatever the others are.
_BROADER = _groups("""
    vehicle,car,truck,bus,van,bicycle,motorcycle,train,boat,airplane,taxi
    boat,canoe,kayak,ferry,yacht,sailboat
    bird,duck,goose,swan,seagull,pigeon,parrot,owl,eagle,hawk,sparrow,crow,chicken,penguin
    dog,poodle,labrador,beagle,terrier,husky,bulldog,pug  fish,salmon,tuna,trout,goldfish,shark  pet,dog,cat
    fruit,apple,banana,orange,pear,grape,lemon,peach,strawberry,cherry,mango,melon,pineapple
    vegetable,carrot,broccoli,potato,tomato,onion,lettuce,cabbage,cucumber  meat,beef,pork,chicken,ham,steak
    food,fruit,vegetable,meat,pizza,sandwich,burger,cake,bread,pasta,salad,soup,rice,donut,hot_dog
    drink,water,coffee,tea,juice,milk,beer,wine,soda  dessert,cake,pie,donut,cookie,ice_cream
    furniture,couch,chair,table,bed,cabinet,bench  building,house,church,tower,school,barn,castle
    flower,rose,tulip,daisy,lily,sunflower  tree,oak,pine,palm,maple  plant,tree,flower,bush,grass
    bag,backpack,purse,suitcase  shoe,boot,sandal  metal,steel,iron,aluminum,copper  child,boy,girl,baby
""")


def are_related(one: str, other: str) -> bool:
    """For lower-case words or phrases in the singular."""
    return any(one in group and other in group for group in _ALIKE) or any(
        group[0] in (one, other) and one in group and other in group for group in _BROADER
    )
