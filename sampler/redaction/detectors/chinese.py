"""Chinese text, which has neither capitals nor spaces. Japanese and Korean share its cues."""

import re
from collections.abc import Iterator

from sampler.redaction.detectors.detector import Detector
from sampler.redaction.spans import Kind, Span
from sampler.redaction.view import View

_SURNAME = (
    "(?:欧阳|司马|上官|诸葛|[王李张刘陈杨黄赵吴周徐孙马朱胡郭何林罗郑梁谢宋唐许韩邓冯曹彭曾肖田董潘袁蔡蒋"
    "余于杜叶程魏苏吕丁任卢姚沈钟姜崔谭陆范汪廖石金韦贾夏付傅方邹熊白孟秦邱侯江尹薛闫阎段雷龙黎史陶贺毛"
    "郝顾龚邵万覃武钱戴严莫孔向常汤康易乔赖文高施洪辛柯庄温倪俞章鲁葛聂殷翟岳齐涂祝焦柳梅纪童欧裴"
    "張劉陳楊黃趙吳孫馬羅鄭謝許韓鄧馮蕭蔣葉蘇呂盧鍾譚陸賴])"
)
# Surnames that seldom start an ordinary word, and characters that are common in given names.
_CLEAR_SURNAME = (
    "[王李张刘陈杨赵吴徐孙朱胡郭罗郑梁宋唐韩邓冯曹彭肖董潘袁蔡蒋杜魏吕卢姚沈"
    "崔谭汪廖贾邹孟秦邱侯尹薛郝龚邵張劉陳楊趙吳孫鄭]"
)
_GIVEN = (
    "[伟芳娜秀英敏静丽强磊军洋勇艳杰娟涛明超兰霞平刚桂华建文玉萍红梅鹏辉玲飞宇浩凯健俊帆旭宁林欣佳婷雪"
    "琳晶倩慧莹颖璐丹瑞斌波峰亮龙志海晓小春国金凤云燕荣东成鑫博轩涵梓怡子雨思嘉诗琪晨阳泽睿豪昊天雅美"
    "淑珍莉彬兵坤利畅柳楠婕璇瑜洁冬秋庆德永忠祥福振新卫民立良光毅锋翔薇蕾悦彤妍萱瑶馨茜菲芬琴香翠三四偉麗]"
)
_STOP = "的是在和与了我你他她们请想要已把被给说于为吗呢啊就也都还有这那电手身邮住来先女今昨订"
_ANY_GIVEN = f"[^\\W\\da-zA-Z_{_STOP}]"
_TITLE = "先生|女士|小姐|老师|医生|经理|教授|同学|律师|主任|博士|师傅"
_NAME_CUE = "我叫|名叫|他叫|她叫|姓名|名字|联系人|收件人|收货人|持卡人|申请人|负责人|户名"
_ROLE = "我是|客户|用户|患者|员工|乘客|尊敬的|亲爱的|联系|转给|发给|您好|你好"
_SAYS = r"[是为叫：:\s\"'*，,]{0,5}"

NAME = re.compile(f"(?=({_SURNAME})(\\w)?(\\w)?)")
"""Every place where a name could start."""

_CODE = r"(?P<value>[A-Za-z]{0,4}-?\d[\dA-Za-z]{0,40}(?:[ -]\d{1,12}){0,5})"
_CUED_CODE = rf"(?:号码|号|號碼|番号|编号)?[^\W\da-zA-Z订单]{{0,3}}?{_SAYS}{_CODE}"
_ALSO_WORDS = "于向方任常万文程高金白江龙"
_GIVEN_NAME = rf"(?:{_ANY_GIVEN}?{_GIVEN}|{_GIVEN}{_ANY_GIVEN}(?!\w))"
_BARE_NAME = (
    rf"(?:{_CLEAR_SURNAME}{_GIVEN}{{1,2}}(?<!王国)(?<![王孙]子)"
    rf"|(?![{_ALSO_WORDS}]){_SURNAME}(?!{_SURNAME}){_GIVEN}{{2}})"
)
_KANJI = r"[\u4e00-\u9fff]"
_PASSWORD = r"(?![\[{])[!#-&(-+./-:=?-Z^_a-z~-]{4,128}"
_STREET = (
    r"[^\W\d是在到至为的往住址于]{2,30}(?:路|街|大道|巷|弄|条|胡同|丁目)[A-Za-z\d]{1,5}[号號座]"
    r"(?:[^\W\d的是]{0,6}\d{1,5}(?:号楼|单元|[室楼层栋号])){0,4}"
)
_DISTRICT = r"\w{1,12}?[省市区县都府]\w{0,40}\d[\d-]{0,8}[号室楼]?"


