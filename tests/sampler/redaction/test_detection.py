import re

import pytest

# Each value to find stands between « and ». All people and numbers are invented.
PII = {
    "PERSON": [
        "Hi, I'm «Maya» «Okafor». Do you ship to Québec?",
        "hi im «priya» and my husband «tomas» «lindqvist» needs help",
        "Dear Mrs. «Adeyemi», «Siobhán» «McAllister» will phone you.",
        "The form was signed by «Ruth» «R». «Montez» on Friday.",
        "My name is «Rene\u0301» «Dupre\u0301».",
        "Guten Tag, hier ist «Jürgen» «Weißmüller».",
        "Здравствуйте, меня зовут «Иван» «Петров».",
        "我叫«王小明»，请联系«李娜»女士。",
        '{"firstName": "«xiu»", "last_name": "«Table»"}',
        r'{"content": "Hi,\nI am «Jos\u00e9» «N\u00fa\u00f1ez»\n"}',
    ],
    "EMAIL": [
        "Write to «maya.okafor+shop@example.co.uk».",
        "https://example.com/reset?email=«a.b%40example.com»&lang=en",
        "It is «jane dot smith at example dot com» or «bob [at] example [dot] org».",
        "«josé@exämple.es», «amy\u200b@example.com» and «ann＠example.com»",
    ],
    "PHONE": [
        "«+44 20 7946 0958», «020 7946 0958», «+49 (0)30 1234567» or «06.12.34.56.78»",
        "«(415) 555-0188», «1-800-555-0199», «415.555.0188x12» and «+14155550188»",
        "My number is «4155550188». Tel. «91 123 45 67». Phone: «555-0188»",
        "mobile_phone=«4155550188» cellPhone=«4155550189» phone2=«4155550187»",
        "电话是«13800138000»。",
    ],
    "CARD": [
        "«4111 1111 1111 1111» 12/28, «5555-5555-5555-4444» and «378282246310005»",
        "In 2024 «4111 1111 1111 1111» was mine. Card number: «1234 5678 9012 3456»",
    ],
    "IBAN": ["Pay «DE89 3704 0044 0532 0130 00» or «ES9121000418450200051332» now"],
    "NATIONAL_ID": [
        "«123-45-6789», «AB 12 34 56 C», «12345678Z» and «11010519491231002X»",
        "Passport no. «X1234567». Social Security Number (SSN): «123 45 6789»",
    ],
    "ACCOUNT": [
        "Account #«00123456789», policy number «POL-2023-88812», MRN «00456789»",
        "| Member ID | «XYZ123456789» |",
        "Meine Kundennummer lautet «4711-0815».",
    ],
    "IP": ["From «203.0.113.7»:8080 and «2001:db8::8a2e:370:7334»."],
    "ADDRESS": [
        "Ship to «742 Evergreen Terrace», «Apt. 4», «Springfield», «IL» «62704» today.",
        "i live at «18 larch avenue», zip «94110»",
        "Ich wohne in der «Hauptstraße 5». Elle habite «12 rue de la Paix».",
        '{"address1": "«9 Kestrel»", "address2": "«Suite 740»", "zip": "«80211»"}',
        "我住在«北京市朝阳区建国路88号»。",
    ],
    "DOB": [
        "I need your birth date. It is «4/5/1980». And her birthday?\nuser: Sure, «1 May 1982»",
        "Born on «March 3, 1985». DOB: «03/04/85». Geboren am «3. März 1985».",
    ],
    "USERNAME": [
        "Follow @«maya_ok», username: «mokafor88»",
        r'File "/home/«marta»/app.py" and C:\Users\«bob.jones»\notes',
    ],
    "SECRET": [
        "my password is «Tr0ub4dor&3». PIN «4821».",
        '{"password": "«correct horse battery»", "apiKey": "«abcd1234efgh5678»"}',
        "postgres://«admin:p4ss%40w0rd»@db.internal:5432/app",
        "Use «sk-proj-" + "a1B2" * 6 + "» or «AKIA" + "A1B2" * 4 + "».",
        "aws_secret_access_key = «wJalr/K7MDENG/bPxRfiCYEXAMPLE» and pwd=«a,b;C|9»;db=x",
        "Authorization: Bearer «abc123def456ghi789»",
        "«eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxMjM0In0.dBjftJeZ4CVP-mB92K27uhbUJU1p»",
        "«-----BEGIN PRIVATE KEY-----\nMIIEowIBAAKCAQEA12345\nab==\n-----END PRIVATE KEY-----»",
        "«-----BEGIN RSA PRIVATE KEY-----\nMIIEowIBAAKCAQEA1234567890abcdef\nMIIE»",
    ],
}
ORDINARY = [
    "hosted-eu-20260812-09",
    "12345678-1234-4234-8234-411111111111 and 550e8400-e29b-41d4-a716-446655440000",
    "At 1735689600002, 1735689600 or 2027-01-02T12:00:00Z, not on 02.01.2027 at 12:30:45",
    "Order #112-1234567-1234567, order number 4111111111111111, ISBN 978-3-16-148410-0",
    "4111 1111 1111 1112 fails the check, and 1111 1111 1111 1117 has no issuer.",
    "Version 1.2.3.4, Chrome/120.0.0.0, 127.0.0.1, 3.14159265358979, $1,234,567.89, +12.5%",
    'def login(password: str):\n    api_key = os.environ["API_KEY"]\n    return a[1::2]',
    '{"properties": {"first_name": {"type": "string"}, "phone": null}, "max_tokens": 400000}',
    '{"name": "Office Chair", "product_id": "4794339885", "price": 487.6}',
    "Your password is incorrect. The password must be 8-20 characters. Your PIN is blocked.",
    "Your account balance is 12345.67, and the account has 15000 points. Call us within 30 days.",
    "Order LK-20931 has shipped with Northpost. The Ridgeline shell in M is in stock at $149.",
    "Will you help? May I ask? In May and June we sell gold watches in Georgia.",
    "The 2 TB Hard Drive is a 5 minute drive away, 3 miles down the road.",
    "npm install @types/node lodash@4.17.21 git@example.com:org/repo.git logo@2x.png",
    'Authorization: Bearer YOUR_API_KEY, api_key="<your-key>", token: ${TOKEN}',
    "Die Lieferung der Waschmaschine erfolgt morgen. Bitte prüfen Sie die Rechnung.",
    "El pedido llegará en cinco días. Votre commande sera livrée sous cinq jours.",
    "您的订单将在五个工作日内送达。高级会员可以免费退货，马上发货。",
]


