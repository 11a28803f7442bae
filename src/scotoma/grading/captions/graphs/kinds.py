"""Kinds of nouns that change how a sentence is read."""

from scotoma.grading.captions.graphs.lists import words

PEOPLE = words("""
    person people man woman boy girl child kid lady guy gentleman baby toddler infant adult teenager teen
    youth male female couple family crowd friend mother father mom dad parent son daughter bride groom
    player batter catcher pitcher umpire referee goalie coach athlete team skier surfer skater skateboarder
    snowboarder rider biker cyclist bicyclist motorcyclist driver pilot passenger pedestrian tourist
    spectator audience worker chef cook waiter waitress vendor customer shopper officer policeman fireman
    firefighter soldier student teacher doctor nurse farmer cowboy jockey photographer businessman onlooker
    individual judge trainer owner runner swimmer hiker musician traveler visitor boarder human dude hitter
""")

ANIMALS = words("""
    animal dog puppy cat kitten kitty horse pony cow cattle calf bull ox sheep lamb ram goat pig elephant
    giraffe zebra bear cub bird duck goose swan seagull gull pigeon parrot owl eagle hawk monkey lion tiger
    deer donkey camel rabbit squirrel rhino antelope ostrich penguin
""")
CREATURES = PEOPLE | ANIMALS

CLOTHES = words("""
    shirt t-shirt blouse sweater sweatshirt hoodie jacket coat raincoat blazer vest suit wetsuit snowsuit
    swimsuit bikini dress gown skirt pants trousers jeans shorts slacks leggings overalls uniform jersey
    outfit costume clothes clothing attire gear apparel apron robe pajamas tuxedo hat cap beanie helmet
    headband bandana scarf tie necktie bowtie glove mitten sock shoe boot sneaker sandal heel glasses
    eyeglasses sunglasses goggles mask tank_top polo cardigan parka visor khakis trunks hood
""")

BODY_PARTS = words("""
    head face hair eye ear nose mouth lip tongue tooth beard mustache moustache neck shoulder arm elbow
    wrist hand finger thumb chest waist hip lap leg knee ankle foot toe body skin fur tail mane paw hoof
    horn tusk wing beak feather whisker claw snout belly forehead cheek chin ponytail
""")

# "A car door" is a door that a car has.
WHOLES = words("""
    car bus truck train plane airplane bike bicycle motorcycle boat tree building oven clock shirt tv
""")
PARTS = words("""
    door window wheel tire wing branch leaf handle seat roof screen face sleeve collar pocket headlight
""")
# These say little without the noun before them, which is therefore part of the name: "flower pot".
INCOMPLETE = words("""
    area band bar base board box cabinet can car case center cloth cone controller counter cover dispenser
    door field fixture fountain frame game guard holder lane light line lot machine maker mat meter pad pan
    panel park piece pit player pole post pot rack rail ramp range rest ring room set shade shop sill stand
    stick stop store stump switch engine system top tower tray unit way worker wrap wrapper chip ball bag
""")
SPORTS = words("""
    tennis baseball soccer football basketball hockey golf volleyball badminton rugby ski skate surf
""")
# Before another noun, these only say where it belongs: "kitchen sink".
SETTINGS = words("kitchen bathroom bedroom city hallway")

# "A group of sheep" is about the sheep.
AMOUNTS = words("""
    group bunch lot couple number pair set herd flock pack row line pile stack collection assortment variety
    array series selection cluster bundle heap load ton plenty dozen hundred thousand handful amount kind
    type sort mix mixture body layer range grove clump school team fleet swarm family gathering trio string
    display spread game all some most many each one both any several few none rest area expanse stretch bit
    ray variation style mess thicket bouquet pool bale stand shade portion section slab stalk
""")
# "A slice of pizza" is about the pizza, and says what shape it is in.
PORTIONS = words("""
    piece slice part patch strip half mound scoop wedge loaf sheet chunk statue sculpture figurine roll crowd
""")
HOLDERS = words("""
    bowl cup glass mug bottle jar can box bag basket vase pot pan bucket pitcher container carton crate case
    tub bin barrel jug tube package
""")
SURFACES = words("plate tray platter dish table shelf rack")
ROOMS = words("room kitchen bathroom bedroom office cubicle area restaurant store street field park beach")

PICTURES = words("""
    image picture photo photograph pic snapshot shot view scene closeup close-up screenshot overview
""")
# Nouns that name no thing in the image.
ABSTRACT = words("""
    background foreground backdrop distance atmosphere mood sense moment feeling ambiance ambience setting
    composition perspective focus angle detail description caption quality resolution context information
    appearance presence effect contrast impression thing stuff subject time day daytime night nighttime way
    direction color colour size left right middle center centre midst front top bottom side rear blur noise
    pixel distortion static question answer content view scene closeup close-up ones today row balance dark
""")

# Two nouns, or an adjective or verb and a noun, that are the name of one thing.
NAMES = words("""
    teddy_bear polar_bear panda_bear hot_dog ice_cream french_fry remote_control fire_hydrant fire_truck
    fire_engine stop_sign street_sign street_light street_lamp traffic_light traffic_signal stop_light
    brake_light tail_light light_post light_pole light_bulb light_switch light_fixture lamp_post parking_lot
    parking_meter parking_space cutting_board ironing_board dining_table dining_room dining_area living_room
    living_area waiting_room frying_pan rolling_pin swimming_pool bathing_suit steering_wheel landing_gear
    serving_tray shopping_cart shopping_bag sleeping_bag washing_machine vending_machine sewing_machine
    hang_glider tank_top top_hat bow_tie life_vest life_jacket trash_can garbage_can night_stand
    license_plate video_game orange_juice paper_towel toilet_paper power_line train_track railroad_track
    ski_pole ski_lift ski_slope skate_park skate_ramp place_mat home_plate left_hand right_hand high_chair
    hair_dryer hair_drier water_bottle tennis_racket tennis_ball tennis_court tennis_player baseball_field
    baseball_player soccer_ball school_bus tour_bus tow_truck dump_truck pickup_truck coffee_table end_table
    side_table clock_tower tree_trunk fire_extinguisher picket_fence lawn_chair toilet_bowl toilet_seat
    chopping_block peanut_butter place_setting shower_curtain shower_stall hair_net blow_dryer wine_glass
    shower_head park_bench dvd_player bunk_bed dirt_bike bell_pepper green_bean
""")

ING_NOUNS = words("""
    building ceiling painting drawing railing clothing writing lettering awning icing frosting topping
    dressing bedding flooring siding molding fencing netting lighting opening crossing landing clearing
    setting wedding evening morning earring sibling duckling dumpling pudding stuffing filling seasoning
    scaffolding housing shelving seating marking carving covering carpeting paneling padding piping wiring
    tiling lining stocking gathering meeting landscaping surrounding belonging furnishing sapling tubing
    advertising
""")
