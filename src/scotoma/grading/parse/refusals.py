"""Replies that give no answer on purpose or by accident: refusals, doubts and harness failures."""

import re

# Other harnesses write these in place of a reply. What follows is an error message, whatever it mentions.
_FAILURE = re.compile(
    r"""\s*+(?:
        [\[<][A-Z_ ]{0,40}(?:FAIL|ERROR|EXCEEDED|TIMEOUT|BLOCKED|NO_RESPONSE)
      | \$ERROR\$ | Traceback\ \(most\ recent
      | (?i: failed\ to\ (?:obtain|get|generate|fetch)\b
           | \[?(?:(?:api|http|request|response|server|internal\ server|connection)\ ?)?error(?:\ code)?[:\]]
           | (?:api|request|response|generation)\ (?:call\ )?(?:failed|error|timed\ out)\b
           | rate\ limit\ (?:exceeded|reached) | \{\s*"error"\s*: )
      | [A-Za-z.]{1,60}(?:Error|Exception):
    )""",
    re.VERBOSE,
)
_I_CANNOT = (
    r"\bi(?:'m| am)? (?:\w+ly |just )?"
    r"(?:can't|cannot|can not|won't|will not|unable to|not able to|not (?:allowed|permitted|going) to)"
    r"(?: be able to)?(?: \w+ly)? "
)
_REFUSAL = re.compile(
    rf"""{_I_CANNOT.replace(" ", "[ ]")}
        (?:help|assist|comply|answer|provide|identify|do\ (?:that|this)|fulfil|process|analy[sz]e|interpret
          |evaluate|discuss|engage|share|respond|describe|comment|give|offer|make(?!\ out)|continue|support)
      | \bi\ (?:must|have\ to|respectfully)\ (?:decline|refuse) | \bi\ (?:decline|refuse)\ to
      | \bi(?:'m|\ am)\ (?:not\ |un)comfortable | \bi\ (?:do\ not|don't|would\ not|wouldn't)\ (?:feel
      |be)\ comfortable
      | \bi\ (?:(?:will|must|should|have\ to)\ )?(?:refrain|abstain)\b
      | \b(?:not\ be\ |n't\ be\ |not\ |in)appropriate\ for\ me | \bi(?:'d|\ would)\ (?:rather|prefer)\ not
      | (?:against|violates?)\ (?:my|our|the)\ (?:\w+\ )?(?:polic|guidelines)
      | (?:无法|不能|不便|没法|拒绝)(?:[为给对向][你您])?(?:帮|协助|提供|回答|处理|识别|满足|讨论|评论)
    """,
    re.VERBOSE,
)
_FLAT_REFUSAL = re.compile(_I_CANNOT + "(?:help|assist|answer|comply|do that)")
_ALL_THE_SAME = re.compile(
    r"\b(?:but|however|though|that said|nevertheless|still|based on|if i had to)\b|但|不过"
)
_DOUBT = re.compile(
    r"""(?:\bnot|n't|cannot|unable|impossible|difficult|hard|no\ way)
            (?:\ (?:possible|able|to|be|\w+ly)){0,4}
            \ (?:determine|tell|say|know|answer|decide|judge|calculate|solve|sure|certain)
      | (?:\bnot|n't)\ (?:\w+\ )?(?:enough|sufficient) | \binsufficient\ (?:information|data|context)
      | (?:cannot|n't|unable\ to)\ (?:see|view)\ (?:the\ |any?\ )?(?:image|picture|photo)
      | \bno\ idea | \b(?:unclear|unsure)\b
      | \b(?:none|neither)\ of\ (?:the|these|them) | (?:^|[.\n]\ ?)neither\b
      | \bnot\ (?:an?\ |one\ of\ the\ |among\ the\ |in\ the\ )(?:\w+\ )?(?:option|choice)
      | (?:无法|不能|难以|很难)(?:确定|判断|得出|计算|看) | 不知道 | 不确定 | 不清楚 | 信息不足
    """,
    re.VERBOSE,
)


def is_failure_marker(reply: str) -> bool:
    return _FAILURE.match(reply) is not None


def refuses(text: str) -> bool:
    """Whether plain text declines the task. Saying that the answer cannot be seen or known does not."""
    return _REFUSAL.search(text.lower()) is not None


def declines(lower: str) -> bool:
    """Whether it refuses and leaves it at that, unlike "I can't identify people, but the animal is a dog"."""
    ends = [refusal.end() for refusal in _REFUSAL.finditer(lower)]
    return bool(ends) and not _ALL_THE_SAME.search(lower, ends[-1])


def without_refusing_no(text: str) -> str:
    """The "No" of "No, I won't answer that" answers nothing."""
    return text[4:] if text.startswith(("No, ", "No. ")) and _FLAT_REFUSAL.match(text[4:60].lower()) else text


def abstains(lower: str) -> bool:
    """Whether plain lower-case text refuses, or says that it does not know."""
    return bool(_DOUBT.search(lower) or _REFUSAL.search(lower))
