"""Labelled support messages in five languages, with values from Mimesis.

Training draws on Faker and on other sentences, so these are new to the name model.
"""

import random
import re
from collections.abc import Iterator

from mimesis import Generic
from mimesis.locales import Locale

from training.redaction.splits import Row

# {TOWN} may be masked or not. Every other slot is a labelled type.
SENTENCES = {
    Locale.EN: """
        The parcel for {PERSON} never arrived at {ADDRESS}, {TOWN}.
        Could someone ring {PERSON} back? The best number is {PHONE}.
        Yesterday {PERSON} asked us to write to {EMAIL} from now on.
        I was charged twice on {CARD} for the blue desk lamp.
        Applicant {PERSON}, born {DOB}, has not signed the lease yet.
        Refund the deposit to {IBAN}, please, and close customer number {ACCOUNT}.
        Passport {NATIONAL_ID} was shown at the desk, and the login came from {IP}.
        The washing machine has a two-year warranty, and returns are free for 30 days.
    """,
    Locale.DE: """
        Das Paket für {PERSON} ist nie in der {ADDRESS} in {TOWN} angekommen.
        Könnte jemand {PERSON} zurückrufen? Die Nummer ist {PHONE}.
        Gestern bat uns {PERSON}, künftig an {EMAIL} zu schreiben.
        Die blaue Schreibtischlampe wurde zweimal von {CARD} abgebucht.
        Mieter {PERSON}, geboren am {DOB}, hat den Vertrag noch nicht unterschrieben.
        Bitte die Kaution auf {IBAN} erstatten und die Kundennummer {ACCOUNT} löschen.
        Am Schalter wurde Reisepass {NATIONAL_ID} vorgelegt, die Anmeldung kam von {IP}.
        Für Staubsauger und Kaffeemaschinen gilt ein Rückgaberecht von 30 Tagen.
    """,
    Locale.ES: """
        El paquete de {PERSON} nunca llegó a {ADDRESS}, {TOWN}.
        ¿Puede alguien devolver la llamada a {PERSON}? Su número es {PHONE}.
        Ayer {PERSON} nos pidió que escribiéramos a {EMAIL}.
        Me cobraron dos veces la lámpara azul en la {CARD}.
        La solicitante {PERSON}, nacida el {DOB}, aún no ha firmado el contrato.
        Devuelvan la fianza a {IBAN} y cierren el número de cliente {ACCOUNT}.
        Mostró el pasaporte {NATIONAL_ID} en el mostrador y entró desde {IP}.
        La lavadora tiene dos años de garantía y las devoluciones son gratuitas.
    """,
    Locale.FR: """
        Le colis de {PERSON} n'est jamais arrivé au {ADDRESS}, {TOWN}.
        Quelqu'un peut-il rappeler {PERSON} ? Son numéro est le {PHONE}.
        Hier, {PERSON} nous a demandé d'écrire désormais à {EMAIL}.
        La lampe bleue a été débitée deux fois sur la {CARD}.
        La locataire {PERSON}, née le {DOB}, n'a pas encore signé le bail.
        Remboursez la caution sur {IBAN} et fermez le numéro de client {ACCOUNT}.
        Le passeport {NATIONAL_ID} a été présenté au guichet, puis connexion depuis {IP}.
        Le lave-linge est garanti deux ans et les retours sont gratuits pendant 30 jours.
    """,
    Locale.ZH: """
        寄给{PERSON}的包裹一直没有送到{TOWN}{ADDRESS}。
        能给{PERSON}回个电话吗？号码是{PHONE}。
        昨天{PERSON}让我们以后写信到{EMAIL}。
        蓝色台灯在{CARD}上被扣了两次款。
        申请人{PERSON}，生于{DOB}，还没有签合同。
        请把押金退到{IBAN}，并注销会员号{ACCOUNT}。
        柜台查验了护照{NATIONAL_ID}，登录来自{IP}。
        洗衣机保修两年，三十天内可以免费退货。
    """,
}
_DATES = {Locale.EN: "%B %d, %Y", Locale.DE: "%d.%m.%Y", Locale.ZH: "%Y年%m月%d日"}


def generated_rows(locale: Locale, count: int, seed: int) -> Iterator[Row]:
    rng, fake = random.Random(seed), Generic(locale, seed=seed)

    def name() -> str:
        first, last = fake.person.first_name(), fake.person.last_name()
        return last + first if locale is Locale.ZH else f"{first} {last}"

    def iban() -> str:
        account = f"{rng.randrange(10**18):018d}"
        return f"DE{98 - int(account + '131400') % 97:02d}{account}"

    values = {
        "PERSON": name,
        "ADDRESS": fake.address.address,
        "TOWN": fake.address.city,
        "PHONE": fake.person.phone_number,
        "EMAIL": fake.person.email,
        "CARD": fake.payment.credit_card_number,
        "DOB": lambda: fake.datetime.date(1950, 2005).strftime(_DATES.get(locale, "%d/%m/%Y")),
        "IBAN": iban,
        "ACCOUNT": lambda: str(rng.randrange(10**6, 10**9)),
        "NATIONAL_ID": lambda: f"{rng.choice('CEGP')}{rng.randrange(10**8):08d}",
        "IP": fake.internet.ip_v4,
    }
    sentences = [line.strip() for line in SENTENCES[locale].strip().splitlines()]
    for number in range(count):
        row: Row = {"text": "", "spans": [], "ignore": []}
        for piece in re.split(r"[{}]", sentences[number % len(sentences)]):
            start = len(row["text"])
            row["text"] += values[piece]() if piece in values else piece
            if piece in values:
                span = {"start": start, "end": len(row["text"]), "type": piece}
                row["ignore" if piece == "TOWN" else "spans"].append(span)
        yield row
