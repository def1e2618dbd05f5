"""Chinese grammatical cues. Folded text is in simplified characters."""

import re

from graphmem.text.protocol import CuePatterns

CUE_PATTERNS = CuePatterns(
    pleasantry=(
        r"[你妳您]们?好|大家好|哈[啰喽罗]|嗨|嘿|早上好|中午好|下午好|晚上好|[早午晚]安|在[吗么]|好久不见"
        r"|最近(?:怎么样|好吗|如何)|谢谢|多谢|感谢|好的|好啊|收到|没事|再见|拜拜|哈哈+|呵呵|嗯+|^[早好]\b"
    ),
    personal=r"(?<![给帮诉])我",
    about_assistant=(
        r"[你妳您].{0,6}(?:推荐|建议|说|提|告诉|给|写|讲).{0,3}[了过的]"
        r"|[你妳您](?:之前|上次|刚才|刚刚|以前|昨天|的建议|的推荐)"
    ),
    asks_when=r"什么时候|何时|多久|哪一?[天年]|几[月号点]",
    asks_past=r"以前|之前|曾经|过去|原来|原本|从前|当时|[住做待去]过",
    continuation=r"^那|呢\W*$",
    anaphora=r"[他她它牠]|那[个里边]",
    forget_request=r"请|帮我|忘[掉记了]|删[掉除]|关于|有关|所有|一切|的事情?|记忆|我(?:说|提)[过到]",
)

_TIME_EXPRESSION = re.compile(r"[昨今明前后][天晚]|[上下这]个?(?:周|星期|礼拜|月)|[去今明]年|最近|刚|[天周月年]前")


def count_first_person_pronouns(folded_text: str) -> int:
    return folded_text.count("我")


def has_time_expression(folded_text: str) -> bool:
    # This runs on every recall candidate, and `isascii` takes constant time.
    return not folded_text.isascii() and _TIME_EXPRESSION.search(folded_text) is not None
