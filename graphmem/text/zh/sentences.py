"""Chinese sentence and clause boundaries."""

SENTENCE_END_PATTERN = r'[。！？][。！？”’」』）"]*\s*'
CLAUSE_SEPARATORS = "，；、："
# A space between two Han characters is often typed instead of a comma.
CLAUSE_BOUNDARY_PATTERN = r"[，；]|(?<=\p{Han})(?:[,;.!?]|\s+(?=\p{Han})|(?=而且|但是|不过|还有|另外|然后|因为|所以))"
