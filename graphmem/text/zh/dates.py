"""Chinese time expressions. Folded text is in simplified characters."""

from graphmem.text.protocol import DatePatterns, DateVocabulary

DATE_VOCABULARY = DateVocabulary(
    months={},  # months are numbered
    month_parts={"初": 0, "上旬": 0, "中旬": 1, "下旬": 2, "底": 2, "末": 2},
    season_start_months={"春": 3, "夏": 6, "秋": 9, "冬": 12},
    weekdays={"一": 0, "二": 1, "三": 2, "四": 3, "五": 4, "六": 5, "日": 6, "天": 6},
    units={"天": "day", "周": "week", "星期": "week", "礼拜": "week", "周末": "weekend", "月": "month", "年": "year"},
    offsets={"上上": -2, "上": -1, "这": 0, "本": 0, "下": 1, "下下": 2, "前": -2, "去": -1, "今": 0, "明": 1},
    day_offsets={
        "大前天": -3,
        "前天": -2,
        "昨天": -1,
        "昨晚": -1,
        "昨日": -1,
        "明天": 1,
        "明晚": 1,
        "后天": 2,
        "今天": 0,
        "今晚": 0,
        "今早": 0,
        "今日": 0,
    },
    last_weekday_is_most_recent=False,
)

_NUMBER = r"(?:\d{1,3}|[一二两三四五六七八九十]{1,3})"
_YEAR = r"(?:(?P<year>(?:19|20)\d\d|[一二][〇零九][〇零一二三四五六七八九]{2}) ?|(?P<offset>[前去今明]))年"
_MONTH = rf"(?:{_YEAR}的? ?)?(?<![\d第])(?P<month>{_NUMBER}) ?月"
# The lookbehind excludes 上 and 下 at the end of another word, as in 晚上 and 一下.
_OFFSET = r"(?<![早晚马以身网线加赶]|一(?=下))(?P<offset>上上|下下|[上这本下])一?个?"
_UNIT = r"个?(?P<unit>天|周|星期|礼拜|(?<=个)月|年)"

DATE_PATTERNS = DatePatterns(
    day=[rf"{_MONTH} ?(?P<day>{_NUMBER}) ?[日号]"],
    month=[rf"{_MONTH}份?(?P<month_part>{'|'.join(DATE_VOCABULARY.month_parts)})?"],
    relative_month_or_season=[],  # the offset belongs to the year, as in 去年夏天, which `season` matches
    season=[rf"(?:{_YEAR}的?)?(?P<season>[春夏秋冬])[天季]"],
    recent_duration=[rf"(?:最近|过去|近|这|前(?=[几两]))的?(?P<count>{_NUMBER}|几){_UNIT}"],
    units_ago=[rf"(?<!\d)(?P<count>{_NUMBER}|几) ?{_UNIT}[之以]?前"],
    weekday=[rf"(?:{_OFFSET})?(?<![每一两])(?:周|星期|礼拜)(?P<weekday>[一二三四五六日天])(?![起共直])"],
    relative_unit=[rf"{_OFFSET}(?P<unit>周末|周|星期|礼拜|月)"],
    relative_day=list(DATE_VOCABULARY.day_offsets),
    year=[_YEAR],
)