@pytest.mark.parametrize(("kind", "marked"), [(k, text) for k in PII for text in PII[k]])
def test_masks_exactly_the_marked_values(redactor, kind, marked):
    text = re.sub("[«»]", "", marked)
    redacted, spans = redactor.explain(text)
    assert [text[span.start : span.end] for span in spans] == re.findall("«([^»]*)»", marked)
    assert re.sub(rf"\[{kind}_[0-9a-f]{{4}}\]", "*", redacted) == re.sub("«[^»]*»", "*", marked)


@pytest.mark.parametrize("text", ORDINARY)
def test_leaves_ordinary_text_alone(redactor, text):
    assert redactor.redact(text) == text


@pytest.mark.parametrize(
    "label",
    [
        *("claude-opus-4-6", "Claude", "gemini", "llama-3.1-70b", "claude-3-5-sonnet@20240620"),
        *("@cf/meta/llama-3", "tenant-07", "/support", "v1.2.3.4", "2.1.0.15", "ask_maya"),
        "hosted-eu-20260812-09",
    ],
)
def test_labels_stay(redactor, label):
    assert redactor.redact_label(label) == label


@pytest.mark.parametrize("label", ["maya@example.com", "Maya Okafor", "203.0.113.7"])
def test_personal_labels_are_masked_and_still_join(redactor, label):
    assert redactor.redact_label(label) == redactor.redact(label) != label


def test_a_tag_starts_a_sentence_and_hides_no_name(redactor):
    plain = "<li>Exchanges need a receipt.</li><td>Invoices go out monthly</td>"
    assert redactor.redact(plain) == plain
    assert "Okafor" not in redactor.redact("<td>Maya Okafor</td><p>Hi <b>Ms. Okafor</b></p>")
