"""Words that describe a thing."""

from scotoma.grading.captions.graphs.lists import words

COLOURS = words("""
    red orange yellow green blue purple pink brown black white gray grey tan beige silver gold golden maroon
    teal turquoise violet navy cream ivory burgundy magenta lavender aqua bronze khaki crimson cyan indigo
    blond blonde brunette reddish bluish greenish yellowish brownish grayish greyish pinkish whitish purplish
    off-white multi-colored multicolored colorful colourful
""")
SHADES = words("light dark pale deep navy lime royal sky baby olive hot neon forest mint")

SIZES = words("""
    big bigger biggest large larger largest small smaller smallest little tiny huge giant gigantic enormous
    massive immense miniature mini tall taller tallest short shorter long longer wide narrow thick thin
    oversized medium medium-sized vast petite
""")

MATERIALS = words("""
    wood metal glass plastic brick stone concrete cement leather paper cardboard steel iron ceramic
    porcelain marble granite wicker rubber denim wool cotton silk lace fabric cloth tile wire straw dirt
    gravel rock clay chrome brass copper aluminum aluminium tin bamboo hardwood asphalt cobblestone canvas
    mesh vinyl foam styrofoam fur velvet oak stucco crystal stainless_steel wrought_iron chain_link
    barbed_wire nylon
""")

# Nouns that FACTUAL reads as an attribute of the noun that follows.
DESCRIBING_NOUNS = MATERIALS | words("""
    baby adult male female toy chocolate vanilla strawberry cheese pepperoni wii nintendo laptop desktop
    polo passenger cargo jet military army police vintage antique teenage winter summer christmas birthday
    wedding pine palm evergreen double_decker one_way no_parking cross_country flat-screen polka_dot cartoon
    mother ocean
""")

# These are nouns when no noun follows.
NOUN_ADJECTIVES = words("""
    orange light cream square circle round top bottom front back side middle rear left right flat plain
    interior exterior remote giant mini navy rectangle oval public inside outside dark wild calm fancy
    professional individual novel lavender blonde brunette floral
""") - words("round flat calm fancy floral")

ADJECTIVES = (
    COLOURS
    | SIZES
    | NOUN_ADJECTIVES
    | words("""
        able abstract active adorable aerial african airborne alert alive american ancient angry antique
        artificial artistic asian asleep attractive automatic awake bad baggy bald bare barefoot barren
        basic beautiful best blank blurry bold bright british broad bumpy bushy busy calm casual caucasian
        central cheap cheesy chilly chinese choppy chubby circular classic clean clear closed cloudy cold
        comfortable comfy commercial compact complete cool cozy crazy creamy crisp crispy crusty curious
        curly curvy cute cylindrical damp dark darker dead decorative deep delicious dense desolate diagonal
        difficult digital dim dingy dirty distant domestic double dreary dry dual dull dusty early eastern
        easy elaborate elder elderly electric electrical electronic elegant empty english entire european
        evident exotic expensive extra faint fake familiar famous fancy fast fat festive fifth filthy fine
        first flat floppy floral fluffy foamy foggy foreign formal fourth free french fresh friendly frilly
        frosty frothy frozen full fun funny furry fuzzy gentle glossy gloomy goofy good gorgeous gourmet
        grainy grand grassy greasy great hairy half handsome happy hard hazy healthy heavy high higher hilly
        historic hollow homemade horizontal hot hungry icy identical inflatable indian indistinct indoor
        industrial inner intricate italian japanese juicy juvenile last late lazy leafy lighter lively local
        lone lonely loose lovely low lower lush magnetic main majestic mature messy metallic mexican misty
        mobile modern moist mossy muddy murky muscular naked nasty native natural neat neon new nice noisy
        normal nude occasional odd old older open organic oriental ornamental ornate outdoor outer overcast
        overgrown overweight pale partial patchy personal plaid plump plush pointy polar portable pregnant
        present pretty private prominent proud puffy purple quaint quiet rainy rare raw ready real
        rectangular red regular residential retro rich ripe rocky rotten rough round rugged rural rustic
        rusty sad safe sandy scenic scruffy second separate serene serious shady shaggy shallow sharp sheer
        shiny shut sick silly similar simple single skinny sleek sleepy slender slick slight slim slow smoky
        smooth snowy soft solar solid solitary sour spare sparse special spicy spiky stainless stationary
        steep sticky stony stormy straight strange strong sturdy stylish suburban sunny sweet tame tasty
        teen third tidy tight traditional translucent transparent triangular triple tropical turbulent
        typical ugly unclear uneven unique unripe unusual upper upright upscale urban vacant vertical
        vibrant visible vivid warm wavy weird western wet whole windy wiry wispy wooden woolen woolly wooly
        young younger youngest
    """)
)

# Said of a thing, these describe the image or the speaker.
EMPTY_QUALITIES = words("visible present able evident main prominent entire single lone similar unclear full")
