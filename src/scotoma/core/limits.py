"""The largest input that is accepted. Anything over a limit is refused quickly, by name."""

MAX_PIXELS = 256_000_000
MAX_PICTURES = 64
MAX_OPTIONS = 26
MAX_TEXT_BYTES = 2**20
MAX_BASE64_BYTES = 128 * 2**20
MAX_JSON_DEPTH = 100
MAX_PAGES = 10_000

# To open a PDF, or to draw one of its pages.
MAX_PAGE_SECONDS = 10.0  # of CPU time
MAX_PAGE_MEMORY = 1536 * 2**20

# For a hosted model's reply, and for the file of a batch job's replies.
MAX_REPLY_BYTES = 64 * 2**20
MAX_BATCH_BYTES = 2**30

# For one image's URL.
MAX_FETCH_BYTES = 64 * 2**20
MAX_FETCH_SECONDS = 30.0
MAX_REDIRECTS = 5

# A workbook or a Parquet file may grow to so many times its size. However small, it may unpack to the
# first of these sizes, and to the second once each repeated value is written out.
MAX_GROWTH = 100
MAX_UNPACKED_BYTES = 128 * 2**20
MAX_EXPANDED_BYTES = 512 * 2**20
