COLOURS = frozenset("red orange yellow green blue purple pink brown black white gray grey".split())
SIZES = frozenset("big large small little tiny huge tall short long".split())
