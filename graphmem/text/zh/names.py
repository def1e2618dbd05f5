"""Patterns for filtering the Chinese names that a recognizer proposes. They match simplified characters."""

import regex

_SURNAMES = (
    "王李张刘陈杨黄赵吴周徐孙马朱胡郭何林罗高郑梁谢宋唐许韩邓冯曹彭曾肖田董潘袁蔡蒋余于杜叶程魏苏吕丁任卢姚沈钟姜崔谭陆范汪廖"
    "贾夏韦傅方邹孟熊秦邱江尹薛阎段雷侯陶史黎贺顾毛郝龚邵钱戴严孔汤赖洪萧庄詹游施翁简柯颜温纪卓倪俞乔殷"
)

WELL_FORMED_NAME = regex.compile(r"\p{Han}{2,14}")
# A surname with a given name, or a nickname such as 小王.
PERSON_NAME = regex.compile(rf"(?:[{_SURNAMES}]|欧阳|司马|诸葛|上官)\p{{Han}}{{1,2}}|[小阿老]\p{{Han}}")
NON_PERSON_FINAL_CHARACTERS = "路道街馆店井园区市"
PLACE_SUFFIX = regex.compile("(?:[国省市县区镇村州岛山湖河江海湾谷路街寺桥港站]|公园|广场|机场)$")
ORGANIZATION_SUFFIX = regex.compile("(?:公司|集团|银行|证券|大学|学院|中学|小学|医院|协会|研究所|博物馆)$")
