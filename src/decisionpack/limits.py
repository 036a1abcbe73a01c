"""The stated limits. `docs/formats.md` lists them for users."""

# Set by the Decision Pack.
MAX_RETRIES = 3
MAX_TOKENS = 16_384
QUESTIONS_PER_SITTING = 100
MIN_OPTIONS = 2
MAX_OPTIONS = 5
MACHINE_SECONDS = 600

# Our own, far above real use, so that a runaway generator is refused instead of filling memory.
MAX_FILE_BYTES = 32 * 1024 * 1024
MAX_DOCUMENT_BYTES = 2 * 1024 * 1024
MAX_NESTING = 64
MAX_JSON_CONTAINERS = 500_000
MAX_ITEMS = 100_000
MAX_TEXT_CHARACTERS = 100_000
MAX_PROMPT_BYTES = 1024 * 1024
MAX_PROMPTS_PER_CALL = 100

# Hosts give up on a tool call after 60 s, and move a result of over 8 KB out of the model's sight.
MAX_TOOL_WAIT_SECONDS = 45
MAX_PAGE_BYTES = 7_500

# A review. A part is what one model reads at once, about 75,000 tokens of English.
MAX_PART_BYTES = 300_000
MAX_REPLY_BYTES = 1024 * 1024
MAX_POINTS = 100
MAX_QUOTES = 8

# A judge's assignment. Hosts show a model about 25,000 tokens of one result.
MAX_DECISIONS_JUDGED = 40
MAX_JUDGED_CHARACTERS = 70_000
MAX_CHOICES = 3

# What one reading of a project may propose, since a person confirms it in one sitting.
MAX_PROPOSALS = 45
MAX_CORE_PROPOSALS = 12
MAX_ORDER_CHARACTERS = 200

# A question's thread.
MAX_MESSAGES = 100
MAX_MESSAGE_CHARACTERS = 5000