def _after(cues: str, value: str) -> str:
    return f"(?:{cues}){_SAYS}(?P<value>{value})"


# The type, the pattern, and the fewest characters in a value.
_RULES: list[tuple[Kind, str, int]] = [
    ("PERSON", _after(_NAME_CUE, f"{_SURNAME}{_ANY_GIVEN}{{1,2}}"), 2),
    ("PERSON", f"(?:{_NAME_CUE}){_SAYS}(?P<value>{_ANY_GIVEN}{{2,3}})(?!\\w)", 2),
    ("PERSON", f"[给和与找请](?P<value>{_CLEAR_SURNAME}{_ANY_GIVEN}{{1,2}})(?=[的说，])", 2),
    ("PERSON", _after(_ROLE, _SURNAME + _GIVEN_NAME), 2),
    ("PERSON", f"(?P<value>{_SURNAME}{_GIVEN}{{0,2}})(?<![于向方任常万文程])(?:{_TITLE})", 1),
    ("PERSON", f"(?P<value>{_BARE_NAME})", 2),
    (
        "PERSON",
        _after("氏名|名前は?|이름은?|성명", f"{_KANJI}{{1,4}} ?{_KANJI}{{1,3}}|[가-힣]{{2,3}}"),
        2,
    ),
    ("PERSON", f"(?P<value>{_KANJI}{{2,4}})(?<![客皆])(?:さん|様|と申します)", 2),
    ("PHONE", f"(?:电话|手机|致电|拨打|传真|联系方式|電話|手機|携帯|전화번호){_CUED_CODE}", 7),
    ("NATIONAL_ID", f"(?:身份[证證]|护照|驾照|驾驶证|社保|護照|旅券|주민등록번호){_CUED_CODE}", 6),
    ("CARD", f"(?:卡号|银行卡|信用卡|卡號){_CUED_CODE}", 12),
    ("ACCOUNT", f"(?:[账帐工学]号|账户|帳號|口座|会员|客户编|病历|保单){_CUED_CODE}", 5),
    (
        "SECRET",
        _after("(?:密[码碼钥]|口令|验证码|パスワードは?|비밀번호)[改设置成]{0,3}", _PASSWORD),
        4,
    ),
    ("USERNAME", _after("用户名|微信号?|QQ号?|昵称", r"[A-Za-z0-9][A-Za-z0-9_.-]{2,40}"), 3),
    (
        "DOB",
        _after("出生日期|出生于?|生日|生于|生年月日", r"\d{4} ?[年./-]\d\d?[月./-]\d\d?日?"),
        6,
    ),
    ("ADDRESS", _after("邮编|邮政编码|〒", r"\d{3}-?\d{3,4}"), 6),
    ("ADDRESS", f"(?P<value>{_STREET})", 5),
    ("ADDRESS", _after("地址|住址|住所|住在", _DISTRICT), 6),
]
_READERS = [(kind, re.compile(rule).finditer, least) for kind, rule, least in _RULES]


def _read(view: View, start: int, end: int) -> Iterator[Span]:
    for kind, finditer, least in _READERS:
        for match in finditer(view.text, max(0, start - 2), end + 140):
            if len(match["value"]) >= least:
                yield Span(*match.span("value"), kind, 20)


# One match for each stretch of such text, with whatever short pieces lie inside it.
DETECTORS = [Detector(r"\x80(?:[^\x80]{0,140}\x80)*", _read, r"\x80")]
