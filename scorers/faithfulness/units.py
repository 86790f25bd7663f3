"""How numbers, units and months are spelt."""


def _table(text: str) -> dict[str, float]:
    """Reads "value spelling spelling; value spelling"."""
    entries = map(str.split, text.split(";"))
    return {name.replace("_", " "): float(value) for value, *names in entries for name in names}


SMALL_NUMBERS = _table(
    """0 zero; 1 one; 2 two; 3 three; 4 four; 5 five; 6 six; 7 seven; 8 eight; 9 nine; 10 ten;
    11 eleven; 12 twelve; 13 thirteen; 14 fourteen; 15 fifteen; 16 sixteen; 17 seventeen;
    18 eighteen; 19 nineteen; 20 twenty; 30 thirty; 40 forty; 50 fifty; 60 sixty; 70 seventy;
    80 eighty; 90 ninety"""
)
ORDINALS = _table(
    """1 first; 2 second; 3 third; 4 fourth; 5 fifth; 6 sixth; 7 seventh; 8 eighth; 9 ninth;
    10 tenth; 11 eleventh; 12 twelfth; 15 fifteenth; 20 twentieth; 30 thirtieth"""
)
SCALES = _table("12 dozen; 100 hundred; 1e3 thousand; 1e6 million; 1e9 billion; 1e12 trillion")
SHORT_SCALES = _table("1e3 k; 1e6 m mn mln; 1e9 b bn")
MONTHS = _table(
    """1 january jan; 2 february feb; 3 march mar; 4 april apr; 5 may; 6 june jun; 7 july jul;
    8 august aug; 9 september sept sep; 10 october oct; 11 november nov; 12 december dec"""
)

_MEASURES = {
    "dollars": "1 $ dollar dollars usd us_dollars bucks; 0.01 cent cents ¢",
    "euros": "1 € euro euros eur",
    "sterling": "1 £ gbp; 0.01 pence",
    "yen": "1 ¥ yen jpy yuan cny",
    "rupees": "1 ₹ rupee rupees inr",
    "percent": "1 % percent per_cent pct percentage",
    "duration": """0.001 ms millisecond milliseconds; 1 second seconds sec secs;
        60 minute minutes min mins; 3600 hour hours hr hrs h; 86400 day days;
        604800 week weeks; 1209600 fortnight; 2629800 month months mo;
        31557600 year years yr yrs; 315576000 decade decades""",
    "mass": """0.000001 mcg µg microgram micrograms; 0.001 mg milligram milligrams; 1 g gram grams;
        1000 kg kilo kilos kilogram kilograms; 453.592 lb lbs; 28.3495 oz ounce ounces""",
    "length": """0.001 mm millimeter millimeters millimetre millimetres;
        0.01 cm centimeter centimeters centimetre centimetres; 1 m meter meters metre metres;
        1000 km kilometer kilometers kilometre kilometres; 0.0254 inch inches;
        0.3048 ft foot feet; 1609.344 mi mile miles""",
    "volume": """0.001 ml milliliter milliliters millilitre millilitres;
        1 l liter liters litre litres""",
    "data": """1e3 kb kib kilobyte kilobytes; 1e6 mb mib megabyte megabytes;
        1e9 gb gib gigabyte gigabytes; 1e12 tb tib terabyte terabytes""",
    "celsius": "1 °c degrees_celsius degrees_c",
    "fahrenheit": "1 °f degrees_fahrenheit degrees_f",
}
UNITS = {
    name: (measure, size)
    for measure, table in _MEASURES.items()
    for name, size in _table(table).items()
}
"""Each spelling's measure, and its size in that measure's base unit."""
MONEY = frozenset({"dollars", "euros", "sterling", "yen", "rupees"})

PERIODS = _table(
    """1 second sec; 60 minute min; 3600 hour hr hourly; 86400 day night daily; 604800 week weekly;
    2629800 month mo monthly; 31557600 year yr annum yearly annually annual"""
)
"""What a rate can be per, in seconds."""
